package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.lake.tag.TagReport;
import io.lakehop.lake.tag.Tagger;
import io.lakehop.stack.MySqlServer;
import io.lakehop.stack.MySqlServer.Flavor;
import io.lakehop.verify.check.Plan;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@code mysql.servers} reads each server on its own, and merges their shards. */
class SeveralServersTest {
  private static final String SCRIPT =
      "CREATE TABLE account (id INT PRIMARY KEY, balance INT); CREATE TABLE entry (id INT AUTO_INCREMENT PRIMARY KEY, d DATE DEFAULT '2024-01-05'); INSERT INTO account VALUES (1, 0)";
  private static final String PAYMENT =
      "USE estate; BEGIN; UPDATE account SET balance = balance + 1; INSERT INTO entry () VALUES (); COMMIT";

  @Test
  void aServerThatIsDownHoldsBackOnlyItsRowsAndTagsHoldWholeTransactions() throws Exception {
    Database east = Servers.mysql();
    try (MySqlServer second = Servers.start(Flavor.MARIADB, "west", "--performance-schema=OFF");
        TcpRelay link = new TcpRelay(second.port());
        Mirror mirror = Mirror.of("estate", SCRIPT).withHive()) {
      Database west = new Database(second);
      west.create(
          "estate",
          SCRIPT + "; CREATE TABLE alone (id INT PRIMARY KEY); INSERT INTO alone VALUES (1)");
      mirror
          .withWest(west, link.port())
          .append(
              "tables:\n  estate.account: {merge-into: estate.account}\n  estate.entry: {merge-into: estate.entry}");
      Shards accounts = new Shards(mirror, "account", "estate.account");
      Shards entries = new Shards(mirror, "entry", "estate.entry");
      assertThat(mirror.plan().tables())
          .extracting(Plan.Table::table)
          .containsExactlyInAnyOrder("west:estate.alone", "estate.account", "estate.entry");
      Run run = mirror.start("run");
      mirror.awaitCaughtUp(run);
      assertThat(accounts.assertEqual())
          .startsWith("_server string", "_database string", "_table string");
      assertThat(mirror.inBoth("SELECT id FROM @.alone")).containsExactly("1");
      assertTagIsWhole(mirror, east, west);

      mirror.awaitCaughtUp(run);
      long rows = entries.status().lakeRows();
      link.set(TcpRelay.State.CUT);
      west.run(PAYMENT);
      east.run(PAYMENT);
      mirror.awaitRows(run, entries.status().name(), rows + 1);
      run.close();
      run = mirror.start("run");
      east.run(PAYMENT + "; ALTER TABLE entry ADD extra INT");
      mirror.awaitRows(run, entries.status().name(), rows + 2);
      run.until(() -> mirror.status().servers().get(1).cdcToKafka().problem() != null);
      assertThat(mirror.status().servers().get(0).cdcToKafka().problem()).isNull();
      assertThat(mirror.plan().unusableServers()).singleElement().asString().contains("west");

      link.set(TcpRelay.State.OPEN);
      mirror.awaitCaughtUp(run);
      accounts.assertEqual();
      entries.assertEqual();
      assertThat(mirror.verdicts().equal()).isTrue();
    }
  }

  private static void assertTagIsWhole(Mirror mirror, Database east, Database west)
      throws IOException {
    AtomicBoolean isTagged = new AtomicBoolean();
    CompletableFuture<Void> load =
        CompletableFuture.runAsync(
            () -> {
              do {
                east.run(PAYMENT);
                west.run(PAYMENT);
              } while (!isTagged.get());
            });
    try {
      InProcess.until(() -> !west.query("SELECT 1 FROM estate.entry").isEmpty());
      assertThat(
              Tagger.tag(
                      mirror.read(),
                      new Tagger.Request("close", Duration.ofDays(1), Run.PATIENCE, false))
                  .tables())
          .hasSize(3)
          .extracting(TagReport.Table::problem)
          .containsOnlyNulls();
    } finally {
      isTagged.set(true);
      load.join();
    }
    assertThat(
            mirror
                .spark(
                    "SELECT _server, balance FROM estate.account VERSION AS OF 'close' ORDER BY 1")
                .lines())
        .hasSize(2)
        .isEqualTo(
            mirror
                .spark(
                    "SELECT _server, COUNT(*) FROM estate.entry VERSION AS OF 'close' GROUP BY 1 ORDER BY 1")
                .lines());
  }

  @Test
  @Tag("full")
  void aPartitionIsCompleteOnlyOnceEveryServerHasPassedIt() throws Exception {
    try (MySqlServer second =
            Servers.start(Flavor.MARIADB, "late_west", "--performance-schema=OFF");
        TcpRelay link = new TcpRelay(second.port());
        Mirror mirror =
            Mirror.of("late_estate", SCRIPT + "; INSERT INTO entry () VALUES ()").withHive()) {
      Database west = new Database(second);
      west.create("late_estate", SCRIPT + "; INSERT INTO entry () VALUES ()");
      mirror
          .withWest(west, link.port())
          .append(
              "tables:\n  late_estate.account: {merge-into: late_estate.account}\n  late_estate.entry: {merge-into: late_estate.entry, hive: {partition-by: {dt: day(d)}}}");
      Path marker = mirror.hiveFolder("entry").resolve("dt=2024-01-05/_SUCCESS");
      link.set(TcpRelay.State.CUT);
      assertThat(mirror.catchUp(1).err()).contains("west");
      assertThat(mirror.inBoth("SELECT _server FROM @.entry")).containsExactly("east");
      assertThat(marker).doesNotExist();
      link.set(TcpRelay.State.OPEN);
      mirror.catchUp(0);
      assertThat(mirror.inBoth("SELECT _server FROM @.entry ORDER BY 1"))
          .containsExactly("east", "west");
      assertThat(marker).exists();
    }
  }
}
