package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.lakehop.cli.run.LocalPipeline;
import io.lakehop.hive.warehouse.HiveWarehouse;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.lake.table.Lakes;
import io.lakehop.model.schema.TableName;
import io.lakehop.stack.MySqlServer;
import io.lakehop.stack.MySqlServer.Flavor;
import io.lakehop.stack.TrinoServer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Trino reads the cases with parquet and Iceberg code of its own: from Iceberg in a {@code hive}
 * catalog, and from Hive on S3. They run on MariaDB, or on the server that {@code -Dserver} names.
 */
@Tag("full")
class TrinoTest {
  private static Trino trino;

  private final SoftAssertions failures = new SoftAssertions();
  private Database mysql;
  private int compared;

  @BeforeAll
  static void startTrino() throws IOException {
    assumeTrue(System.getenv("CI") != null || TrinoServer.java().isPresent(), TrinoServer.NEEDS);
    trino = new Trino();
  }

  @AfterAll
  static void stopTrino() {
    if (trino != null) {
      trino.close();
    }
  }

  @Test
  void checkWarnsOfTheCapitalsThatHideATableFromTrinoAndANameMendsIt() throws Exception {
    try (Mirror mirror =
        Mirror.of(
                "capitals",
                "CREATE TABLE Orders (id INT PRIMARY KEY); INSERT INTO Orders VALUES (7)")
            .onS3()
            .inCatalog(Map.of("type", "rest", "uri", Servers.restCatalog().uri()))) {
      String query = "SELECT id FROM rest.capitals.\"Orders\"";
      mirror.sync();
      assertThatThrownBy(() -> trino.query(query)).hasMessageContaining("does not exist");
      assertThat(mirror.plan().tables().get(0).notes())
          .anyMatch(note -> note.contains("Trino") && note.contains("`name: capitals.orders`"));

      mirror.append("tables: {capitals.Orders: {name: capitals.orders}}").sync();
      assertThat(trino.query(query).lines()).containsExactly("7");
      assertThat(mirror.plan().tables().get(0).notes()).noneMatch(note -> note.contains("Trino"));
    }
  }

  @Test
  void trinoReadsWhatMySqlHoldsAfterEveryStep() throws Exception {
    // The shared server has these databases from CasesTest.
    try (MySqlServer server =
        Servers.start(
            Flavor.valueOf(System.getProperty("server", "MARIADB")),
            "trino-mysql",
            "--default-time-zone=+05:30")) {
      mysql = new Database(server);
      mysql.defineSummerZone();
      List<Case> all = new ArrayList<>(Case.fromFiles());
      all.addAll(RandomCases.of(mysql, Long.getLong("seed", 1)));
      List<Case> cases = all.stream().filter(each -> each.runsOn(server)).toList();
      cases.forEach(each -> mysql.create(each.database(), ""));
      try (Mirror mirror = mirror(cases)) {
        int steps = cases.stream().mapToInt(each -> each.steps().size()).max().orElseThrow();
        for (int step = 0; step < steps; step++) {
          int number = step;
          List<Case> stepping =
              cases.stream().filter(each -> each.steps().size() > number).toList();
          stepping.forEach(each -> each.steps().get(number).accept(mysql));
          sync(mirror);
          stepping.forEach(each -> compare(each, number));
        }
      }
      failures.assertAll();
      assertThat(compared).isGreaterThan(cases.size());
    }
  }

  private Mirror mirror(List<Case> cases) throws IOException, InterruptedException {
    Mirror mirror =
        new Mirror("trino", mysql, "case_*")
            .withHive()
            .onS3()
            .replace("    warehouse: ./hive\n", "")
            .inHiveCatalog(Servers.metastore().uri(), "./warehouse")
            .append("tables:");
    for (Case each : cases) {
      each.tableConfigs()
          .forEach(
              (table, config) ->
                  mirror.append("  %s.%s: %s".formatted(each.database(), table, config)));
    }
    // S3Mock takes the longer for each request, the more objects its bucket has.
    try (Lake lake = Lakes.open(mirror.read())) {
      for (Case each : cases) {
        String bucket = "trino-" + cases.indexOf(each);
        Servers.s3().createBucket(bucket);
        HiveWarehouse.of(lake)
            .metastore()
            .ensureDatabase("trino_" + each.database(), new Path("s3a://" + bucket + "/hive"));
      }
    }
    return mirror;
  }

  /** Hundreds of first commits take turns in the metastore and in S3Mock, which takes minutes. */
  private static void sync(Mirror mirror) throws IOException {
    long deadline = System.nanoTime() + Run.PATIENCE.multipliedBy(4).toNanos();
    try (LocalPipeline pipeline = new LocalPipeline(mirror.read())) {
      assertThat(pipeline.catchUp(() -> System.nanoTime() > deadline))
          .as("caught up in time")
          .isTrue();
    }
  }

  private void compare(Case each, int step) {
    for (TableName table : mysql.tables(each.database())) {
      if (table.table().endsWith("_old")
          || each.blocks().stream()
              .anyMatch(
                  block -> block.table().equals(table.table()) && block.steps().contains(step))) {
        continue;
      }
      Contents expected = Contents.expected(mysql, table);
      String name = "%s.\"%s\"".formatted(table.database(), Contents.hiveName(table.table()));
      String what = table + " after step " + step;
      failures.check(
          () ->
              trino
                  .query("SELECT * FROM iceberg." + name)
                  .assertEqualTo(inLowerCase(expected), what + " in Iceberg"));
      Contents inHive = expected.inHive();
      failures.check(
          () ->
              trino
                  .query("SELECT %s FROM hive.trino_%s".formatted(selection(inHive), name))
                  .inHive()
                  .assertEqualTo(inHive, what + " in Hive"));
      compared++;
    }
  }

  /** Trino shows every name so. */
  private static Contents inLowerCase(Contents contents) {
    return new Contents(
        contents.columns().stream().map(column -> column.toLowerCase(Locale.ROOT)).toList(),
        contents.rows());
  }

  private static String selection(Contents contents) {
    return contents.selection().replace('`', '"');
  }
}
