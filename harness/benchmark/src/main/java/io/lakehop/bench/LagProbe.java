package io.lakehop.bench;

import static java.util.Objects.requireNonNull;

import io.lakehop.bench.check.Failure;
import io.lakehop.bench.check.Layouts;
import io.lakehop.bench.check.TopicRows;
import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.load.Latency;
import io.lakehop.load.Limits;
import io.lakehop.load.Report;
import io.lakehop.load.ShopWorkload;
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
import org.apache.iceberg.Table;

/**
 * Measures how long each update takes from MySQL to a reader of the lake.
 *
 * <p>An update writes the server's time into its row, a moment before it commits. A reader polls
 * the table, and notes when it first sees each snapshot's offsets. Afterwards the topic tells which
 * update each offset holds, so every one of them counts.
 */
final class LagProbe implements AutoCloseable {
  private final BenchEnvironment ground;
  private final Table table;
  private final Sizes sizes;
  private final ControlLog control;
  private final List<Sighting> sightings = new ArrayList<>();
  private final long serverAhead;
  private long loadBegan;
  private double rate;

  /** Times are this machine's, in epoch milliseconds. */
  private record Sighting(long time, List<Long> offsets) {}

  LagProbe(BenchEnvironment ground, Table table, Sizes sizes) {
    this.ground = ground;
    this.table = table;
    this.sizes = sizes;
    this.control = ControlLog.read(new KafkaClients(ground.configs.of(Work.LAG, 1)));
    // The question's way there makes the server seem ahead, and so each lag a little longer than it
    // is.
    long asked = System.currentTimeMillis();
    this.serverAhead = ground.mysql().orElseThrow().now() - asked;
  }

  /** Loads the pipeline, which has just been started, and waits until all has come through. */
  Run load(ShopWorkload shop, Stopwatch watch) throws IOException {
    awaitAll(watch, () -> {});
    List<Long> from = look();
    loadBegan = System.currentTimeMillis();
    AtomicBoolean failed = new AtomicBoolean();
    CompletableFuture<Report> load =
        CompletableFuture.supplyAsync(
            () ->
                shop.change(
                    Limits.atRate(sizes.rate()).withDuration(sizes.warmUp().plus(sizes.duration())),
                    sizes.traffic(true),
                    failed::get,
                    progress -> {}),
            task -> new Thread(task).start());
    try {
      Runnable note = () -> watch.note(Offsets.between(from, look()));
      while (!load.isDone()) {
        note.run();
        watch.pause();
      }
      rate = load.join().changesPerSecond();
      awaitAll(watch, note);
      return watch.run().withRows(load.join().changes());
    } finally {
      failed.set(true);
      load.exceptionally(failure -> null).join();
    }
  }

  /** Until the table has all that MySQL has now. */
  private void awaitAll(Stopwatch watch, Runnable meanwhile) throws IOException {
    BinlogPosition end = ground.mysql().orElseThrow().position();
    Instant began = Instant.now();
    do {
      watch.pause();
      control.follow();
      meanwhile.run();
    } while (control.markWrittenAt().filter(began::isBefore).isEmpty()
        || !control.mark().orElseThrow().position().hasReached(end)
        || feed().remainingAfter(look()) > 0);
    meanwhile.run();
  }

  private Feed feed() {
    return requireNonNull(control.table(ground.scope.orders()).orElseThrow().feed());
  }

  private List<Long> look() {
    table.refresh();
    List<Long> offsets =
        StoredOffsets.read(table, feed())
            .orElseThrow(() -> new Failure("its table was built again"));
    if (loadBegan == 0) {
      sightings.clear();
    }
    if (sightings.isEmpty() || !sightings.get(sightings.size() - 1).offsets.equals(offsets)) {
      sightings.add(new Sighting(System.currentTimeMillis(), offsets));
    }
    return offsets;
  }

  Run.Lag lag() {
    Latency.Recorder counted = new Latency.Recorder();
    Map<Long, Long> worstBySecond = new ConcurrentSkipListMap<>();
    int[] seen = new int[feed().endOffsets().size()];
    new TopicRows(ground.kafka, feed().topic(), sightings.get(0).offsets, feed().endOffsets())
        .forEach(
            (partition, offset, cells) -> {
              while (Offsets.of(sightings.get(seen[partition]).offsets, partition) <= offset) {
                seen[partition]++;
              }
              long madeAt = (Long) requireNonNull(cells[Layouts.UPDATED_AT]) / 1000 - serverAhead;
              long lag = sightings.get(seen[partition]).time - madeAt;
              worstBySecond.merge(Math.max(0, madeAt - loadBegan) / 1000, lag, Math::max);
              if (madeAt - loadBegan >= sizes.warmUp().toMillis()) {
                counted.add(Duration.ofMillis(lag).toNanos());
              }
            });
    if (counted.latency().max() == 0) {
      throw new Failure("MySQL took no update after the warm-up");
    }
    return new Run.Lag(
        Math.round(rate),
        counted.latency(),
        worstBySecond.entrySet().stream()
            .map(second -> new Run.Point((double) second.getKey(), second.getValue() / 1000.0))
            .toList());
  }

  @Override
  public void close() {
    control.close();
  }
}
