package io.lakehop.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.contract.wire.LakeState;
import io.lakehop.contract.wire.TableName;
import io.lakehop.contract.wire.TableState;
import io.lakehop.contract.wire.TableState.Phase;
import io.lakehop.load.Limits;
import io.lakehop.load.Report;
import io.lakehop.load.ShopWorkload;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;

/** The same command resumes after {@code kill -9}, under writes and with its state folder gone. */
class CrashTest {
  private static final int ORDERS = 50_000;
  private static final TableName TABLE = new TableName("crash", "orders");

  @Test
  void endsEqualAfterKillsInTheFirstLoadAndInStreaming() throws IOException {
    ShopWorkload shop = Servers.mysql().shop("crash");
    shop.fill(ORDERS, progress -> {});
    AtomicBoolean stop = new AtomicBoolean();
    CompletableFuture<Report> load =
        CompletableFuture.supplyAsync(
            () -> shop.change(Limits.atRate(500), stop::get, progress -> {}));
    try (Mirror mirror =
        new Mirror("crash", Servers.mysql(), "crash")
            .replace("chunk-rows: 100000", "chunk-rows: 500, rows-per-second: 10000")
            .withHive()
            .append(
                "tables: {crash.orders: {iceberg: {partition-by: [day(created_at)]}, hive: {partition-by: {dt: day(created_at)}}}}")) {
      killWhen(mirror, orders -> orders.counts().read() > 0);
      assertThat(mirror.state("orders").phase()).isEqualTo(Phase.LOADING);
      long firstPart = mirror.state("orders").counts().read();
      killWhen(mirror, orders -> orders.counts().read() > firstPart);
      killWhen(mirror, orders -> orders.phase() == Phase.LIVE && lakeRows(mirror, orders) > 0);
      long changes = mirror.state("orders").counts().changed();
      killWhen(mirror, orders -> orders.counts().changed() > changes + 4_000);

      Run last = mirror.start("run");
      mirror.awaitCaughtUp(last);
      assertThat(mirror.start("verify", "--table", "crash.customers").exits(0).out())
          .as("under writes")
          .contains("Verified");
      stop.set(true);
      assertThat(load.join().deleted()).isPositive();
      mirror.awaitCaughtUp(last);
      last.terminate().exits(0);

      List.of("customers", "products", "orders").forEach(mirror::assertEqual);
      List.of("customers", "products", "orders").forEach(mirror::assertEqualInHive);
      assertNoRowWasReadTwice(mirror);
      assertThat(mirror.spark("SELECT DISTINCT content FROM crash.orders.all_files").rows())
          .as("data files and position deletes, and no equality deletes")
          .containsExactlyInAnyOrder(List.of("0"), List.of("1"));
    } finally {
      stop.set(true);
    }
  }

  private static void killWhen(Mirror mirror, Predicate<TableState> moment) throws IOException {
    try (Run run = mirror.start("run")) {
      run.until(() -> mirror.log().table(TABLE).filter(moment).isPresent());
    }
    FileUtils.deleteDirectory(mirror.folder.resolve("state").toFile());
  }

  private static long lakeRows(Mirror mirror, TableState state) {
    return mirror.log().lakeStates(state).stream().mapToLong(LakeState::rows).max().orElse(0);
  }

  private static void assertNoRowWasReadTwice(Mirror mirror) {
    List<String> read =
        mirror.records(TABLE).stream()
            .filter(record -> record.headers().lastHeader("op").value()[0] == 'r')
            .map(record -> new String(record.key(), UTF_8))
            .toList();
    assertThat(read.size()).isGreaterThan(ORDERS / 2).isEqualTo(Set.copyOf(read).size());
  }
}
