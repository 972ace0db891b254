package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** A {@code where} keeps the same rows in a snapshot, in the binlog and in {@code verify}. */
class WhereTest {
  private static final String TABLE =
      "(id INT PRIMARY KEY, tenant INT UNSIGNED, price DECIMAL(8,2), state ENUM('new', 'paid'), city VARCHAR(9) CHARACTER SET latin1, day DATE, at TIMESTAMP(3) NULL, flag BIT(1), f FLOAT)";
  private static final List<String> CONDITIONS =
      List.of(
          "tenant <> 2 AND state IN ('paid')",
          "NOT (price >= 2.5 OR tenant IS NULL)",
          "city = 'Köln' OR day < '2024-01-03'",
          "at > '2024-01-02 10:00:00.5' AND f IS NOT NULL",
          "flag = TRUE AND id NOT IN (3, 4)");

  private final Database mysql = Servers.mysql();

  private static String rows(int from, int shift) {
    return ("SELECT seq, NULLIF((seq + %2$d) %% 4, 0), NULLIF((seq + %2$d) %% 7, 0) / 2, ELT((seq + %2$d) %% 3, 'new', 'paid'), ELT((seq + %2$d) %% 5, 'Köln', 'Bonn'), "
            + "'2024-01-01' + INTERVAL NULLIF((seq + %2$d) %% 6, 5) DAY, '2024-01-01 10:00:00.5' + INTERVAL (seq + %2$d) %% 3 DAY, (seq + %2$d) %% 2, NULLIF((seq + %2$d) %% 11, 0) FROM seq_%1$d_to_60")
        .formatted(from, shift);
  }

  private void assertKeepsWhatMySqlSelects(Mirror mirror, List<String> conditions) {
    for (int i = 0; i < conditions.size(); i++) {
      List<String> ids =
          mysql
              .query(
                  "SELECT id FROM where_kept.t%d WHERE %s ORDER BY id"
                      .formatted(i, conditions.get(i)))
              .stream()
              .map(row -> row.get(0))
              .toList();
      assertThat(mirror.inBoth("SELECT id FROM @.t%d ORDER BY id".formatted(i)))
          .as(conditions.get(i))
          .isNotEmpty()
          .isEqualTo(ids);
    }
    assertThat(mirror.verdicts().equal()).isTrue();
  }

  @Test
  void rowsComeAndGoAsTheyMatchAndAnotherConditionReadsTheTableAgain() {
    try (Mirror mirror =
        Mirror.of(
                "where_kept",
                "CREATE TABLE log (id INT PRIMARY KEY, n INT); INSERT INTO log VALUES (1, 1), (2, 0)")
            .withHive()) {
      mirror.append("tables:\n  where_kept.log: {mode: changelog, where: n > 0}");
      for (int i = 0; i < CONDITIONS.size(); i++) {
        mysql.run(
            "USE where_kept; SET time_zone = '+00:00'; CREATE TABLE t%1$d %2$s; INSERT INTO t%1$d %3$s"
                .formatted(i, TABLE, rows(20, 0)));
        mirror.append("  where_kept.t%d: {where: \"%s\"}".formatted(i, CONDITIONS.get(i)));
      }
      mirror.sync();
      assertThat(mirror.verdicts().equal()).isTrue();

      for (int i = 0; i < CONDITIONS.size(); i++) {
        mysql.run(
            "USE where_kept; SET time_zone = '+00:00'; REPLACE INTO t%1$d %2$s; UPDATE t%1$d SET id = id + 100 WHERE id %% 9 = 0; DELETE FROM t%1$d WHERE id %% 10 = 0"
                .formatted(i, rows(1, 1)));
      }
      mysql.run("UPDATE where_kept.log SET n = 1 - n; UPDATE where_kept.log SET n = n * 2");
      mirror.sync();
      assertKeepsWhatMySqlSelects(mirror, CONDITIONS);
      assertThat(mirror.inBoth("SELECT id, _op, n FROM @.log ORDER BY 1, _kafka_offset"))
          .containsExactly("1|r|1", "1|d|1", "2|c|1", "2|u|2");

      mirror.replace(CONDITIONS.get(0), "tenant = 2");
      mysql.run("ALTER TABLE where_kept.t1 DROP price");
      mysql.run("ALTER TABLE where_kept.t2 DROP city, ADD city VARCHAR(9) DEFAULT 'Köln'");
      mirror.syncAllowingBlocks();
      assertThat(mirror.state("t1").problem().message())
          .contains("`where` names price, which is not a column");
      mirror.replace(CONDITIONS.get(1), "tenant > 1");
      mirror.sync();
      assertKeepsWhatMySqlSelects(mirror, List.of("tenant = 2", "tenant > 1", CONDITIONS.get(2)));
    }
  }
}
