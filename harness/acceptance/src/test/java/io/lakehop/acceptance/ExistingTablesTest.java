package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.hive.warehouse.HiveWarehouse;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.metastore.HiveNames;
import io.lakehop.lake.table.Lakes;
import io.lakehop.verify.check.Plan;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * A pipeline writes into a lake table that already exists only if the table fits, or with {@code
 * adopt}.
 */
class ExistingTablesTest {
  private static final String ROWS =
      "(id INT PRIMARY KEY, Region VARCHAR(9), price DECIMAL(6,2), ratio FLOAT, at DATETIME); INSERT INTO t VALUES (1, 'eu', 1.5, 0.1, '2024-01-05'), (2, NULL, NULL, NULL, NULL)";

  private final Database mysql = Servers.mysql();

  @Test
  void anEmptyIcebergTableThatFitsKeepsItsLayoutAndProperties() {
    try (Mirror mirror = Mirror.of("given", "CREATE TABLE t " + ROWS)) {
      mirror.spark(
          "CREATE TABLE given.t (note STRING, at TIMESTAMP_NTZ, ratio DOUBLE, price DECIMAL(12,2), region STRING NOT NULL, id BIGINT NOT NULL) USING iceberg PARTITIONED BY (region, bucket(2, id)) TBLPROPERTIES ('format-version' = '1', team = 'sales')");
      Plan.Table plan = mirror.plan().tables().get(0);
      assertThat(plan.lakeTables().get(0).partitionBy()).containsExactly("region", "bucket(2, id)");
      assertThat(plan.notes()).contains("It will upgrade given.t from Iceberg format 1 to 2.");
      mirror.sync();
      mysql.run("UPDATE given.t SET region = 'us' WHERE id = 1");
      mirror.sync();
      assertThat(mirror.spark("SELECT * FROM given.t ORDER BY id").lines())
          .containsExactly(
              "null|2024-01-05T00:00|" + (double) 0.1f + "|1.50|us|1",
              "null|null|null|null|null|2");
      assertThat(mirror.verdicts().equal()).isTrue();

      mysql.run("ALTER TABLE given.t ADD n INT DEFAULT 3 FIRST, RENAME COLUMN at TO made");
      mirror.sync();
      assertThat(mirror.spark("SELECT * FROM given.t").selection())
          .isEqualTo("`note`, `made`, `ratio`, `price`, `region`, `id`, `n`");

      mysql.run("ALTER TABLE given.t MODIFY price TEXT");
      mirror.sync();
      mirror.assertEqual("t");
      assertThat(mirror.spark("SELECT partition.* FROM given.t.partitions").columns())
          .containsExactlyInAnyOrder("Region string", "id_bucket int");
      assertThat(mirror.spark("SHOW TBLPROPERTIES given.t").lines())
          .contains("team|sales", "format-version|2");
    }
  }

  @Test
  void anyOtherIcebergTableNeedsAdoptAndKeepsItsRowsInATagOrInPlace() {
    try (Mirror mirror =
        Mirror.of(
                "adopted",
                "CREATE TABLE full_ (id INT PRIMARY KEY); INSERT INTO full_ VALUES (1); CREATE TABLE misfit LIKE full_; CREATE TABLE log LIKE full_; INSERT INTO log VALUES (1)")
            .append("tables: {adopted.log: {mode: changelog}, adopted.*: {adopt: false}}")) {
      mirror.spark("CREATE TABLE adopted.full_ USING iceberg AS SELECT 5 AS id");
      mirror.spark("CREATE TABLE adopted.misfit (id STRING) USING iceberg");
      mirror.spark(
          "CREATE TABLE adopted.log USING iceberg TBLPROPERTIES ('format-version' = '1') AS SELECT 5 AS id");
      assertThat(mirror.problems())
          .satisfiesExactly(
              full -> assertThat(full).contains("has rows", "`adopt: true` for it to replace"),
              log -> assertThat(log).contains("has rows", "`adopt: true` for it to add"),
              misfit ->
                  assertThat(misfit).contains("its column id has type string, and needs int"));

      mirror.replace("adopt: false", "adopt: true").sync();
      List.of("full_", "misfit").forEach(mirror::assertEqual);
      assertThat(mirror.spark("SELECT * FROM adopted.full_ VERSION AS OF 'before-adopt-1'").lines())
          .containsExactly("5");
      mysql.run("INSERT INTO adopted.log VALUES (2)");
      mirror.replace("adopt: true", "adopt: false").sync();
      assertThat(mirror.spark("SELECT id, _op FROM adopted.log ORDER BY id").lines())
          .containsExactly("1|r", "2|c", "5|null");
      assertThat(mirror.verdicts().equal()).isTrue();
    }
  }

  @Test
  void aPipelineWhoseTableIsAdoptedIsFenced() {
    try (Mirror first =
            Mirror.of("first", "CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)");
        Mirror second =
            Mirror.of("second", "CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (2)")
                .replace("./warehouse", "../first/warehouse")
                .append("tables: {second.t: {name: first.t}}")) {
      Run running = first.start("run");
      first.awaitCaughtUp(running);
      assertThat(second.problems())
          .singleElement()
          .asString()
          .contains("belongs to pipeline first", "adopt: true");

      second.replace("name: first.t", "name: first.t, adopt: true, mode: changelog");
      assertThat(second.problems())
          .singleElement()
          .asString()
          .contains("which a changelog can't add to");
      second.replace(", mode: changelog", "").sync();
      mysql.run("INSERT INTO first.t VALUES (3)");
      running.until(() -> running.err().contains("now belongs to pipeline second"));
      assertThat(first.spark("SELECT * FROM first.t").lines()).containsExactly("2");
    }
  }

  @Test
  void hiveTablesAreKeptIfTheyFitAndAdoptedWithoutTouchingTheirFiles() {
    try (Mirror mirror =
        Mirror.of(
                "hgiven",
                "CREATE TABLE t "
                    + ROWS
                    + "; CREATE TABLE flat LIKE t; CREATE TABLE log LIKE t; CREATE TABLE old LIKE t; INSERT INTO flat SELECT * FROM t; INSERT INTO log SELECT * FROM t; INSERT INTO old SELECT * FROM t")
            .withHive()
            .withoutIceberg()
            .append(
                "tables: {hgiven.log: {mode: changelog, hive: {partition-by: {dt: day(at)}}}, hgiven.old: {adopt: false}}")) {
      String columns = "at TIMESTAMP, note STRING, ratio FLOAT, price DECIMAL(6,2), id INT";
      Path own = mirror.folder.resolve("own");
      mirror.hive("CREATE DATABASE hgiven_hgiven");
      mirror.hive(
          "CREATE TABLE @.t (%s) PARTITIONED BY (region STRING) STORED AS PARQUET LOCATION '%s' TBLPROPERTIES (team = 'sales')"
              .formatted(columns, own.toUri()));
      mirror.hive("CREATE TABLE @.flat (%s, region STRING) USING parquet".formatted(columns));
      mirror.hive("CREATE TABLE @.log (id INT) PARTITIONED BY (dt DATE) STORED AS PARQUET");
      mirror.hive("CREATE TABLE @.old STORED AS ORC AS SELECT 5 AS id");
      Path theirs = mirror.hiveFiles("old", "true").get(0);
      assertThat(mirror.problems())
          .singleElement()
          .asString()
          .contains("hgiven_hgiven.old was not created by Lakehop, and has rows");

      mirror.replace("adopt: false", "adopt: true").sync();
      try (Lake lake = Lakes.open(mirror.read())) {
        var interrupted =
            HiveWarehouse.of(lake).metastore().table("hgiven_hgiven", "old").orElseThrow();
        interrupted.setTableName(HiveNames.interim("old"));
        HiveWarehouse.of(lake)
            .metastore()
            .run(thrift -> thrift.alter_table("hgiven_hgiven", "old", interrupted));
      }
      mysql.run(
          "UPDATE hgiven.t SET region = 'us' WHERE id = 1; DELETE FROM hgiven.flat WHERE id = 2");
      mirror.sync();
      List.of("t", "flat", "old").forEach(mirror::assertEqualInHive);
      assertThat(mirror.hive("SELECT * FROM @.t").columns())
          .startsWith("at timestamp", "note string");
      assertThat(mirror.hive("SHOW PARTITIONS @.t").lines()).contains("region=us");
      assertThat(mirror.hive("SHOW TBLPROPERTIES @.t").lines()).contains("team|sales");
      assertThat(mirror.hiveFiles("t", "true")).allMatch(file -> file.startsWith(own));
      assertThat(mirror.hive("SELECT id, _op FROM @.log WHERE dt = DATE '2024-01-05'").lines())
          .containsExactly("1|r");
      assertThat(theirs).exists();
      assertThat(mirror.verdicts().equal()).isTrue();
    }
  }
}
