package io.lakehop.bench;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lakehop.bench.check.BenchSchemas;
import io.lakehop.bench.check.Digest;
import io.lakehop.bench.check.RunFailure;
import io.lakehop.bench.check.SourceRows;
import io.lakehop.bench.check.TableRows;
import io.lakehop.bench.check.TopicRows;
import io.lakehop.cdc.unlogged.IndexFolder;
import io.lakehop.load.events.EventWorkload;
import io.lakehop.load.run.Limits;
import io.lakehop.load.run.Progress;
import io.lakehop.load.shop.ShopShape;
import io.lakehop.load.shop.ShopWorkload;
import io.lakehop.model.config.Config;
import io.lakehop.model.position.BinlogPosition;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;

/** Generates the source data as each scenario needs it, and checks each run's output against it. */
final class SourceData {
  private static final long SEED = 1;
  private static final Instant FIRST_CLICK = Instant.parse("2025-01-06T00:00:00Z");
  private static final Duration WEEK = Duration.ofDays(7);
  private static final Duration PROGRESS_EVERY = Duration.ofSeconds(10);

  final ParentDeletes parentDeletes;
  final ShardedShop shards;
  private final BenchEnvironment env;
  private final BenchSizes sizes;
  private final BooleanSupplier stop;
  private long[] filled = {};
  private Digest current = Digest.EMPTY;
  private @Nullable Digest updates;
  private Digest clicks = Digest.EMPTY;
  private @Nullable BinlogPosition beforeUpdates;
  private @Nullable Long clicksPerSecond;
  private @Nullable Long indexBytesPerRow;
  private long reportedAt = System.nanoTime();

  SourceData(BenchEnvironment env) {
    this.env = env;
    this.sizes = env.sizes;
    this.stop = env.stop;
    this.parentDeletes = new ParentDeletes(env);
    this.shards = new ShardedShop(env);
  }

  void prepare(Scenario scenario) {
    switch (scenario) {
      case SNAPSHOT -> {
        tell("Filling MySQL with %,d orders.", sizes.rows());
        env.createDatabase(0, env.names.database(), shop());
        shop().fill(sizes.rows(), stop, this::report);
        filled = readMySql();
      }
      case BINLOG -> {
        tell("Making %,d updates.", sizes.rows());
        beforeUpdates = env.mysql().orElseThrow().position();
        Limits unpaced = Limits.atRate(0).withChanges(sizes.rows());
        shop().change(unpaced, sizes.traffic(false), stop, this::report);
        readMySql();
      }
      case CLICKS -> {
        tell("Sending %,d clicks.", sizes.clicks());
        clicksPerSecond =
            EventWorkload.CLICKS.send(
                env.configs.kafka(),
                env.names.clicksTopic(),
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
      case DEBEZIUM -> {
        tell("Writing %,d changes as Debezium's JSON.", 2 * sizes.rows());
        DebeziumTopic.write(env, env.names.topic(Contender.LAKEHOP, Scenario.BINLOG, 1));
      }
      case CHILD -> {
        tell("Giving the %,d orders a foreign key.", sizes.rows());
        parentDeletes.addForeignKey();
      }
      case SHARDS -> {
        tell("Filling %,d shards.", sizes.shards());
        shards.fill(this::report);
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
    return new ShopWorkload(
        env.servers.requireWriter(), env.names.database(), SEED, ShopShape.USUAL);
  }

  /** Takes MySQL's current rows as what a mirror must hold, and returns their hashes by id. */
  long[] readMySql() {
    if (stop.getAsBoolean()) {
      throw new CancellationException();
    }
    long[] hashes =
        SourceRows.ofMySql(env.servers.requireWriter(), env.names.orders(), sizes.rows());
    current = Digest.of(hashes);
    return hashes;
  }

  BinlogPosition beforeUpdates() {
    return requireNonNull(beforeUpdates);
  }

  /** How many records a run must move. */
  long records(Scenario scenario) {
    return scenario == Scenario.CLICKS
        ? sizes.clicks()
        : (scenario == Scenario.HIVE || scenario == Scenario.DEBEZIUM ? 2L : 1L) * sizes.rows();
  }

  /**
   * Throws unless the topic has one record for each change, from the given offsets on, and applying
   * them gives MySQL's rows. MySQL no longer has overwritten values, so for those the contenders'
   * topics must agree with each other.
   */
  void checkTopic(Scenario scenario, String topic, List<Long> from) {
    long[] rows = scenario == Scenario.BINLOG ? filled.clone() : new long[filled.length];
    Digest sent = new TopicRows(env.kafka, topic, from, env.ends(topic)).apply(rows);
    if (sent.rows() != sizes.rows()) {
      throw new RunFailure(
          String.format(
              Locale.ROOT, "its topic got %,d records for %,d changes", sent.rows(), sizes.rows()));
    }
    Digest.of(rows).mustEqual(current, "its topic");
    if (scenario == Scenario.BINLOG) {
      updates = requireNonNullElse(updates, sent);
      sent.mustEqual(updates, "its list of updates");
    }
  }

  /**
   * Lists a table's files now, and returns a check to run later. The check throws unless the files
   * hold the source's rows, or one row for each record if the contender only appends.
   */
  Runnable tableCheck(Scenario scenario, Contender contender, String table) throws IOException {
    Supplier<Digest> rows =
        scenario == Scenario.HIVE
            ? TableRows.inHive(env.hive(), env.hivePlace(table))
            : TableRows.inIceberg(
                env.table(table),
                scenario == Scenario.CLICKS ? BenchSchemas.CLICKS : BenchSchemas.ORDERS,
                sizes.rows());
    return () -> rows.get().mustEqual(expectedRows(scenario, contender), "its table");
  }

  private Digest expectedRows(Scenario scenario, Contender contender) {
    if (scenario == Scenario.CLICKS) {
      return clicks;
    }
    if (scenario == Scenario.MERGE) {
      return shards.rows();
    }
    return scenario != Scenario.HIVE && contender.appliesUpdates()
        ? current
        : Digest.of(filled).plus(requireNonNullElse(updates, Digest.EMPTY));
  }

  /** Notes the size of the row index that a run has left. Throws if it has left none. */
  void measureIndex(Config pipeline) {
    long bytes =
        FileUtils.sizeOfDirectory(
            IndexFolder.usual(Path.of(pipeline.stateDir()), pipeline.name()).toFile());
    indexBytesPerRow = bytes / sizes.rows();
  }

  @Nullable Long indexBytesPerRow() {
    return indexBytesPerRow;
  }

  @Nullable Long clicksPerSecond() {
    return clicksPerSecond;
  }
}
