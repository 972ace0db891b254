package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.lakehop.model.schema.TableName;
import io.lakehop.verify.compare.VerifyReport;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

/**
 * {@code merge-into} makes one lake table of many shards, of which each changes only its own rows.
 */
class MergeTest {
  private static final String ORDERS = "(id INT PRIMARY KEY, total INT, note VARCHAR(20))";

  private final Database mysql = Servers.mysql();

  /** Two databases, each with {@code orders_1} and {@code orders_2}, all with the ids 1 to 5. */
  private Mirror sharded(String name, String options) {
    for (String database : List.of(name + "_a", name + "_b")) {
      mysql.create(
          database,
          "CREATE TABLE orders_1 "
              + ORDERS
              + "; CREATE TABLE orders_2 LIKE orders_1; "
              + "INSERT INTO orders_1 SELECT seq, seq * 10, DATABASE() FROM seq_1_to_5; INSERT INTO orders_2 SELECT seq, seq, 'two' FROM seq_1_to_5");
    }
    return new Mirror(name, mysql, name + "_*")
        .withHive()
        .append(
            "tables:\n  %1$s_*.orders_*: {merge-into: %1$s.orders%2$s}".formatted(name, options));
  }

  private static Shards ordersOf(Mirror mirror) {
    return new Shards(mirror, "orders", mirror.read().name() + "_[a-z].orders_.*");
  }

  @Test
  void shardsComeChangeAndGoWhileThePipelineRuns() throws IOException {
    try (Mirror mirror = sharded("mrg", "")) {
      Shards orders = ordersOf(mirror);
      assertThat(mirror.plan().tables())
          .singleElement()
          .satisfies(
              table -> {
                assertThat(table.table()).isEqualTo("mrg.orders");
                assertThat(table.key()).containsExactly("id", "_database", "_table");
              });
      Run run = mirror.start("run");
      mirror.awaitCaughtUp(run);
      assertThat(orders.assertEqual())
          .containsExactly(
              "_database string", "_table string", "id int", "total int", "note string");
      assertThat(mirror.state("orders_1").feed().endOffsets())
          .as("partitions of a shard")
          .hasSize(1);

      mysql.run(
          "USE mrg_a; UPDATE orders_1 SET total = 0 WHERE id = 1; DELETE FROM orders_2 WHERE id = 2; UPDATE orders_2 SET id = 9 WHERE id = 3; "
              + "TRUNCATE mrg_b.orders_1; INSERT INTO mrg_b.orders_1 VALUES (7, 7, 'after'); "
              + "CREATE DATABASE mrg_c; CREATE TABLE mrg_c.orders_1 "
              + ORDERS
              + "; INSERT INTO mrg_c.orders_1 VALUES (1, 1, 'late')");
      mirror.awaitCaughtUp(run);
      orders.assertEqual();

      mysql.run(
          "SET sql_log_bin = 0; DELETE FROM mrg_a.orders_1 WHERE id = 5; UPDATE mrg_b.orders_2 SET total = -1 WHERE id = 5");
      assertThat(mirror.verdicts().tables())
          .extracting(VerifyReport.Table::table, VerifyReport.Table::wrongRows)
          .containsExactly(tuple("mrg.orders", 2L), tuple("mrg.orders", 2L));
      mirror.start("resync", "--table", "mrg_a.orders_1", "--rebuild").exits(0);
      mirror.awaitCaughtUp(run);
      mirror.start("verify", "--table", "mrg_a.orders_1").exits(0);
      assertThat(mirror.start("verify", "--repair").exits(0).err())
          .contains("Reading again: 1 shard of mrg.orders");
      orders.assertEqual();

      List<String> counts = orders.counts();
      mysql.run("DROP TABLE mrg_a.orders_2");
      mirror.awaitCaughtUp(run);
      assertThat(orders.counts()).isEqualTo(counts);
      assertThat(orders.status().phase()).isEqualTo("live");
      assertThat(orders.status().shards().attention()).containsOnlyKeys("mrg_a.orders_2");
      assertThat(mirror.status().tables()).hasSize(1);
      assertThat(mirror.verdicts().equal()).isTrue();

      assertThat(
              mirror.start("remove", "--table", "mrg_a.*", "--lake").answer("yes").exits(0).out())
          .contains("topic mrg.mrg_a.orders_2", "the rows of mrg_a.orders_2 in mrg.orders");
      mirror.awaitRows(run, new TableName("mrg", "orders").asMerged(), 11);
      orders.assertEqual();
      assertThat(Topic.namesOf(mirror)).doesNotContain("mrg.mrg_a.orders_2");
      run.terminate().exits(0);

      mirror.start("replay", "--table", "mrg.orders", "--from", "earliest").exits(0);
      mysql.run(
          "CREATE TABLE mrg_a.orders_2 "
              + ORDERS
              + "; INSERT INTO mrg_a.orders_2 VALUES (1, 1, 'again'); TRUNCATE mrg_c.orders_1");
      mirror.sync();
      orders.assertEqual();
    }
  }

  @Test
  void anAlterRollsThroughTheShardsWhileThePipelineIsKilled() throws Exception {
    Random random = new Random(Long.getLong("seed", 1));
    List<String> shards =
        List.of("roll_a.orders_1", "roll_b.orders_2", "roll_a.orders_2", "roll_b.orders_1");
    try (Mirror mirror = sharded("roll", "")) {
      Shards orders = ordersOf(mirror);
      Run run = mirror.start("run");
      mirror.awaitCaughtUp(run);
      List<String> halfway = new ArrayList<>();
      List<String> atTheEnd = new ArrayList<>();
      for (String change :
          List.of(
              "ADD tax INT NOT NULL DEFAULT 7, MODIFY total BIGINT, RENAME COLUMN note TO remark",
              "DROP remark, MODIFY id BIGINT")) {
        for (String shard : shards) {
          long applied = mirror.log().recordsApplied();
          mysql.run("ALTER TABLE %s %s".formatted(shard, change));
          shards.forEach(
              each ->
                  mysql.run(
                      "UPDATE %1$s SET total = total + 1 WHERE id %% 2 = %2$d; REPLACE INTO %1$s (id, total) VALUES (%3$d, 1); DELETE FROM %1$s WHERE id = %4$d"
                          .formatted(
                              each, random.nextInt(2), random.nextInt(12), random.nextInt(12))));
          if (Suite.isFull() || shard.equals(shards.get(change.startsWith("ADD") ? 1 : 3))) {
            if (random.nextBoolean()) {
              mirror.awaitCaptured(run::until);
            } else {
              run.until(() -> mirror.log().recordsApplied() > applied);
            }
            run.close();
            run = mirror.start("run");
          }
          if (shard.equals(shards.get(2))) {
            mirror.awaitCaughtUp(run);
            halfway.add(
                String.join(
                    ", ",
                    orders.assertEqual(
                        change.startsWith("ADD") ? Map.of("remark", "note") : Map.of())));
            assertThat(mirror.verdicts().equal()).isTrue();
          }
        }
        mirror.awaitCaughtUp(run);
        atTheEnd.add(String.join(", ", orders.assertEqual()));
      }
      String origin = "_database string, _table string, ";
      assertThat(halfway)
          .containsExactly(
              origin + "id int, total bigint, note string, tax int",
              origin + "id bigint, total bigint, remark string, tax int");
      assertThat(atTheEnd)
          .containsExactly(
              origin + "id int, total bigint, remark string, tax int",
              origin + "id bigint, total bigint, tax int");
    }
  }

  @Test
  void aShardThatDoesNotFitIsBlockedAloneUntilAllAgree() {
    try (Mirror mirror = sharded("unfit", "")) {
      Shards orders = ordersOf(mirror);
      mirror.sync();
      mysql.run(
          "ALTER TABLE unfit_a.orders_1 MODIFY total VARCHAR(9); INSERT INTO unfit_a.orders_1 VALUES (6, 'six', ''); INSERT INTO unfit_b.orders_1 VALUES (6, 6, '')");
      mirror.syncAllowingBlocks();
      assertThat(orders.counts())
          .containsExactly(
              "unfit_a.orders_1|5",
              "unfit_a.orders_2|5",
              "unfit_b.orders_1|6",
              "unfit_b.orders_2|5");
      assertThat(orders.status().phase()).isEqualTo("partly blocked");
      assertThat(orders.status().shards().attention()).containsOnlyKeys("unfit_a.orders_1");
      assertThat(mirror.problems())
          .singleElement()
          .asString()
          .contains("its column total is of type string");
      assertThat(mirror.verdicts().tables())
          .extracting(VerifyReport.Table::table, VerifyReport.Table::result)
          .containsOnly(tuple("unfit.orders", "equal"), tuple("unfit_a.orders_1", "not compared"));

      List.of("unfit_a.orders_2", "unfit_b.orders_1", "unfit_b.orders_2")
          .forEach(shard -> mysql.run("ALTER TABLE " + shard + " MODIFY total VARCHAR(9)"));
      mirror.sync();
      assertThat(orders.assertEqual()).contains("total string");
    }
  }

  @Test
  void aChangelogHasTheChangesOfEveryShardOnce() {
    try (Mirror mirror = sharded("mlog", ", mode: changelog")) {
      mirror.sync();
      mysql.run(
          "USE mlog_a; UPDATE orders_1 SET total = 0 WHERE id = 1; ALTER TABLE orders_2 ADD tax INT; INSERT INTO orders_2 VALUES (6, 6, '', 3); "
              + "DELETE FROM mlog_b.orders_1 WHERE id = 1; TRUNCATE mlog_b.orders_2; CREATE TABLE orders_3 LIKE orders_1; INSERT INTO orders_3 VALUES (1, 1, '')");
      mirror.sync();
      assertThat(
              mirror.inBoth(
                  "SELECT COUNT(*) FROM @.orders WHERE _op = 'r' AND _table <> 'orders_3'"))
          .containsExactly("20");
      assertThat(
              mirror.inBoth(
                  "SELECT _database, _table, _op, id, tax FROM @.orders WHERE _op <> 'r' AND _table <> 'orders_3' ORDER BY 1, 2, 3"))
          .containsExactly(
              "mlog_a|orders_1|u|1|null",
              "mlog_a|orders_2|c|6|3",
              "mlog_b|orders_1|d|1|null",
              "mlog_b|orders_2|t|null|null");
      assertThat(mirror.inBoth("SELECT DISTINCT id FROM @.orders WHERE _table = 'orders_3'"))
          .containsExactly("1");
      List<String> counts = ordersOf(mirror).counts();
      mirror.start("replay", "--table", "mlog.orders", "--from", "earliest").exits(0);
      assertThat(ordersOf(mirror).counts()).isEqualTo(counts);
      assertThat(mirror.verdicts().equal()).isTrue();
    }
  }
}
