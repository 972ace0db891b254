package io.lakehop.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.abort;

import io.lakehop.contract.error.LakehopException;
import io.lakehop.stack.MySqlServer;
import io.lakehop.stack.MySqlServer.Flavor;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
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
        shop.change(FLAT_OUT.withChanges(503).withMix(new Mix(1, 1, 1)), () -> false, QUIET);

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

    Report report = shop.change(FLAT_OUT.withMix(new Mix(0, 0, 1)), () -> false, QUIET);

    assertThat(report.deleted()).isEqualTo(120);
    assertThat(sql.dump("emptied")).isEmpty();
  }

  @Test
  void endsAfterItsDurationOrWhenToldTo() {
    ShopWorkload shop = shop("ended", 1);
    Duration limit = Duration.ofMillis(200);
    AtomicInteger asked = new AtomicInteger();

    assertThat(shop.change(Limits.atRate(50).withDuration(limit), () -> false, QUIET).elapsed())
        .isGreaterThanOrEqualTo(limit);
    assertThat(shop.change(FLAT_OUT, () -> asked.incrementAndGet() > 3, QUIET).changes())
        .isBetween(1L, 60L);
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
              () -> shop(database, 1).change(FLAT_OUT.withChanges(1), () -> false, QUIET))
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

    shop("busy", 1).change(FLAT_OUT.withChanges(1), () -> false, secondRun);

    assertThat(refusals).singleElement().asString().contains("Another load generator");
  }

  @Test
  void takesAnOddNameAsText() throws SQLException {
    String name = "ü`; it's {a} 100%s? \\_";
    shop(name, 1).fill(5, QUIET);

    assertThat(shop(name, 1).change(FLAT_OUT.withChanges(30), () -> false, QUIET).changes())
        .isEqualTo(30);
    assertThat(sql.rows("SHOW DATABASES")).contains(name);
  }

  private List<String> fillAndChange(String database, long seed) throws SQLException {
    ShopWorkload shop = shop(database, seed);
    shop.fill(200, QUIET);
    shop.change(FLAT_OUT.withChanges(200), () -> false, QUIET);
    return sql.dump(database);
  }

  private ShopWorkload shop(String database, long seed) {
    return new ShopWorkload(sql.root(), database, seed);
  }
}
