package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.DerivedState;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Queries and derived tables over several tables, between which money moves in transactions. */
class CommonCutTest {
  /** {@code rates} never changes, and {@code fees} never has a row. */
  private static final String TABLES =
      """
      CREATE TABLE checking (id INT PRIMARY KEY, cents INT); INSERT INTO checking VALUES (1, 1000);
      CREATE TABLE savings LIKE checking; INSERT INTO savings VALUES (1, 1000);
      CREATE TABLE fees LIKE checking; CREATE TABLE rates LIKE checking; INSERT INTO rates VALUES (1, 0)
      """;

  private static final String BALANCE =
      "SELECT c.id, c.cents AS checked, c.cents + s.cents + r.cents + COALESCE(f.cents, 0) AS total FROM @.checking c"
          + " JOIN @.savings s ON s.id = c.id JOIN @.rates r ON r.id = c.id LEFT JOIN @.fees f ON f.id = c.id";

  private final Database mysql = Servers.mysql();

  private static Mirror bank(String name) {
    return Mirror.of(name, TABLES)
        .append("derived: {%s.balance: {key: [id], sql: '%s'}}".formatted(name, balance(name)));
  }

  private static String balance(String database) {
    return BALANCE.replace("@", database);
  }

  private void transfer(String database) {
    mysql.run(
        "USE %s; BEGIN; UPDATE checking SET cents = cents - 1; UPDATE savings SET cents = cents + 1; COMMIT"
            .formatted(database));
  }

  /** The row of each of the derived table's snapshots, oldest first. */
  private static List<String> balances(Mirror mirror, String database) throws IOException {
    Path folder = mirror.folder.resolve("warehouse/" + database + "/balance");
    Table table = new HadoopTables(new Configuration()).load(folder.toString());
    List<String> all = new ArrayList<>();
    for (Snapshot snapshot : table.snapshots()) {
      try (CloseableIterable<Record> rows =
          IcebergGenerics.read(table).useSnapshot(snapshot.snapshotId()).build()) {
        rows.forEach(row -> all.add(row.get(0) + "|" + row.get(1) + "|" + row.get(2)));
      }
    }
    return all;
  }

  @Test
  void everyAnswerAndEveryStepBalancesUnderTransfers() throws IOException {
    try (Mirror mirror = bank("tellers");
        Sql sql = new Sql(mirror)) {
      Run run = mirror.start("run");
      Derived.await(mirror, run::until);
      AtomicBoolean isOver = new AtomicBoolean();
      CompletableFuture<?> load =
          CompletableFuture.runAsync(
              () -> {
                while (!isOver.get()) {
                  transfer("tellers");
                  LockSupport.parkNanos(20_000_000);
                }
              });
      Set<String> answers = new HashSet<>();
      try {
        run.until(
            () -> {
              answers.addAll(sql.run(balance("tellers")));
              return answers.size() >= 8;
            });
        for (int i = 0; i < 3; i++) {
          answers.addAll(sql.run(balance("kafka.tellers")));
        }
      } finally {
        isOver.set(true);
        load.join();
      }
      Derived.await(mirror, run::until);

      assertThat(answers).allMatch(row -> row.endsWith("|2000"));
      String now = String.join("|", mysql.query(balance("tellers")).get(0));
      assertThat(sql.run(balance("tellers"))).containsExactly(now);
      assertThat(balances(mirror, "tellers"))
          .hasSizeGreaterThan(5)
          .allMatch(row -> row.endsWith("|2000"))
          .endsWith(now);
    }
  }

  @Test
  @Tag("full")
  void aBlockedTableHoldsTheOthersBackUntilItCatchesUp() throws IOException {
    try (Mirror mirror = bank("vault")) {
      Derived.syncSources(mirror);
      transfer("vault");
      Derived.syncSources(mirror);
      String good = mirror.config();
      mirror.append("tables: {vault.savings: {iceberg: {partition-by: [missing]}}}");
      transfer("vault");
      mysql.run("ALTER TABLE vault.checking ADD flag INT DEFAULT 7");
      Derived.syncSources(mirror);
      long heldAt = System.currentTimeMillis();

      Run streaming = mirror.start("sql", "--streaming", "--format", "csv", balance("vault"));
      Run derive = mirror.start("derive");
      try (Sql sql = new Sql(mirror)) {
        assertThat(sql.run(balance("vault") + " WHERE c.cents > 0")).containsExactly("1|999|2000");
        assertThat(sql.run("SELECT cents, flag FROM vault.checking")).containsExactly("998|7");
        sql.assertRefuses(
            "SELECT c.flag FROM vault.checking c JOIN vault.savings s ON s.id = c.id",
            "Column flag of vault.checking is newer than the last cut that the query's tables have in common, and vault.savings is furthest behind");
        assertThat(sql.run("SET 'table.lakehop.common-cut' = 'false'; " + balance("vault")))
            .containsExactly("1|998|1999");
      }
      streaming.until(() -> streaming.out().contains("+I"));
      assertThat(streaming.out()).contains("1,999,2000");
      TableName derived = new TableName("vault", "balance");
      derive.until(
          () -> mirror.log().derived(derived).filter(state -> state.rows() == 1).isPresent());
      DerivedState held = mirror.log().derived(derived).orElseThrow();
      assertThat(List.of(held.asOf(), held.needsSince())).allMatch(time -> time < heldAt);
      derive.terminate().exits(0);
      assertThat(Derived.catchUp(mirror))
          .contains("is blocked", "vault.savings is furthest behind");

      assertRefusedWithoutKafka(mirror);
      mirror.write(good);
      Derived.syncSources(mirror);
      assertThat(Derived.catchUp(mirror)).contains("is up to date");
      assertThat(balances(mirror, "vault"))
          .allMatch(row -> row.endsWith("|2000"))
          .startsWith("1|999|2000")
          .endsWith("1|998|2000");
      streaming.until(() -> streaming.out().contains("1,998,2000"));
    }
  }

  private static void assertRefusedWithoutKafka(Mirror mirror) throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
      mirror.replace(Servers.kafka().bootstrapServers(), "127.0.0.1:" + silent.getLocalPort());
      try (Sql sql = new Sql(mirror)) {
        assertThat(sql.run("SELECT COUNT(*) FROM vault.savings")).containsExactly("1");
        sql.assertRefuses(balance("vault"), "SET 'table.lakehop.common-cut' = 'false'");
      }
    }
  }
}
