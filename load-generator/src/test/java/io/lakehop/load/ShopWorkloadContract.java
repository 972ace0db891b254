package io.lakehop.load;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.abort;

import io.lakehop.load.run.Limits;
import io.lakehop.load.run.Progress;
import io.lakehop.load.shop.KeyDistribution;
import io.lakehop.load.shop.Mix;
import io.lakehop.load.shop.Report;
import io.lakehop.load.shop.ShopShape;
import io.lakehop.load.shop.ShopWorkload;
import io.lakehop.load.shop.Traffic;
import io.lakehop.model.error.LakehopException;
import io.lakehop.stack.MySqlServer;
import io.lakehop.stack.MySqlServer.Flavor;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** What the workload does on every kind of server. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ShopWorkloadContract {
  private static final Consumer<Progress> QUIET = progress -> {};
  private static final Limits FLAT_OUT = Limits.atRate(0);

  private Sql sql;

  abstract Flavor flavor();

  @BeforeAll
  void startServer(@TempDir Path dir) {
    MySqlServer.whyUnavailable(flavor()).ifPresent(reason -> abort(reason));
    sql = new Sql(MySqlServer.start(flavor(), dir, step -> {}));
  }

  @AfterAll
  void stopServer() {
    if (sql != null) {
      sql.mysql().close();
    }
  }

  @Test
  void fillsThreeTablesWithAWeekOfOrders() throws SQLException {
    List<Progress> progress = new ArrayList<>();
    shop("filled", 1).fill(2_500, progress::add);

    assertThat(sql.rows("SHOW TABLES IN filled"))
        .containsExactly("customers", "orders", "products");
    assertThat(sql.rows("SHOW COLUMNS IN filled.orders")).hasSize(10);
    assertThat(
            sql.rows(
                """
                SELECT COUNT(*), COUNT(DISTINCT DATE(o.created_at)), DATE(MIN(o.created_at)),
                  COUNT(note) BETWEEN 1 AND 2499
                FROM filled.orders o JOIN filled.customers c ON c.id = customer_id
                  JOIN filled.products p ON p.id = product_id
                """))
        .containsExactly("2500|7|2025-01-06|1");
    assertThat(String.join("", sql.rows("SELECT * FROM filled.orders")))
        .hasSizeBetween(2_500 * 140, 2_500 * 170);
    assertThat(progress).last().asString().startsWith("Filling orders: 2,500 of 2,500 rows");
  }

  @Test
  void theSameSeedGivesTheSameDataAndAnotherSeedOtherData() throws SQLException {
    List<String> first = fillAndChange("seed_a", 7);

    assertThat(fillAndChange("seed_b", 7)).isEqualTo(first);
    assertThat(fillAndChange("seed_c", 8)).doesNotContainAnyElementsOf(first);
  }

  @Test
  void threadsThatFightOverHotRowsStillEndWithTheSeedsData() throws SQLException {
    Traffic traffic = new Traffic(new Mix(2, 6, 2), KeyDistribution.ZIPF, 3, 12, 4, false, false);
    List<List<String>> dumps = new ArrayList<>();
    for (String database : List.of("threads_a", "threads_b")) {
      ShopWorkload shop = shop(database, 3);
      shop.fill(60, QUIET);
      Report report = shop.change(FLAT_OUT.withChanges(601), traffic, () -> false, QUIET);
      assertThat(report.changes()).isEqualTo(601);
      assertThat(report.latency().max())
          .isPositive()
          .isGreaterThanOrEqualTo(report.latency().p50());
      assertThat(sql.dump(database)).hasSize((int) (80 + report.inserted() - report.deleted()));
      dumps.add(sql.dump(database));
    }
    assertThat(dumps.get(0)).isEqualTo(dumps.get(1));
  }

  @Test
  void spreadsWideOrdersOverSeveralTables() throws SQLException {
    ShopWorkload shop = new ShopWorkload(sql.root(), "wide", 1, new ShopShape(3, 70_000, false));
    shop.fill(8, QUIET);
    shop.change(FLAT_OUT.withChanges(40), Traffic.of(new Mix(0, 1, 0)), () -> false, QUIET);

    assertThat(
            sql.rows(
                Stream.of("orders", "orders_2", "orders_3")
                    .map(table -> "SELECT COUNT(*), MIN(LENGTH(note)) FROM wide." + table)
                    .collect(joining(" UNION ALL "))))
        .containsExactly("3|69870", "3|69870", "2|69870");
    shop("narrow", 1).fill(1, QUIET);
    assertThatThrownBy(
            () ->
                new ShopWorkload(sql.root(), "narrow", 1, new ShopShape(1, 500, false))
                    .fill(2, QUIET))
        .hasMessageContaining("no room for wide rows");
  }

  @Test
  void aFillThatFailedHalfwayGoesOnToTheSameData() throws SQLException {
    shop("whole", 1).fill(6_500, QUIET);
    ShopWorkload resumed = shop("resumed", 1);
    resumed.fill(6_500, () -> true, QUIET);
    sql.execute("ALTER TABLE resumed.orders ADD CONSTRAINT trap CHECK (id <> 3999)");
    assertThatThrownBy(() -> resumed.fill(6_500, QUIET)).hasMessageContaining("trap");
    assertThat(sql.rows("SELECT COUNT(*), MAX(id) FROM resumed.orders"))
        .containsExactly("2000|2000");
    sql.execute("ALTER TABLE resumed.orders DROP CONSTRAINT trap");

    assertThat(resumed.fill(6_500, () -> false, QUIET)).isEqualTo(4_500);
    assertThat(sql.dump("resumed")).isEqualTo(sql.dump("whole"));
    assertThat(resumed.fill(6_500, () -> false, QUIET)).isZero();
  }

  @Test
  void reportsTheRowsThatReallyChanged() throws SQLException {
    ShopWorkload shop = shop("counted", 1);
    shop.fill(20, QUIET);
    sql.execute("CREATE TABLE counted.audit (name TEXT, event TEXT)");
    for (String table : List.of("customers", "products", "orders")) {
      for (String event : List.of("INSERT", "UPDATE", "DELETE")) {
        sql.execute(
            ("CREATE TRIGGER counted.%1$s_%2$s AFTER %2$s ON counted.%1$s FOR EACH ROW"
                    + " INSERT INTO audit VALUES ('%1$s', '%2$s')")
                .formatted(table, event));
      }
    }

    Report report =
        shop.change(FLAT_OUT.withChanges(503), Traffic.of(new Mix(1, 1, 1)), () -> false, QUIET);

    assertThat(report.changes()).isEqualTo(503);
    assertThat(
            sql.rows("SELECT event, COUNT(*), COUNT(DISTINCT name) FROM counted.audit GROUP BY 1"))
        .containsExactlyInAnyOrder(
            "INSERT|" + report.inserted() + "|3",
            "UPDATE|" + report.updated() + "|3",
            "DELETE|" + report.deleted() + "|3");
  }

  @Test
  void endsWhenDeletesHaveEmptiedTheShop() throws SQLException {
    ShopWorkload shop = shop("emptied", 1);
    shop.fill(100, QUIET);

    Report report = shop.change(FLAT_OUT, Traffic.of(new Mix(0, 0, 1)), () -> false, QUIET);

    assertThat(report.deleted()).isEqualTo(120);
    assertThat(sql.dump("emptied")).isEmpty();
  }

  @Test
  void endsAfterItsDurationOrWhenToldTo() {
    ShopWorkload shop = shop("ended", 1);
    Duration limit = Duration.ofMillis(200);
    AtomicInteger asked = new AtomicInteger();

    assertThat(
            shop.change(Limits.atRate(50).withDuration(limit), Traffic.USUAL, () -> false, QUIET)
                .elapsed())
        .isGreaterThanOrEqualTo(limit);
    assertThat(shop.change(FLAT_OUT, Traffic.USUAL, () -> true, QUIET).changes()).isZero();
    shop.change(FLAT_OUT, Traffic.USUAL, () -> asked.incrementAndGet() > 3, QUIET);
    assertThat(asked).hasValue(4);
  }

  @Test
  void refusesEveryDatabaseThatItDidNotCreate() throws SQLException {
    shop("original", 1).fill(0, QUIET);
    sql.execute(
        "CREATE DATABASE vacant",
        "CREATE DATABASE theirs",
        "CREATE TABLE theirs.orders (id BIGINT PRIMARY KEY)",
        "CREATE DATABASE copied",
        "CREATE TABLE copied.orders LIKE original.orders");

    for (String database : List.of("vacant", "theirs", "copied", "mysql")) {
      List<String> tables = sql.rows("SHOW TABLES IN " + database);
      assertThatThrownBy(() -> shop(database, 1).fill(10, QUIET))
          .isInstanceOf(LakehopException.class)
          .hasMessageContainingAll("`" + database + "`", "Name a database that does not exist yet");
      assertThatThrownBy(
              () ->
                  shop(database, 1)
                      .change(FLAT_OUT.withChanges(1), Traffic.USUAL, () -> false, QUIET))
          .hasMessageContaining("nothing was written");
      assertThat(sql.rows("SHOW TABLES IN " + database)).isEqualTo(tables);
    }
    assertThat(sql.rows("SELECT id FROM theirs.orders UNION SELECT id FROM copied.orders"))
        .isEmpty();
  }

  @Test
  void refusesADatabaseThatAnotherRunIsWritingTo() {
    List<Throwable> refusals = new ArrayList<>();
    Consumer<Progress> secondRun =
        progress -> refusals.add(catchThrowable(() -> shop("busy", 2).fill(1, QUIET)));

    shop("busy", 1).change(FLAT_OUT.withChanges(1), Traffic.USUAL, () -> false, secondRun);

    assertThat(refusals).singleElement().asString().contains("Another load generator");
  }

  @Test
  void takesAnOddNameAsText() throws SQLException {
    String name = "ü`; it's {a} 100%s? \\_";
    shop(name, 1).fill(5, QUIET);

    assertThat(
            shop(name, 1)
                .change(FLAT_OUT.withChanges(30), Traffic.USUAL, () -> false, QUIET)
                .changes())
        .isEqualTo(30);
    assertThat(sql.rows("SHOW DATABASES")).contains(name);
  }

  private List<String> fillAndChange(String database, long seed) throws SQLException {
    ShopWorkload shop = shop(database, seed);
    shop.fill(200, QUIET);
    shop.change(FLAT_OUT.withChanges(200), Traffic.USUAL, () -> false, QUIET);
    return sql.dump(database);
  }

  private ShopWorkload shop(String database, long seed) {
    return new ShopWorkload(sql.root(), database, seed, ShopShape.USUAL);
  }
}
