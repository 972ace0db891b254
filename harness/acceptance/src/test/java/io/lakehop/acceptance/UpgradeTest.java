package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.lake.table.Lakes;
import io.lakehop.model.config.Store;
import io.lakehop.model.schema.TableName;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Today's code goes on from the topics, tables, state folder and checkpoints of release 0.1.0. It
 * takes no new snapshot of MySQL, rebuilds no table, and computes no derived table afresh.
 */
@Tag("full")
class UpgradeTest {
  private static final String RELEASE = "23a4655956fc445334e813032a58716031712c7e";
  private static final String NAME = "upgraded";
  private static final List<String> MIRRORS = List.of("customers", "orders");
  private static final String TABLES =
      """
      CREATE TABLE customers (id INT PRIMARY KEY, city VARCHAR(9), name TEXT);
      INSERT INTO customers SELECT seq, CONCAT('city', seq % 4), MD5(seq) FROM seq_1_to_20;
      CREATE TABLE orders (id INT PRIMARY KEY, customer INT, amount DECIMAL(12,2), placed DATE);
      INSERT INTO orders SELECT seq, seq % 20 + 1, seq * 1.37, DATE '2024-01-05' + INTERVAL seq % 3 DAY FROM seq_1_to_300;
      CREATE TABLE payments (id INT PRIMARY KEY, paid INT);
      INSERT INTO payments VALUES (0, 0)
      """;

  /** Its join and its aggregates keep state, without which no later change comes out right. */
  private static final String QUERY =
      "SELECT c.city, COUNT(*) AS n, COUNT(DISTINCT o.customer) AS buyers, SUM(o.amount) AS total, AVG(o.amount) AS mean, MAX(o.amount) AS most FROM upgraded.orders o JOIN upgraded.customers c ON o.customer = c.id GROUP BY c.city";

  private static final String SETTINGS =
      """
      tables:
        upgraded.customers: {hive: {partition-by: [city]}}
        upgraded.orders: {iceberg: {partition-by: [day(placed)]}, hive: {partition-by: {dt: day(placed)}}}
        upgraded.payments: {mode: changelog}
      streams:
        upgraded.events: {topic: upgraded-events, format: json, columns: {n: int}}
      derived:
        upgraded.by_city: {key: city, sql: '%s'}"""
          .formatted(QUERY);

  private final Database mysql = Servers.mysql();
  private final List<String> changelog = new ArrayList<>(List.of("r|0|0"));
  private int rounds;

  /** What a rebuild or a new computation of a lake table would replace. */
  private record Lineage(String uuid, String generation, String begunAt) {}

  @Test
  void todaysCodeGoesOnFromTheFirstReleaseAndReadsNoTableAgain() throws IOException {
    Path release = Release.launcher(RELEASE);
    try (Mirror mirror = Mirror.of(NAME, TABLES).withHive().append(SETTINGS);
        Topic events = new Topic(mirror, "upgraded-events").create(2)) {
      runTheRelease(release, mirror, events);
      Map<String, String> snapshots = snapshotsOfMySql(mirror);
      Map<String, Table> tables = lakeTables(mirror);
      assertThat(snapshots.values())
          .map(each -> each.replaceAll(".* ", ""))
          .containsExactly("20", "300", "1");

      change(events);
      Run upgrade =
          start(Servers.HOME.resolve("lakehop"), mirror, "run", "--until-caught-up").exits(0);

      assertLakeIsRight(mirror);
      assertThat(snapshotsOfMySql(mirror)).isEqualTo(snapshots);
      assertThat(upgrade.err())
          .contains("upgraded.by_city is up to date")
          .doesNotContain("is being computed", "try again", "blocked");
      assertGoneOnFrom(tables, mirror);

      // The checkpoint that today's code made from the release's must serve too.
      change(events);
      mirror.sync();

      assertLakeIsRight(mirror);
      assertThat(snapshotsOfMySql(mirror)).isEqualTo(snapshots);
      assertGoneOnFrom(tables, mirror);
      assertThat(mirror.verdicts().equal()).isTrue();
    }
  }

  private void runTheRelease(Path release, Mirror mirror, Topic events) {
    try (Run run = start(release, mirror, "run")) {
      Derived.await(mirror, run::until);
      change(events);
      Derived.await(mirror, run::until);
      run.terminate().exits(0);
    }
    // A run that ends after one step leaves that step, with its files and keys, in the checkpoint.
    change(events);
    start(release, mirror, "run", "--until-caught-up").exits(0);
    // Today's hop 2 also gets records that the release's hop 1 wrote.
    change(events);
    start(release, mirror, "cdc-to-kafka", "--until-caught-up").exits(0);
  }

  private static Run start(Path launcher, Mirror mirror, String... arguments) {
    return new Run(
        launcher,
        mirror.folder,
        List.of(arguments),
        Map.of("LAKEHOP_JAVA_OPTS", "-XX:TieredStopAtLevel=1"));
  }

  /** Inserts, updates, moves and deletes rows, among them some that the first snapshot read. */
  private void change(Topic events) {
    int round = ++rounds;
    mysql.run(
        """
        USE upgraded;
        INSERT INTO orders VALUES (1000 + %1$d, %1$d, 0.01 * %1$d, '2024-01-08');
        UPDATE orders SET amount = amount + 10.01 WHERE id %% 7 = %1$d;
        UPDATE orders SET placed = placed + INTERVAL 1 DAY, customer = 20 WHERE id = %1$d;
        DELETE FROM orders ORDER BY amount DESC, id LIMIT 2;
        UPDATE customers SET city = 'moved' WHERE id = %1$d;
        DELETE FROM customers WHERE id = 10 + %1$d;
        INSERT INTO payments VALUES (%1$d, 0);
        UPDATE payments SET paid = 1 WHERE id = %1$d;
        DELETE FROM payments WHERE id < %1$d
        """
            .formatted(round));
    changelog.addAll(
        List.of(
            "c|" + round + "|0",
            "u|" + round + "|1",
            round == 1 ? "d|0|0" : "d|" + (round - 1) + "|1"));
    for (int partition = 0; partition < 2; partition++) {
      events.send(partition, "{\"n\": %d}".formatted(2 * (round - 1) + partition));
    }
  }

  private void assertLakeIsRight(Mirror mirror) {
    MIRRORS.forEach(mirror::assertEqual);
    MIRRORS.forEach(mirror::assertEqualInHive);
    assertThat(mirror.inBoth("SELECT _op, id, paid FROM @.payments ORDER BY 1, 2"))
        .containsExactlyInAnyOrderElementsOf(changelog);
    assertThat(mirror.inBoth("SELECT n FROM @.events ORDER BY n"))
        .isEqualTo(IntStream.range(0, 2 * rounds).mapToObj(Integer::toString).toList());
    assertThat(mirror.spark("SELECT * FROM upgraded.by_city").rows())
        .hasSize(5)
        .containsExactlyInAnyOrderElementsOf(mysql.query(QUERY));
  }

  /** By table, hop 1's generation and how many rows it has read with queries. */
  private static Map<String, String> snapshotsOfMySql(Mirror mirror) {
    Map<String, String> snapshots = new TreeMap<>();
    mirror
        .log()
        .tables()
        .forEach(
            state ->
                snapshots.put(
                    state.table().table(),
                    state.feed().generation() + " " + state.counts().read()));
    return snapshots;
  }

  /**
   * Each Iceberg table as it is now, and for each Hive table the ledger that it is written from.
   */
  private static Map<String, Table> lakeTables(Mirror mirror) throws IOException {
    Map<String, Table> tables = new TreeMap<>();
    try (Lake lake = Lakes.openReadOnly(mirror.read())) {
      for (String name : List.of("customers", "orders", "payments", "events", "by_city")) {
        for (Store store :
            name.equals("by_city") ? List.of(Store.ICEBERG) : List.of(Store.values())) {
          tables.put(
              name + " in " + store,
              lake.find(lake.place(store, new TableName(NAME, name), null)).orElseThrow());
        }
      }
    }
    return tables;
  }

  private static void assertGoneOnFrom(Map<String, Table> before, Mirror mirror)
      throws IOException {
    lakeTables(mirror)
        .forEach(
            (name, now) -> {
              Table then = before.get(name);
              assertThat(lineage(now))
                  .as(name)
                  .hasNoNullFieldsOrProperties()
                  .isEqualTo(lineage(then));
              assertThat(now.refs()).as(name).containsOnlyKeys("main");
              assertThat(SnapshotUtil.currentAncestorIds(now).stream().skip(1))
                  .as("the earlier snapshots of %s", name)
                  .contains(then.currentSnapshot().snapshotId());
            });
  }

  private static Lineage lineage(Table table) {
    return new Lineage(
        table.uuid().toString(),
        table.properties().get("lakehop.generation"),
        table.properties().get("lakehop.begun-at"));
  }
}
