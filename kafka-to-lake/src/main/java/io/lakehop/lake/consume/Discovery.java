package io.lakehop.lake.consume;

import io.lakehop.contract.config.Config;
import io.lakehop.contract.config.StreamConfig;
import io.lakehop.contract.config.TableOptions;
import io.lakehop.contract.error.ProblemCode;
import io.lakehop.contract.error.TableProblem;
import io.lakehop.contract.kafka.ControlLog;
import io.lakehop.contract.kafka.KafkaClients;
import io.lakehop.contract.kafka.Pulse;
import io.lakehop.contract.kafka.TopicRange;
import io.lakehop.contract.kafka.Topics;
import io.lakehop.contract.wire.Feed;
import io.lakehop.contract.wire.LakeState;
import io.lakehop.contract.wire.Store;
import io.lakehop.contract.wire.TableName;
import io.lakehop.contract.wire.TableState;
import io.lakehop.lake.catalog.Lake;
import io.lakehop.lake.isolate.Call;
import io.lakehop.lake.isolate.CallPool;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.flink.util.IOUtils;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;

/**
 * Follows the control topic and the streams' topics, and has an {@link Uptake} for each table in
 * each of its stores. It never waits for one table's catalog or storage.
 */
final class Discovery implements AutoCloseable {
  private static final long STREAM_LOOKS_MILLIS = 2_000;

  private final Config config;
  private final KafkaClients clients;
  private final ControlLog log;
  private final Admin admin;
  private final Reporter reporter;
  private final Lake lake;
  private final Vitals vitals;
  private final CallPool pool;
  private final Uptake.Context context;
  private final Map<Target.Id, Uptake> uptakes = new LinkedHashMap<>();
  private final Map<TableName, List<Store>> stores = new HashMap<>();
  private final Set<TableName> unservedStreams = new HashSet<>();
  private final Set<TableName> abandoned = new HashSet<>();
  private final List<Uptake.Start> starts = new ArrayList<>();
  private @Nullable Pulse pulse;
  private long streamsSeenAt;
  private long lastAttempt;

  Discovery(Config config, Vitals vitals, boolean bounded) {
    this.config = config;
    this.vitals = vitals;
    this.lake = new Lake(config);
    this.clients = new KafkaClients(config);
    this.log = new ControlLog(clients);
    this.admin = clients.admin();
    this.reporter = new Reporter(clients);
    this.pool = new CallPool("prepare", 1, Call.GRACE);
    this.context =
        new Uptake.Context(
            log,
            reporter,
            pool,
            new Preparation(config, lake, clients, admin),
            starts::add,
            this::nextAttempt,
            bounded);
  }

  /**
   * A JobManager closes a job's class loader without waiting for {@link #close}, which would then
   * miss classes and leave its sockets open. So they are loaded beforehand, by closing a spare.
   */
  static void rehearseClose(Config config) {
    try (Discovery spare = new Discovery(config, new Vitals(0, Duration.ZERO, true), true)) {
      spare.log.refresh();
      config.requireLake().stores().forEach(spare.lake::check);
    }
  }

  /** By the clock, so that what an earlier job reported is of none of ours. */
  private long nextAttempt() {
    lastAttempt = Math.max(lastAttempt + 1, System.currentTimeMillis() * 1000);
    return lastAttempt;
  }

  /** Makes every table new again. */
  synchronized void forget() {
    uptakes.values().forEach(Uptake::stop);
    uptakes.clear();
    starts.clear();
    streamsSeenAt = 0;
  }

  synchronized void tellVitals() {
    if (pulse != null) {
      log.refresh();
      vitals.news(log).ifPresent(reporter::report);
      reporter.flush();
    }
  }

  /** What the readers have yet to be given. */
  synchronized List<Uptake.Start> next() throws InterruptedException {
    if (pulse == null && !config.streams().isEmpty()) {
      try (Topics topics = new Topics(config)) {
        topics.ensureControl();
      }
      log.awaitTopic();
    }
    log.refresh();
    if (pulse == null && (log.mark().isPresent() || !config.streams().isEmpty())) {
      pulse = new Pulse(clients, vitals::beat);
    }
    if (pulse != null) {
      vitals.news(log).ifPresent(reporter::report);
    }
    for (TableState state : log.tables()) {
      Feed feed = state.feed();
      if (feed != null && config.stream(state.table()).isEmpty()) {
        look(state, feed);
      }
    }
    long now = System.currentTimeMillis();
    if (now - streamsSeenAt >= STREAM_LOOKS_MILLIS) {
      streamsSeenAt = now;
      config.streams().forEach(stream -> look(stream, now));
    }
    for (Uptake uptake : uptakes.values()) {
      uptake.follow();
    }
    reporter.flush();
    List<Uptake.Start> news = List.copyOf(starts);
    starts.clear();
    return news;
  }

  synchronized boolean isSettled() {
    return uptakes.values().stream().allMatch(Uptake::isSettled);
  }

  private void look(TableState state, Feed feed) {
    TableName table = state.table();
    if (state.isAbandoned()) {
      leave(table);
      if (abandoned.add(table)
          && config.storesFor(config.optionsFor(table)).contains(Store.ICEBERG)) {
        Origin origin = Origin.of(log, table, feed);
        pool.clearUp(() -> context.preparation().abandon(origin));
      }
    } else if (feed.draft() || isOver(state, feed)) {
      leave(table);
    } else {
      abandoned.remove(table);
      want(
          table,
          () -> config.optionsFor(table),
          feed.generation() + " " + feed.schemaVersion(),
          () -> new Preparation.Source(Origin.of(log, table, feed), Sample.of(log, state), null));
    }
  }

  /** A retired table that has all its rows is the user's to keep or to drop. */
  private boolean isOver(TableState state, Feed feed) {
    if (state.phase() != TableState.Phase.RETIRED) {
      return false;
    }
    List<LakeState> reports = log.lakeStates(state);
    return !reports.isEmpty() && reports.stream().allMatch(report -> report.shows(feed));
  }

  private void look(StreamConfig stream, long now) {
    TableName table = stream.table();
    try {
      TopicRange range =
          TopicRange.ifServed(clients, admin, stream.topic())
              .orElseThrow(() -> new TableProblem(ProblemCode.LOST_TOPIC, stream.missingTopic()));
      want(
          table,
          stream::options,
          range.id() + " " + range.ends().size(),
          () ->
              new Preparation.Source(
                  Origin.Events.of(stream, range),
                  Sample.of(range, now),
                  log.streamStart(table).orElse(null)));
    } catch (TableProblem unserved) {
      leave(table);
      boolean isFirst = unservedStreams.add(table);
      for (Store store : config.storesFor(stream.options())) {
        LakeState last = log.lakeState(table, store).orElse(null);
        LakeState blocked =
            last == null || unserved.problem().code() == ProblemCode.LOST_TOPIC
                ? LakeState.blocked(table, store, "", List.of(), unserved.problem())
                : last.told(0, unserved.problem(), null);
        if (isFirst || !blocked.equals(last)) {
          reporter.report(blocked);
        }
      }
    }
  }

  private void want(
      TableName table,
      Supplier<TableOptions> options,
      String version,
      Supplier<Preparation.Source> source) {
    for (Store store : stores.computeIfAbsent(table, none -> storesOf(table, options.get()))) {
      uptakes
          .computeIfAbsent(new Target.Id(table, store), id -> new Uptake(id, context))
          .want(version, source);
    }
  }

  /** It also tells {@code status} of those that the table has left. */
  private List<Store> storesOf(TableName table, TableOptions options) {
    List<Store> wanted = config.storesFor(options);
    log.lakeStates(table).stream()
        .filter(report -> !wanted.contains(report.store()))
        .forEach(report -> reporter.report(LakeState.withdrawn(table, report.store())));
    return wanted;
  }

  private void leave(TableName table) {
    for (Store store : Store.values()) {
      Optional.ofNullable(uptakes.remove(new Target.Id(table, store))).ifPresent(Uptake::stop);
    }
  }

  @Override
  public synchronized void close() {
    pool.stop();
    IOUtils.closeAllQuietly(pulse, lake, log, reporter, () -> admin.close(Duration.ZERO));
  }
}
