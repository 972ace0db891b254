package io.lakehop.bench;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lakehop.bench.check.Digest;
import io.lakehop.bench.check.Failure;
import io.lakehop.bench.check.Layouts;
import io.lakehop.bench.check.SourceRows;
import io.lakehop.bench.check.TableRows;
import io.lakehop.bench.check.TopicRows;
import io.lakehop.load.EventWorkload;
import io.lakehop.load.Limits;
import io.lakehop.load.Progress;
import io.lakehop.load.Shape;
import io.lakehop.load.ShopWorkload;
import io.lakehop.model.position.BinlogPosition;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes a benchmark's data as its works come to need it, and knows what each run must end with. */
final class Data {
  private static final long SEED = 1;
  private static final Instant FIRST_CLICK = Instant.parse("2025-01-06T00:00:00Z");
  private static final Duration WEEK = Duration.ofDays(7);
  private static final Duration PROGRESS_EVERY = Duration.ofSeconds(10);

  private final BenchEnvironment ground;
  private final Sizes sizes;
  private final BooleanSupplier stop;
  private long[] filled = {};
  private Digest current = Digest.EMPTY;
  private @Nullable Digest updates;
  private Digest clicks = Digest.EMPTY;
  private @Nullable BinlogPosition beforeUpdates;
  private @Nullable Long clicksPerSecond;
  private long reportedAt = System.nanoTime();

  Data(BenchEnvironment ground, Sizes sizes, BooleanSupplier stop) {
    this.ground = ground;
    this.sizes = sizes;
    this.stop = stop;
  }

  void prepare(Work work) {
    switch (work) {
      case SNAPSHOT -> {
        tell("Filling MySQL with %,d orders.", sizes.rows());
        ground.createDatabase(shop());
        shop().fill(sizes.rows(), stop, this::report);
        filled = readMySql();
      }
      case BINLOG -> {
        tell("Making %,d updates.", sizes.rows());
        beforeUpdates = ground.mysql().orElseThrow().position();
        shop()
            .change(
                Limits.atRate(0).withChanges(sizes.rows()),
                sizes.traffic(false),
                stop,
                this::report);
        readMySql();
      }
      case CLICKS -> {
        tell("Sending %,d clicks.", sizes.clicks());
        clicksPerSecond =
            EventWorkload.CLICKS.send(
                ground.configs.kafka(),
                ground.scope.clicksTopic(),
                SEED,
                sizes.clicks(),
                FIRST_CLICK,
                WEEK,
                stop,
                this::report);
        clicks =
            SourceRows.ofClicks(
                EventWorkload.CLICKS.records(SEED, sizes.clicks(), FIRST_CLICK, WEEK), stop);
      }
      default -> {}
    }
  }

  private static void tell(String format, int count) {
    System.err.println(String.format(Locale.ROOT, format, count));
  }

  private void report(Progress progress) {
    if (System.nanoTime() - reportedAt > PROGRESS_EVERY.toNanos()
        && progress.elapsed().compareTo(PROGRESS_EVERY) > 0) {
      reportedAt = System.nanoTime();
      System.err.println(progress);
    }
  }

  ShopWorkload shop() {
    return new ShopWorkload(ground.servers.writer(), ground.scope.database(), SEED, Shape.USUAL);
  }

  /** Takes what MySQL holds now as what a mirror must hold. */
  long[] readMySql() {
    if (stop.getAsBoolean()) {
      throw new CancellationException();
    }
    long[] hashes =
        SourceRows.ofMySql(ground.servers.writer(), ground.scope.orders(), sizes.rows());
    current = Digest.of(hashes);
    return hashes;
  }

  BinlogPosition beforeUpdates() {
    return requireNonNull(beforeUpdates);
  }

  /** How many records a run must move. */
  long records(Work work) {
    return work == Work.CLICKS ? sizes.clicks() : (work == Work.HIVE ? 2L : 1L) * sizes.rows();
  }

  /**
   * Throws unless a topic's records from the given offsets on, one for each change, lead to what
   * MySQL holds. MySQL no longer has a value that was replaced, so for those the contenders must
   * agree.
   */
  void checkTopic(Work work, String topic, List<Long> from) {
    long[] rows = work == Work.SNAPSHOT ? new long[filled.length] : filled.clone();
    Digest sent = new TopicRows(ground.kafka, topic, from, ground.ends(topic)).apply(rows);
    if (sent.rows() != sizes.rows()) {
      throw new Failure(
          String.format(
              Locale.ROOT, "its topic got %,d records for %,d changes", sent.rows(), sizes.rows()));
    }
    Digest.of(rows).mustEqual(current, "its topic");
    if (work == Work.BINLOG) {
      updates = requireNonNullElse(updates, sent);
      sent.mustEqual(updates, "its list of updates");
    }
  }

  /**
   * Lists a table's files now. The check throws unless they have the source's rows, or one row for
   * each record if the table is only added to.
   */
  Runnable tableCheck(Work work, Contender contender, String table) throws IOException {
    Supplier<Digest> rows =
        work == Work.HIVE
            ? TableRows.inHive(ground.hive(), ground.hivePlace(table))
            : TableRows.inIceberg(
                ground.table(table),
                work == Work.CLICKS ? Layouts.CLICKS : Layouts.ORDERS,
                sizes.rows());
    return () ->
        rows.get()
            .mustEqual(
                work == Work.CLICKS
                    ? clicks
                    : work != Work.HIVE && contender.appliesUpdates()
                        ? current
                        : Digest.of(filled).plus(requireNonNullElse(updates, Digest.EMPTY)),
                "its table");
  }

  @Nullable Long clicksPerSecond() {
    return clicksPerSecond;
  }
}
