package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakehop.hive.warehouse.HiveWarehouse;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.lake.table.Lakes;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hive.metastore.api.LockComponent;
import org.apache.hadoop.hive.metastore.api.LockLevel;
import org.apache.hadoop.hive.metastore.api.LockRequest;
import org.apache.hadoop.hive.metastore.api.LockState;
import org.apache.hadoop.hive.metastore.api.LockType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A pipeline works in each kind of Iceberg catalog, and on each kind of storage. */
class CatalogsAndStorageTest {
  private static final String TABLES =
      """
      CREATE TABLE t (id INT PRIMARY KEY, p VARCHAR(20), v INT);
      INSERT INTO t SELECT seq, ELT(seq % 4 + 1, 'a b', 'x=1/y', '#?%+', 'é'), 0 FROM seq_1_to_2000;
      CREATE TABLE Flat (id INT PRIMARY KEY); INSERT INTO Flat VALUES (1), (2);
      CREATE TABLE log LIKE Flat; INSERT INTO log VALUES (1)
      """;

  private final Database mysql = Servers.mysql();

  /** A catalog with its storage. */
  enum Setting {
    HIVE_ON_S3,
    REST_ON_S3,
    JDBC_ON_HDFS,
    HADOOP_ON_HDFS
  }

  @Test
  void theLakeEqualsMySqlThroughChangesAFormatUpgradeAndARebuild() {
    changeUpgradeAndRebuild(Setting.HIVE_ON_S3);
  }

  @ParameterizedTest
  @Tag("full")
  @EnumSource(names = {"REST_ON_S3", "JDBC_ON_HDFS", "HADOOP_ON_HDFS"})
  void theLakeEqualsMySqlInTheOtherCatalogsAndOnHdfs(Setting setting) {
    changeUpgradeAndRebuild(setting);
  }

  private void changeUpgradeAndRebuild(Setting setting) {
    String name = setting.name().toLowerCase(Locale.ROOT);
    boolean hive = setting == Setting.HIVE_ON_S3 || setting == Setting.HADOOP_ON_HDFS;
    try (Mirror mirror = configured(setting, Mirror.of(name, TABLES))) {
      mirror.append(
          "tables:\n  %s.t: {iceberg: {partition-by: [p], format-version: 2}, hive: {partition-by: [p]}}\n  %1$s.log: {mode: changelog}"
              .formatted(name));
      assertThat(mirror.plan().findings())
          .anyMatch(line -> line.startsWith("Iceberg catalog, " + name.split("_")[0]));
      mirror.sync();
      change(name);
      mirror.sync();
      assertThat(deleteFormats(mirror, name)).containsExactly("PARQUET");

      mirror.replace("format-version: 2", "format-version: 3");
      change(name);
      mysql.run("DELETE FROM %s.Flat; INSERT INTO %1$s.log VALUES (2)".formatted(name));
      mirror.sync();
      change(name);
      mirror.sync();
      assertThat(deleteFormats(mirror, name)).containsExactly("PUFFIN");
      assertEqual(mirror, hive);

      mysql.run(
          "ALTER TABLE %s.t MODIFY v TEXT; ALTER TABLE %1$s.Flat ADD d DATE FIRST".formatted(name));
      mirror.sync();
      assertEqual(mirror, hive);
      assertThat(mirror.spark("SELECT _op FROM %s.log ORDER BY id".formatted(name)).lines())
          .containsExactly("r", "c");
      assertThat(mirror.spark("SELECT file_path FROM %s.t.files".formatted(name)).lines())
          .isNotEmpty()
          .allMatch(file -> file.startsWith(name.endsWith("s3") ? "s3" : "hdfs://lake/"));
      assertThat(mirror.verdicts().equal()).isTrue();
    }
  }

  private static Mirror configured(Setting setting, Mirror mirror) {
    String folder = "/" + setting.name().toLowerCase(Locale.ROOT);
    return switch (setting) {
      case HIVE_ON_S3 ->
          mirror
              .withHive()
              .onS3()
              .inHive("keep-replaced-files: 0s")
              .replace("./hive", "s3a://lake" + folder + "/hive")
              .inHiveCatalog(Servers.metastore().uri(), "s3a://lake" + folder);
      case REST_ON_S3 ->
          mirror.onS3().inCatalog(Map.of("type", "rest", "uri", Servers.restCatalog().uri()));
      case JDBC_ON_HDFS -> onHdfs(mirror).inCatalog(jdbc(Servers.hdfs().logicalUri() + folder));
      case HADOOP_ON_HDFS ->
          onHdfs(mirror.withHive())
              .replace("./hive", "hdfs://" + folder + "/hive")
              .inCatalog(
                  Map.of("type", "hadoop", "warehouse", Servers.hdfs().logicalUri() + folder));
    };
  }

  private static Mirror onHdfs(Mirror mirror) {
    return mirror.inLake("hadoop-conf-dir: " + Servers.hdfs().confDir());
  }

  /** A JDBC catalog's tables belong to its name, so ours takes the one that Spark has chosen. */
  private static Map<String, String> jdbc(String warehouse) {
    Database server = Servers.mysql();
    server.create("catalog", "");
    Map<String, String> catalog =
        new HashMap<>(
            Map.of(
                "type",
                "jdbc",
                "uri",
                "jdbc:mysql://127.0.0.1:" + server.server().port() + "/catalog",
                "jdbc.user",
                "root",
                "jdbc.password",
                server.server().rootPassword(),
                "warehouse",
                warehouse));
    catalog.put("name", Spark.catalog(catalog, "SELECT current_catalog()").lines().get(0));
    server.run("DROP DATABASE catalog; CREATE DATABASE catalog");
    return catalog;
  }

  private void change(String name) {
    mysql.run(
        "USE "
            + name
            + "; UPDATE t SET v = v + 1 WHERE id % 7 = v; UPDATE t SET p = 'a b' WHERE p = 'é' LIMIT 5; DELETE FROM t ORDER BY id LIMIT 20");
  }

  private static List<String> deleteFormats(Mirror mirror, String name) {
    return mirror
        .spark("SELECT DISTINCT file_format FROM %s.t.delete_files".formatted(name))
        .lines();
  }

  private static void assertEqual(Mirror mirror, boolean hive) {
    for (String table : List.of("t", "Flat")) {
      mirror.assertEqual(table);
      if (hive) {
        mirror.assertEqualInHive(table);
      }
    }
  }

  @Test
  void aLockThatAKilledWriterLeftIsReleasedAndANameIsNeverTwoTables() {
    try (Mirror mirror =
        Mirror.of("abandoned", "CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)")
            .inCatalog(Map.of("type", "hive", "uri", Servers.metastore().uri()))
            .inLake("hadoop: {hive.txn.timeout: 2s}")) {
      mirror.sync();
      LockComponent table = new LockComponent(LockType.EXCLUSIVE, LockLevel.TABLE, "abandoned");
      table.setTablename("t");
      LockRequest request = new LockRequest(List.of(table), "gone", "elsewhere");
      request.setAgentInfo("Iceberg-" + UUID.randomUUID());
      try (Lake lake = Lakes.open(mirror.withHive().read())) {
        LockState state =
            HiveWarehouse.of(lake).metastore().call(thrift -> thrift.lock(request).getState());
        assertThat(state).isEqualTo(LockState.ACQUIRED);
      }
      mysql.run("INSERT INTO abandoned.t VALUES (2)");
      mirror.sync();
      mirror.assertEqual("t");

      mirror.append("tables: {abandoned.t: {name: abandoned.t}}");
      assertThat(mirror.problems())
          .singleElement()
          .asString()
          .contains(
              "In Hive: The metastore's abandoned.t is a view, or a table that is transactional or of another format");
      mirror.replace("name: abandoned.t", "name: abandoned_abandoned.t");
      assertThat(mirror.problems())
          .singleElement()
          .asString()
          .contains("The metastore's abandoned_abandoned.t is no Iceberg table");
    }
  }

  @Test
  void aVendorsFileSystemComesFromItsJars() {
    try (Mirror mirror =
        Mirror.of("vendor", "CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)")) {
      String warehouse = "vendor:" + mirror.folder.resolve("warehouse");
      mirror
          .replace("./warehouse", "'" + warehouse + "'")
          .inLake("hadoop: {fs.vendor.key: open sesame}");
      assertThatThrownBy(mirror::plan).hasMessageContaining("lake.jars");

      Jars.of(mirror.folder.resolve("jars"), VendorFileSystem.class, FileSystem.class);
      mirror.inLake("jars: ./jars");
      mirror.catchUp(0);
      assertThat(mirror.start("verify").exits(0).out()).containsPattern("vendor.t .* 1 .*equal");
      assertThat(mirror.folder.resolve("warehouse/vendor/t/data")).isNotEmptyDirectory();
    }
  }
}
