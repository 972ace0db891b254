package io.lakehop.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.iceberg.metastore.MetastoreClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.api.HiveObjectPrivilege;
import org.apache.hadoop.hive.metastore.api.HiveObjectRef;
import org.apache.hadoop.hive.metastore.api.HiveObjectType;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.PrincipalType;
import org.apache.hadoop.hive.metastore.api.PrivilegeBag;
import org.apache.hadoop.hive.metastore.api.PrivilegeGrantInfo;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.iceberg.shaded.org.apache.parquet.example.data.Group;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ParquetReader;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.example.GroupReadSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * A Hive table is right for readers that go by position, by folder, or by the metastore at any
 * moment.
 */
class HiveReadersTest {
  private final Database mysql = Servers.mysql();

  private static MetastoreClient metastore() {
    return new MetastoreClient(Servers.metastore().uri(), new Configuration(), "test");
  }

  /**
   * Parquet's own example reader, which takes a table's nth column from each file's nth, and lists
   * folders to any depth.
   */
  private static List<String> byPosition(String database, String name, int... shown)
      throws IOException {
    try (MetastoreClient metastore = metastore()) {
      Table table = metastore.table(database, name).orElseThrow();
      List<String> rows = new ArrayList<>();
      for (StorageDescriptor place :
          table.getPartitionKeys().isEmpty()
              ? List.of(table.getSd())
              : metastore.partitions(table).stream().map(Partition::getSd).toList()) {
        try (Stream<Path> all =
            Files.walk(
                Path.of(new org.apache.hadoop.fs.Path(place.getLocation()).toUri().getPath()))) {
          for (Path file :
              all.filter(Files::isRegularFile)
                  .filter(each -> !each.endsWith("_SUCCESS"))
                  .toList()) {
            try (ParquetReader<Group> reader =
                ParquetReader.builder(
                        new GroupReadSupport(), new org.apache.hadoop.fs.Path(file.toUri()))
                    .build()) {
              for (Group row = reader.read(); row != null; row = reader.read()) {
                rows.add(text(row, shown));
              }
            }
          }
        }
      }
      return rows.stream().sorted().toList();
    }
  }

  private static String text(Group row, int... columns) {
    return IntStream.of(columns)
        .mapToObj(
            i ->
                i >= row.getType().getFieldCount() || row.getFieldRepetitionCount(i) == 0
                    ? "null"
                    : row.getValueToString(i, 0))
        .collect(Collectors.joining("|"));
  }

  @Test
  void filesHaveTheTablesColumnsInItsOrderAndGrantsOutlastAChangeOfThem() throws IOException {
    try (Mirror mirror =
            Mirror.of(
                    "seated",
                    "CREATE TABLE t (id INT PRIMARY KEY, region VARCHAR(9), name TEXT); INSERT INTO t VALUES (1, 'eu', 'Ann'), (2, 'us', 'Bo'); CREATE TABLE flat LIKE t; INSERT INTO flat SELECT * FROM t; CREATE TABLE theirs LIKE t; INSERT INTO theirs SELECT * FROM t")
                .withHive()
                .withoutIceberg()
                .append("tables: {seated.t: {hive: {partition-by: [region]}}}")
                .append(
                    "streams: {seated.s: {topic: seated, format: json, columns: {region: string, n: int}, hive: {partition-by: [region]}}}");
        Topic topic =
            new Topic(mirror, "seated")
                .create(1)
                .send(0, "{\"region\": \"eu\", \"n\": 1}", "{\"region\": \"old\", \"n\": 0}");
        MetastoreClient metastore = metastore()) {
      mirror.hive("CREATE DATABASE seated_seated");
      mirror.hive(
          "CREATE TABLE @.theirs (name STRING, more SMALLINT, id INT) PARTITIONED BY (region STRING) STORED AS PARQUET TBLPROPERTIES ('discover.partitions' = 'true', 'external.table.purge' = 'true')");
      mirror.sync();
      assertThat(byPosition("seated_seated", "t", 0, 1)).containsExactly("1|Ann", "2|Bo");
      assertThat(byPosition("seated_seated", "flat", 0, 1, 2))
          .containsExactly("1|eu|Ann", "2|us|Bo");
      assertThat(byPosition("seated_seated", "theirs", 0, 1, 2))
          .containsExactly("Ann|null|1", "Bo|null|2");
      assertThat(metastore.table("seated_seated", "theirs").orElseThrow().getParameters())
          .containsEntry("discover.partitions", "false")
          .doesNotContainKey("external.table.purge");

      PrivilegeGrantInfo select =
          new PrivilegeGrantInfo("SELECT", 0, "admin", PrincipalType.USER, false);
      metastore.run(
          thrift ->
              thrift.grant_privileges(
                  new PrivilegeBag(
                      List.of(
                          new HiveObjectPrivilege(
                              new HiveObjectRef(
                                  HiveObjectType.TABLE, "seated_seated", "flat", null, null),
                              "analyst",
                              PrincipalType.USER,
                              select,
                              "SQL"),
                          new HiveObjectPrivilege(
                              new HiveObjectRef(
                                  HiveObjectType.COLUMN, "seated_seated", "flat", null, "name"),
                              "intern",
                              PrincipalType.USER,
                              select,
                              "SQL")))));
      mirror.hive("ALTER TABLE @.s DROP PARTITION (region = 'old')");
      mysql.run(
          "USE seated; ALTER TABLE t ADD note TEXT; UPDATE t SET note = 'x' WHERE id = 1; ALTER TABLE flat DROP region");
      topic.send(0, "{\"region\": \"us\", \"n\": 2, \"more\": 7}");
      mirror.replace("n: int}", "n: int, more: int}").sync();
      assertThat(byPosition("seated_seated", "t", 0, 1, 2)).containsExactly("1|Ann|x", "2|Bo|null");
      assertThat(
              byPosition(
                  "seated_seated",
                  "s",
                  0,
                  metastore.table("seated_seated", "s").orElseThrow().getSd().getColsSize() - 1))
          .containsExactly("1|null", "2|7");
      Table flat = metastore.table("seated_seated", "flat").orElseThrow();
      assertThat(metastore.grants(flat, flat.getSd().getCols()))
          .extracting(HiveObjectPrivilege::getPrincipalName)
          .containsExactly("analyst", "intern");
      List.of("t", "flat", "theirs").forEach(mirror::assertEqualInHive);
    }
  }

  @Test
  void aRowThatMovesIsAlwaysInOnePartitionAndAMarkerIsBesideItsFiles() throws IOException {
    try (TcpRelay relay = new TcpRelay(URI.create(Servers.metastore().uri()).getPort());
        Mirror mirror =
            Mirror.of(
                    "hopping",
                    "CREATE TABLE t (id INT PRIMARY KEY, d DATE); INSERT INTO t VALUES (1, '2024-01-04'), (2, '2024-01-05')")
                .withHive()
                .withoutIceberg()
                .replace(Servers.metastore().uri(), relay.uri())
                .append("tables: {hopping.t: {hive: {partition-by: {dt: day(d)}}}}")) {
      mirror.sync();
      Path marker = mirror.hiveFolder("t").resolve("dt=2024-01-05/_SUCCESS");
      FileTime marked = Files.getLastModifiedTime(marker);
      Set<List<String>> seen = ConcurrentHashMap.newKeySet();
      relay.edit(
          request -> {
            try {
              seen.add(byPosition("hopping_hopping", "t", 0));
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
            return request;
          });
      mysql.run(
          "USE hopping; BEGIN; UPDATE t SET d = '2024-01-06' WHERE id = 1; INSERT INTO t VALUES (3, '2024-01-05'); COMMIT");
      InProcess.catchUp(mirror);
      InProcess.apply(mirror);
      assertThat(seen)
          .as("before each call to the metastore")
          .containsExactlyInAnyOrder(List.of("1", "2"), List.of("1", "2", "3"));
      assertThat(Files.getLastModifiedTime(marker)).isEqualTo(marked);
      assertThat(mirror.hiveFiles("t", "dt = '2024-01-05'").get(0).resolveSibling("_SUCCESS"))
          .exists()
          .isNotEqualTo(marker);
    }
  }

  /** The relay stands in for a database that stores a question mark for what Latin-1 lacks. */
  @Test
  @Tag("full")
  void aMetastoreInLatin1GetsStandIns() throws IOException {
    try (TcpRelay relay = new TcpRelay(URI.create(Servers.metastore().uri()).getPort());
        Mirror mirror =
            Mirror.of(
                    "latinone",
                    "CREATE TABLE `北京` (id INT PRIMARY KEY, city VARCHAR(9)) CHARSET utf8mb4; INSERT INTO `北京` VALUES (1, '北京'), (2, '京北'), (3, 'Köln')")
                .withHive()
                .withoutIceberg()
                .replace(Servers.metastore().uri(), relay.uri())
                .append("tables: {latinone.*: {hive: {partition-by: [city]}}}")) {
      Function<String, String> onWire =
          text -> new String(text.getBytes(UTF_8), StandardCharsets.ISO_8859_1);

      // A first run that may make no table of its own stores values that the metastore then loses.
      UnaryOperator<String> lossy =
          request -> request.replace(onWire.apply("北"), "???").replace(onWire.apply("京"), "???");
      relay.edit(request -> lossy.apply(request).replace("lakehop_next_", "lakehop next "));
      mirror.syncAllowingBlocks();
      assertThat(mirror.reports("北京").get(0).problem()).isNotNull();
      relay.edit(lossy);
      mirror.sync();
      mirror.sync();
      mirror.assertEqualInHive("北京");
      assertThat(mirror.hive("SHOW PARTITIONS @.u5317u4eac").lines())
          .hasSize(3)
          .contains("city_part=Köln");
      assertThat(mirror.hive("SHOW TABLES IN latinone_latinone").rows()).hasSize(1);
    }
  }
}
