package io.lakehop.bench;

import static java.util.Objects.requireNonNull;

import io.lakehop.bench.check.BenchSchemas;
import io.lakehop.bench.check.RunFailure;
import io.lakehop.bench.check.TopicRows;
import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.load.run.Latency;
import io.lakehop.load.run.Limits;
import io.lakehop.load.shop.Report;
import io.lakehop.load.shop.ShopWorkload;
import io.lakehop.model.config.Config;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.position.Feed;
import io.lakehop.model.position.Offsets;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.iceberg.Table;

/**
 * Measures how long each update takes from MySQL to a reader of the lake.
 *
 * <p>An update writes the server's time into its row, just before it commits. The probe polls the
 * Iceberg table, and notes when it first sees each snapshot's offsets. Afterwards it reads the
 * topic to learn which update each offset holds, so every update is measured.
 */
final class LagProbe implements AutoCloseable {
  private final BenchEnvironment env;
  private final Table table;
  private final BenchSizes sizes;
  private final ControlLog control;
  private final List<Sighting> sightings = new ArrayList<>();
  private final long serverAhead;
  private long loadBegan;
  private double rate;

  /** When a snapshot's offsets were first seen, in this machine's epoch milliseconds. */
  private record Sighting(long time, List<Long> offsets) {}

  LagProbe(BenchEnvironment env, Config pipeline, Table table) {
    this.env = env;
    this.table = table;
    this.sizes = env.sizes;
    this.control = ControlLog.read(new KafkaClients(pipeline));
    // The query's travel time makes the server's clock seem ahead, so lags err on the long side.
    long asked = System.currentTimeMillis();
    this.serverAhead = env.mysql().orElseThrow().now() - asked;
  }

  /**
   * Puts the newly started pipeline under load, and waits until every update is in the table.
   * {@code besides} adds to the load until it is told to stop.
   */
  RunResult load(ShopWorkload shop, Consumer<BooleanSupplier> besides, TimedProcess process)
      throws IOException {
    awaitCaughtUp(process, () -> {});
    List<Long> from = pollOffsets();
    loadBegan = System.currentTimeMillis();
    AtomicBoolean failed = new AtomicBoolean();
    Limits limits = Limits.atRate(sizes.rate()).withDuration(sizes.warmUp().plus(sizes.duration()));
    CompletableFuture<Report> load =
        CompletableFuture.supplyAsync(
            () -> shop.change(limits, sizes.traffic(true), failed::get, progress -> {}),
            task -> new Thread(task).start());
    CompletableFuture<Void> more =
        CompletableFuture.runAsync(
            () -> besides.accept(load::isDone), task -> new Thread(task).start());
    try {
      Runnable recordProgress = () -> process.recordProgress(Offsets.between(from, pollOffsets()));
      while (!load.isDone()) {
        recordProgress.run();
        process.pause();
      }
      more.join();
      rate = load.join().changesPerSecond();
      awaitCaughtUp(process, recordProgress);
      return process.result().withRows(load.join().changes());
    } finally {
      failed.set(true);
      load.exceptionally(failure -> null).join();
    }
  }

  /** Waits until the table has every change that MySQL has now. */
  private void awaitCaughtUp(TimedProcess process, Runnable meanwhile) throws IOException {
    BinlogPosition end = env.mysql().orElseThrow().position();
    Instant began = Instant.now();
    do {
      process.pause();
      control.follow();
      meanwhile.run();
    } while (control.own().markWrittenAt().filter(began::isBefore).isEmpty()
        || !control.own().mark().orElseThrow().position().hasReached(end)
        || feed().remainingAfter(pollOffsets()) > 0);
    meanwhile.run();
  }

  private Feed feed() {
    return requireNonNull(control.table(env.names.orders()).orElseThrow().feed());
  }

  private List<Long> pollOffsets() {
    table.refresh();
    List<Long> offsets =
        StoredOffsets.read(table, feed())
            .orElseThrow(() -> new RunFailure("its table was built again"));
    if (loadBegan == 0) {
      sightings.clear();
    }
    if (sightings.isEmpty() || !sightings.get(sightings.size() - 1).offsets.equals(offsets)) {
      sightings.add(new Sighting(System.currentTimeMillis(), offsets));
    }
    return offsets;
  }

  RunResult.Lag lag() {
    Latency.Recorder counted = new Latency.Recorder();
    Map<Long, Long> worstBySecond = new ConcurrentSkipListMap<>();
    int[] seen = new int[feed().endOffsets().size()];
    new TopicRows(env.kafka, feed().topic(), sightings.get(0).offsets, feed().endOffsets())
        .forEachButDeletes(
            (partition, offset, cells) -> {
              while (Offsets.of(sightings.get(seen[partition]).offsets, partition) <= offset) {
                seen[partition]++;
              }
              long madeAt =
                  (Long) requireNonNull(cells[BenchSchemas.UPDATED_AT]) / 1000 - serverAhead;
              long lag = sightings.get(seen[partition]).time - madeAt;
              worstBySecond.merge(Math.max(0, madeAt - loadBegan) / 1000, lag, Math::max);
              if (madeAt - loadBegan >= sizes.warmUp().toMillis()) {
                counted.add(Duration.ofMillis(lag).toNanos());
              }
            });
    if (counted.latency().max() == 0) {
      throw new RunFailure("MySQL took no update after the warm-up");
    }
    return new RunResult.Lag(
        Math.round(rate),
        counted.latency(),
        worstBySecond.entrySet().stream()
            .map(
                second -> new RunResult.Point((double) second.getKey(), second.getValue() / 1000.0))
            .toList());
  }

  @Override
  public void close() {
    control.close();
  }
}
