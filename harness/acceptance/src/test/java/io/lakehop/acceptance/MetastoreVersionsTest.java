package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakehop.stack.Metastore;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each of Lakehop's metastore calls works on Hive 2.3 and 4, which the other tests do not use. */
@Tag("full")
class MetastoreVersionsTest {

  @ParameterizedTest
  @ValueSource(ints = {2, 4})
  void partitionsAreAddedSwitchedAndDroppedAndTablesGrownAndSwapped(int version) {
    String name = "hive" + version;
    Database mysql = Servers.mysql();
    Metastore metastore =
        Metastore.start(
            Servers.folder("metastore-" + version),
            version == 2 ? Servers.METASTORE_2 : Servers.METASTORE_4,
            List.of());
    try (metastore;
        Mirror mirror =
            Mirror.of(
                    name,
                    "CREATE TABLE t (id INT PRIMARY KEY, p VARCHAR(9), d DATE); INSERT INTO t VALUES (1, 'a/b', '2024-01-05'), (2, NULL, NULL), (3, 'c', '2024-01-06'); CREATE TABLE u AS SELECT * FROM t; ALTER TABLE u ADD PRIMARY KEY (id); CREATE TABLE v LIKE u")
                .withHive(metastore)
                .withoutIceberg()
                .append(
                    "tables: {%s.t: {hive: {partition-by: {dt: day(d)}}}, %1$s.v: {hive: {partition-by: [p]}}}"
                        .formatted(name))
                .append(
                    "streams: {%s.s: {topic: %1$s, format: json, columns: {n: int}, hive: {partition-by: {b: bucket(2, n)}}}}"
                        .formatted(name));
        Topic topic = new Topic(mirror, name).create(1).send(0, "{\"n\": 1}")) {
      mirror.sync();
      mysql.run(
          "USE "
              + name
              + "; UPDATE t SET p = 'z' WHERE id = 1; DELETE FROM t WHERE id = 3; DELETE FROM u WHERE id = 1; INSERT INTO v VALUES (1, '', NULL), (2, NULL, NULL)");
      topic.send(0, "{\"n\": 1, \"more\": true}");
      mirror.replace("{n: int}", "{n: int, more: boolean}").sync();
      List.of("t", "u", "v").forEach(mirror::assertEqualInHive);
      assertThat(mirror.hive("SELECT n, more FROM @.s ORDER BY _kafka_offset").lines())
          .containsExactly("1|null", "1|true");

      try (Sql sql = new Sql(mirror)) {
        assertThat(sql.run("SELECT p FROM %s_%1$s.t WHERE dt = '2024-01-05'".formatted(name)))
            .containsExactly("z");
      }

      mirror.hive("CREATE TABLE @.w (id INT, a INT) STORED AS PARQUET");
      mysql.run(
          "CREATE TABLE %s.w (id INT PRIMARY KEY, a INT); INSERT INTO %1$s.w VALUES (1, 2)"
              .formatted(name));
      mirror.sync();
      mysql.run("ALTER TABLE %s.w MODIFY a TEXT".formatted(name));
      mirror.sync();
      mirror.assertEqualInHive("w");

      mirror.replace(
          "lake:\n",
          "lake:\n  iceberg: {catalog: {type: hive, uri: '%s'}}\n".formatted(metastore.uri()));
      if (version == 2) {
        assertThatThrownBy(mirror::plan).hasMessageContaining("older than Hive 3");
      } else {
        mirror.inLake("hadoop: {iceberg.engine.hive.lock-enabled: false}").sync();
        assertThat(mirror.verdicts().tables())
            .hasSize(10)
            .allMatch(table -> table.result().equals("equal"));
      }
    } finally {
      Spark.release(metastore);
    }
  }
}
