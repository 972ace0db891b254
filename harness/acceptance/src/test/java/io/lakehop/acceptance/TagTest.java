package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.lakehop.lake.tag.TagReport;
import io.lakehop.lake.tag.Tagger;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** {@code lakehop tag} puts one name on one cut, in every Iceberg table that equals MySQL there. */
class TagTest {
  private static final List<String> TABLES =
      List.of("account", "account_history", "entry", "idle", "vacant");
  private static final Duration DAY = Duration.ofDays(1);

  private final Database mysql = Servers.mysql();
  private final AtomicInteger payments = new AtomicInteger();
  private Mirror mirror;
  private Tags tags;

  private TagReport tag(String name, Duration keep, boolean replaces) {
    try {
      return Tagger.tag(mirror.read(), new Tagger.Request(name, keep, Run.PATIENCE, replaces));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private TagReport tag(String name) {
    return tag(name, DAY, false);
  }

  private void pay() {
    mysql.run(
        "USE tagged; BEGIN; UPDATE account SET balance = balance + 1; INSERT INTO entry (amount) VALUES (1); COMMIT");
    payments.incrementAndGet();
  }

  /** Asserts that all tables have the tag, and that the account and its entries agree there. */
  private int balanceAt(String tag) {
    assertThat(tags.among(tag, TABLES)).isEqualTo(TABLES);
    List<String> both =
        List.of(
            mirror
                .spark(
                    "SELECT balance, (SELECT COUNT(*) FROM tagged.entry VERSION AS OF '%1$s') FROM tagged.account VERSION AS OF '%1$s'"
                        .formatted(tag))
                .lines()
                .get(0)
                .split("\\|"));
    assertThat(both.get(0)).isEqualTo(both.get(1));
    return Integer.parseInt(both.get(0));
  }

  /** Leaves what a run that was killed before this table would. */
  private void untag(String table, String tag) {
    tags.in(
        table,
        found -> {
          found.manageSnapshots().removeTag(tag).commit();
          return true;
        });
  }

  @Test
  void allTablesGetOneTagAtOneCut() throws IOException {
    try (Mirror pipeline =
        Mirror.of(
                "tagged",
                "CREATE TABLE account (id INT PRIMARY KEY, balance INT); CREATE TABLE entry (id INT AUTO_INCREMENT PRIMARY KEY, amount INT); "
                    + "CREATE TABLE idle LIKE account; CREATE TABLE vacant LIKE account; INSERT INTO account VALUES (1, 0); INSERT INTO idle VALUES (1, 0)")
            .append("tables: {tagged.entry: {mode: changelog}, tagged.account: {history: true}}")) {
      mirror = pipeline;
      tags = new Tags(mirror);
      assertBadRequestsAreRefused();
      assertABatchIsTaggedAtItsLastCut();
      Run run = mirror.start("run");
      mirror.awaitCaughtUp(run);
      int closing = assertATagUnderLoadHasAllThatWasCommitted();
      assertATagIsCompletedButMovedOnlyOnRequest(closing);
      assertThatThrownBy(() -> tag("batch")).hasMessageContaining("exists already");

      mysql.run("CREATE TABLE tagged.keyless (v INT)");
      mirror.awaitCaughtUp(run);
      assertThat(mirror.start("tag", "brief", "--keep", "6s").exits(1).out())
          .contains("Tagged 5 tables as brief", "tagged.keyless has no tag. It was blocked");
      run.until(() -> tags.among("brief", TABLES).isEmpty());
      assertThat(tags.among("close", TABLES)).isEqualTo(TABLES);
    }
  }

  private void assertBadRequestsAreRefused() {
    for (String name : List.of("main", "lakehop-next", "before-rebuild-3", "20270105", "a b", "")) {
      assertThatThrownBy(() -> tag(name)).hasMessageContaining("can't name a tag");
    }
    mirror.inLake("tags: day");
    assertThatThrownBy(() -> tag("2027-01-05")).hasMessageContaining("lake.tags gives");
    mirror.replace("  tags: day\n", "");
    assertThatThrownBy(() -> tag("long", DAY.multipliedBy(16), false))
        .hasMessageContaining("erase-deleted-within");
    assertThatThrownBy(() -> tag("early")).hasMessageContaining("start it with `lakehop run`");
  }

  private void assertABatchIsTaggedAtItsLastCut() {
    mirror.sync();
    pay();
    InProcess.catchUp(mirror);
    pay();
    TagReport early = tag("batch");
    assertThat(early.ok()).isFalse();
    assertThat(early.text())
        .contains("tagged.account has no tag", "kafka-to-lake is not running", "at its last cut");
    assertThat(tags.among("batch", TABLES)).containsExactly("idle", "vacant");

    InProcess.apply(mirror);
    assertThat(tag("batch").ok()).isTrue();
    assertThat(balanceAt("batch")).isOne();
    assertThat(tags.rows("vacant", "batch")).isEmpty();
  }

  private int assertATagUnderLoadHasAllThatWasCommitted() throws IOException {
    AtomicBoolean done = new AtomicBoolean();
    CompletableFuture<?> load =
        CompletableFuture.runAsync(
            () ->
                InProcess.until(
                    () -> {
                      pay();
                      Thread.sleep(10);
                      return done.get();
                    }),
            work -> new Thread(work).start());
    JsonNode report;
    int before;
    try {
      Run command = mirror.start("tag", "close", "--keep", "2d", "--json");
      before = payments.get();
      CompletableFuture<TagReport> rival =
          CompletableFuture.supplyAsync(() -> tag("rival"), work -> new Thread(work).start());
      assertThat(tag("other").ok()).isTrue();
      assertThat(rival.join().ok()).isTrue();
      report = command.exits(0).json();
    } finally {
      done.set(true);
      load.join();
    }
    assertThat(List.of("rival", "other")).allMatch(tag -> balanceAt(tag) >= before);
    assertThat(TABLES)
        .map(table -> tags.summary(table, "close", "lakehop.source-position"))
        .containsOnly(report.get("source_position").asText());
    assertThat(tags.expiry("idle", "close"))
        .isEqualTo(Instant.parse(report.get("source_time").asText()).plus(DAY.multipliedBy(2)));
    return balanceAt("close");
  }

  private void assertATagIsCompletedButMovedOnlyOnRequest(int closing) {
    pay();
    assertThatThrownBy(() -> tag("close")).hasMessageContaining("exists already on 5 tables");
    untag("entry", "close");
    assertThat(tag("close").text()).contains("Tagged 5 tables", "An earlier run had begun");
    assertThat(balanceAt("close")).isEqualTo(closing);

    pay();
    assertThat(tag("close", DAY, true).ok()).isTrue();
    assertThat(balanceAt("close")).isEqualTo(payments.get());
  }
}
