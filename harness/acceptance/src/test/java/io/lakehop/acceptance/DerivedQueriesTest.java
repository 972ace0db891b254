package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.model.schema.TableName;
import java.math.BigDecimal;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import org.junit.jupiter.api.Test;

/**
 * Derived tables equal the same queries in MySQL, under random changes. {@code -Dseed} and {@code
 * -Drounds} vary them, and with {@code -Dkills} each round has a {@code kill -9}.
 */
class DerivedQueriesTest {
  private static final int ROUNDS = Integer.getInteger("rounds", Suite.isFull() ? 4 : 2);
  private static final String TABLES =
      """
      CREATE TABLE people (id INT PRIMARY KEY, city VARCHAR(9), vip INT);
      CREATE TABLE sales (id INT PRIMARY KEY, person INT, amount DECIMAL(20,2), sold DATETIME(6), code VARBINARY(4), weight DOUBLE)
      """;

  /** Each means the same in both dialects. The last reads the one before it. */
  private static final List<Query> QUERIES =
      List.of(
          new Query(
              "by_city",
              "city",
              "SELECT p.city, COUNT(*) AS n, COUNT(DISTINCT s.person) AS buyers, SUM(s.amount) AS total, SUM(s.id * 10000000) AS big, SUM(DISTINCT s.person) AS mixed, MIN(s.sold) AS earliest, MAX(s.amount) AS most FROM sales s JOIN people p ON s.person = p.id GROUP BY p.city"),
          new Query(
              "enriched",
              "id",
              "SELECT s.*, s.amount * 2 AS doubled, UPPER(p.city) AS place, CAST(s.sold AS DATE) AS sold_on, HOUR(s.sold) AS sold_at, ROUND(s.amount, MOD(s.id, 3)) AS rounded, TRUNCATE(s.amount, 1) AS cut, CAST(s.amount AS DECIMAL(20, 1)) AS coarse FROM sales s LEFT JOIN people p ON s.person = p.id AND p.vip = 1"),
          new Query(
              "graded",
              "id",
              "SELECT p.id, g.best FROM people p JOIN (SELECT vip, MAX(grade) AS best FROM (SELECT 0 AS vip, 3 AS grade UNION ALL SELECT 1, 5 UNION ALL SELECT 1, 7) t GROUP BY vip) g ON p.vip = g.vip"),
          new Query(
              "top_two",
              "person, pos",
              "SELECT person, pos, id FROM (SELECT person, id, ROW_NUMBER() OVER (PARTITION BY person ORDER BY amount DESC, id) AS pos FROM sales WHERE amount IS NOT NULL) ranked WHERE pos <= 2"),
          new Query(
              "shares",
              "id",
              "SELECT id, COALESCE((SELECT MAX(amount) FROM sales WHERE id > 115 AND amount > 9), 0) AS most FROM people WHERE NOT EXISTS (SELECT 1 FROM sales WHERE id = 500) AND id <= (SELECT MAX(person) FROM sales)"),
          new Query(
              "totals",
              "part",
              "SELECT 1 AS part, COUNT(*) AS n, SUM(amount) AS total, MAX(person) AS most FROM sales WHERE id > 500 UNION ALL SELECT 2, COUNT(DISTINCT person), SUM(amount), MIN(id) FROM sales"),
          new Query(
              "tested",
              "id",
              "SELECT id, CASE WHEN id NOT IN (SELECT person FROM sales WHERE id > 500) THEN 1 ELSE 0 END AS absent, (SELECT COUNT(*) FROM sales WHERE id > 500) AS n FROM people WHERE id > ALL (SELECT person - 15 FROM sales WHERE id > 500)"),
          new Query(
              "either",
              "id",
              "SELECT id FROM people p WHERE EXISTS (SELECT 1 FROM sales WHERE id > 500) OR EXISTS (SELECT 1 FROM sales s WHERE s.person = p.id AND s.id < 20)"),
          new Query(
              "regulars",
              "person",
              "SELECT person, COUNT(*) AS n FROM sales WHERE person NOT IN (SELECT id FROM people WHERE vip = 1) AND person IS NOT NULL GROUP BY person HAVING COUNT(*) > 1 AND SUM(amount) > 10 / (2 + 3)"),
          new Query("spread", "n", "SELECT n, COUNT(*) AS persons FROM regulars GROUP BY n"));

  private final Database mysql = Servers.mysql();
  private final Random random = new Random(Long.getLong("seed", 1));

  private record Query(String name, String key, String sql) {}

  @Test
  void eachEqualsItsQueryInMySqlAfterEveryRound() throws InterruptedException {
    try (Mirror mirror = Mirror.of("queries", TABLES)) {
      mirror.append(
          "flink: {parallelism.default: 2}\ntables: {queries.people: {iceberg: {format-version: 3}}}\nderived:");
      QUERIES.forEach(
          query ->
              mirror.append(
                  "  queries.%s:\n    key: [%s]\n    sql: %s"
                      .formatted(query.name, query.key, query.sql)));
      Run run = mirror.start("run");
      for (int round = 0; round < ROUNDS; round++) {
        change();
        if (Boolean.getBoolean("kills")) {
          for (int more = random.nextInt(12); more > 0; more--) {
            Thread.sleep(random.nextInt(400));
            change();
          }
          run.close();
          run = mirror.start("run");
        }
        if (round == ROUNDS - 1) {
          mysql.run("ALTER TABLE queries.sales ADD added INT DEFAULT 7");
        }
        Derived.await(mirror, run::until);
        if (round == ROUNDS - 1) {
          run.until(
              () ->
                  mirror
                      .spark("SELECT * FROM queries.enriched LIMIT 0")
                      .columns()
                      .contains("added int"));
        }
        compare(mirror, round);
        if (round > 0 && round < ROUNDS - 1 && Boolean.getBoolean("kills")) {
          assertThat(run.err()).doesNotContain("is being computed");
        }
      }
      assertThat(run.terminate().exits(0).err())
          .contains("queries.enriched is being computed, because its query, or a column")
          .doesNotContain("queries.by_city is being computed, because its query");
    }
  }

  private void change() {
    StringJoiner script = new StringJoiner("; ").add("USE queries");
    for (int i = 0; i < 40; i++) {
      int id = random.nextInt(120);
      script.add(
          switch (random.nextInt(8)) {
            case 0 -> "DELETE FROM sales WHERE id BETWEEN %d AND %d".formatted(id, id + 3);
            case 1 -> "DELETE FROM people WHERE id = " + person();
            case 2, 3 ->
                "REPLACE INTO people VALUES (%d, %s, %d)"
                    .formatted(
                        person(), orNull("'city" + random.nextInt(4) + "'"), random.nextInt(3));
            case 4 ->
                "UPDATE sales SET amount = amount - 1.25, person = %s WHERE id %% 9 = %d"
                    .formatted(orNull(person()), id % 9);
            default ->
                "REPLACE INTO sales (id, person, amount, sold, code, weight) VALUES (%d, %s, %s, %s, %s, %s)"
                    .formatted(
                        id,
                        orNull(person()),
                        orNull(BigDecimal.valueOf(random.nextInt(2000) - 500, 2)),
                        orNull(
                            "'%04d-03-10 02:30:00.%06d'"
                                .formatted(1 + random.nextInt(2100), random.nextInt(1_000_000))),
                        orNull("0x%04x".formatted(random.nextInt(1 << 16))),
                        orNull(random.nextDouble() + "e0"));
          });
    }
    mysql.run(script.toString());
  }

  private int person() {
    return random.nextInt(20);
  }

  private Object orNull(Object value) {
    return random.nextInt(8) == 0 ? "NULL" : value;
  }

  /**
   * MySQL's results go into tables of another database, so that they are spelled by their types.
   */
  private void compare(Mirror mirror, int round) {
    mysql.run("DROP DATABASE IF EXISTS answers; CREATE DATABASE answers");
    for (Query query : QUERIES) {
      mysql.run(
          "USE queries; CREATE TABLE answers.%s AS %s"
              .formatted(query.name, query.sql.replace("FROM regulars", "FROM answers.regulars")));
      assertThat(mirror.spark("SELECT * FROM queries." + query.name).rows())
          .as("%s in round %d", query.name, round)
          .containsExactlyInAnyOrderElementsOf(
              Contents.expected(mysql, new TableName("answers", query.name)).rows());
    }
  }
}
