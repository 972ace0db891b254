package io.lakehop.lake.consume;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.isolation.Call;
import io.lakehop.iceberg.isolation.CallPool;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.control.ControlWriter;
import io.lakehop.kafka.control.HeartbeatSender;
import io.lakehop.kafka.topic.TopicRange;
import io.lakehop.kafka.topic.Topics;
import io.lakehop.lake.consume.TablePreparation.Source;
import io.lakehop.lake.table.Lakes;
import io.lakehop.lake.table.SourceTopic;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.Store;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.config.TableOptions;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.Feed;
import io.lakehop.model.process.Quietly;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.Heartbeat;
import io.lakehop.model.state.LakeState;
import io.lakehop.model.state.TableState;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;

/**
 * Follows the control topic and the streams' topics, and has an {@link TableSupervisor} for each
 * table in each of its stores. It never waits for one table's catalog or storage.
 */
final class TableDiscovery implements AutoCloseable {
  private static final long STREAM_LOOKS_MILLIS = 2_000;

  private final Config config;
  private final KafkaClients clients;
  private final ControlLog log;
  private final Admin admin;
  private final ControlWriter reporter;
  private final Lake lake;
  private final JobHealth vitals;
  private final CallPool pool;
  private final TablePreparation preparation;
  private final TableSupervisor.Context context;
  private final Map<TargetTable.Id, TableSupervisor> uptakes = new LinkedHashMap<>();
  private final Map<TableName, List<Store>> stores = new HashMap<>();
  private final Set<TableName> unservedStreams = new HashSet<>();
  private final Set<TableName> abandoned = new HashSet<>();
  private final List<TableSupervisor.Start> starts = new ArrayList<>();
  private @Nullable HeartbeatSender pulse;
  private long streamsSeenAt;
  private long lastAttempt;

  TableDiscovery(Config config, JobHealth vitals, boolean bounded) {
    this.config = config;
    this.vitals = vitals;
    this.lake = Lakes.open(config);
    this.clients = new KafkaClients(config);
    this.log = new ControlLog(clients);
    this.admin = clients.admin();
    this.reporter = new ControlWriter(clients);
    this.pool = new CallPool("prepare", 1, Call.GRACE);
    this.preparation = new TablePreparation(config, lake, clients, admin);
    this.context =
        new TableSupervisor.Context(
            log::lakeState,
            reporter::report,
            pool,
            preparation::prepare,
            starts::add,
            this::nextAttempt,
            bounded,
            InstantSource.system());
  }

  /**
   * A JobManager closes a job's class loader without waiting for {@link #close}, which would then
   * miss classes and leave its sockets open. So they are loaded beforehand, by closing a spare.
   */
  static void rehearseClose(Config config) {
    JobHealth unused = new JobHealth(0, Duration.ZERO, true, InstantSource.system());
    try (TableDiscovery spare = new TableDiscovery(config, unused, true)) {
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
    uptakes.values().forEach(TableSupervisor::stop);
    uptakes.clear();
    starts.clear();
    streamsSeenAt = 0;
  }

  synchronized void tellVitals() {
    if (pulse != null) {
      vitals.news(log.refresh().job(Heartbeat.Hop.KAFKA_TO_LAKE)).ifPresent(reporter::report);
      reporter.flush();
    }
  }

  /** What the readers have yet to be given. */
  synchronized List<TableSupervisor.Start> next() throws InterruptedException {
    if (pulse == null && !config.streams().isEmpty()) {
      try (Topics topics = new Topics(config)) {
        topics.ensureControl();
      }
      log.awaitTopic();
    }
    log.refresh();
    if (pulse == null && (log.mark().isPresent() || !config.streams().isEmpty())) {
      pulse = new HeartbeatSender(clients, vitals::beat);
    }
    if (pulse != null) {
      vitals.news(log.job(Heartbeat.Hop.KAFKA_TO_LAKE)).ifPresent(reporter::report);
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
    for (TableSupervisor uptake : uptakes.values()) {
      uptake.follow();
    }
    reporter.flush();
    List<TableSupervisor.Start> news = List.copyOf(starts);
    starts.clear();
    return news;
  }

  synchronized boolean isSettled() {
    return uptakes.values().stream().allMatch(TableSupervisor::isSettled);
  }

  private void look(TableState state, Feed feed) {
    TableName table = state.table();
    if (state.isAbandoned()) {
      leave(table);
      if (abandoned.add(table)
          && config.storesFor(config.optionsFor(table)).contains(Store.ICEBERG)) {
        SourceTopic origin = SourceTopic.of(log, table, feed);
        pool.clearUp(() -> preparation.abandon(origin));
      }
    } else if (feed.draft() || isOver(state, feed)) {
      leave(table);
    } else {
      abandoned.remove(table);
      want(
          table,
          () -> config.optionsFor(table),
          feed.generation() + " " + feed.schemaVersion(),
          () -> new Source(SourceTopic.of(log, table, feed), log.sample(state), null));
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
              new Source(
                  SourceTopic.Events.of(stream, range),
                  range.sample(now),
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
      TableName table, Supplier<TableOptions> options, String version, Supplier<Source> source) {
    for (Store store : stores.computeIfAbsent(table, none -> storesOf(table, options.get()))) {
      uptakes
          .computeIfAbsent(new TargetTable.Id(table, store), id -> new TableSupervisor(id, context))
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
      Optional.ofNullable(uptakes.remove(new TargetTable.Id(table, store)))
          .ifPresent(TableSupervisor::stop);
    }
  }

  @Override
  public synchronized void close() {
    pool.stop();
    Quietly.close(pulse, lake, log, reporter, () -> admin.close(Duration.ZERO));
  }
}
