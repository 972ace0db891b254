package io.lakehop.lake.consume;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.isolation.Call;
import io.lakehop.iceberg.isolation.CallPool;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.control.ControlWriter;
import io.lakehop.kafka.control.HeartbeatSender;
import io.lakehop.kafka.topic.StreamRanges;
import io.lakehop.kafka.topic.TopicRange;
import io.lakehop.kafka.topic.Topics;
import io.lakehop.lake.consume.TablePreparation.Discovered;
import io.lakehop.lake.survey.StreamSurvey;
import io.lakehop.lake.table.Lakes;
import io.lakehop.lake.table.MergedTopics;
import io.lakehop.lake.table.SourceTopic;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.Store;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.config.TableOptions;
import io.lakehop.model.config.Target;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.Feed;
import io.lakehop.model.process.Quietly;
import io.lakehop.model.schema.Comments;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.Heartbeat;
import io.lakehop.model.state.LakeState;
import io.lakehop.model.state.StreamStart;
import io.lakehop.model.state.TableState;
import io.lakehop.model.state.TableTraits;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;

/**
 * Finds the tables to write, in the control topic and the config's streams, and keeps a {@link
 * TableSupervisor} for each table and store. It never waits for one table's catalog or storage.
 */
final class TableDiscovery implements AutoCloseable {
  private static final long STREAM_POLL_MILLIS = 2_000;
  private static final Duration SURVEY_SLICE = Duration.ofMillis(250);

  private final Config config;
  private final KafkaClients clients;
  private final ControlLog log;
  private final Admin admin;
  private final ControlWriter reporter;
  private final Lake lake;
  private final JobHealth health;
  private final CallPool pool;
  private final TablePreparation preparation;
  private final TableSupervisor.Context context;
  private final PipelineCuts cuts;
  private final boolean bounded;
  private final Map<TargetTable.Id, TableSupervisor> supervisors = new LinkedHashMap<>();
  private final Map<TableName, Wanted> wanted = new HashMap<>();
  private final Set<TableName> unservedStreams = new HashSet<>();
  private final Set<TableName> abandoned = new HashSet<>();
  private final List<TableSupervisor.Start> starts = new ArrayList<>();
  private @Nullable HeartbeatSender heartbeats;
  private final Map<TableName, Comments> comments = new HashMap<>();
  private long streamsDueAt;
  private boolean isSurveyed;
  private @Nullable StreamRanges surveyedTo;
  private Set<TableName> streams = Set.of();
  private final StreamSurvey survey;
  private final Queue<ReadToEnd> ends = new ConcurrentLinkedQueue<>();
  private long lastAttempt;

  /** The lake tables of a table in a mode. */
  private record Wanted(Mode mode, List<Target> targets) {}

  /** What the readers have yet to be given. */
  record News(List<TableSupervisor.Start> starts, List<Steps.Entry> steps) {}

  TableDiscovery(Config config, JobHealth health, boolean bounded) {
    this.bounded = bounded;
    this.config = config;
    this.health = health;
    this.lake = Lakes.open(config);
    this.clients = new KafkaClients(config);
    this.log = new ControlLog(clients);
    log.onReport(this::heard);
    this.admin = clients.admin();
    this.reporter = new ControlWriter(clients);
    this.survey = new StreamSurvey(config, clients, admin, log, reporter::report);
    this.pool = new CallPool("prepare", 1, Call.GRACE);
    this.preparation = new TablePreparation(config, lake, clients, admin);
    Runnable flush =
        () -> {
          reporter.flush();
          log.refresh();
        };
    this.cuts =
        new PipelineCuts(
            new MergedRoute.Context(config, clients, log, reporter::report, flush), admin, bounded);
    this.context =
        new TableSupervisor.Context(
            id -> log.lakeState(id.table(), id.target()),
            reporter::report,
            pool,
            preparation::prepare,
            starts::add,
            this::nextAttempt,
            bounded,
            InstantSource.system());
  }

  /**
   * Closes a spare instance, to load the classes that {@link #close} needs. A JobManager closes a
   * job's class loader without waiting for that method, which would then leave sockets open.
   */
  static void preloadClassesForClose(Config config) {
    JobHealth unused = new JobHealth(0, Duration.ZERO, true, InstantSource.system());
    try (TableDiscovery spare = new TableDiscovery(config, unused, true)) {
      spare.log.refresh();
      config.requireLake().stores().forEach(spare.lake::check);
    }
  }

  private void heard(LakeState report) {
    TableSupervisor supervisor =
        supervisors.get(new TargetTable.Id(report.table(), report.target()));
    if (supervisor != null) {
      supervisor.heard(report);
    }
  }

  /** Any thread may call this. */
  void heard(ReadToEnd end) {
    ends.add(end);
  }

  /** Attempt ids come from the clock, so that an earlier job's reports match none of this job's. */
  private long nextAttempt() {
    lastAttempt = Math.max(lastAttempt + 1, System.currentTimeMillis() * 1000);
    return lastAttempt;
  }

  /** Drops all supervisors, so that each table starts again from its stored offsets. */
  synchronized void forget() {
    supervisors.values().forEach(TableSupervisor::stop);
    supervisors.clear();
    starts.clear();
    streamsDueAt = 0;
    isSurveyed = false;
    cuts.forget();
  }

  synchronized void reportHealth() {
    if (heartbeats != null) {
      health
          .nextReport(log.refresh().own().job(Heartbeat.Hop.KAFKA_TO_LAKE))
          .ifPresent(reporter::report);
      reporter.flush();
    }
  }

  /**
   * Runs one round of discovery. {@code commitsAreDue} has every table that changed commit at the
   * latest cut.
   */
  synchronized News next(boolean commitsAreDue) throws InterruptedException {
    if (heartbeats == null && !config.streams().isEmpty()) {
      try (Topics topics = new Topics(config)) {
        topics.ensureControl();
      }
      log.awaitTopic();
    }
    log.refresh();
    if (heartbeats == null && (log.hasHopOneRun() || !config.streams().isEmpty())) {
      heartbeats = new HeartbeatSender(clients, health::heartbeat);
    }
    if (heartbeats != null) {
      health.nextReport(log.own().job(Heartbeat.Hop.KAFKA_TO_LAKE)).ifPresent(reporter::report);
    }
    List<PipelineCuts.Latest> servers = discoverMySqlTables();
    for (ReadToEnd end = ends.poll(); end != null; end = ends.poll()) {
      TableSupervisor supervisor = supervisors.get(end.table());
      if (supervisor != null) {
        supervisor.heard(end);
      }
    }
    if (System.currentTimeMillis() >= streamsDueAt
        || supervisors.values().stream().anyMatch(TableSupervisor::isOutgrown)) {
      discoverStreams();
    }
    List<Steps.Entry> steps = new ArrayList<>();
    for (TableSupervisor supervisor : supervisors.values()) {
      supervisor.poll();
      steps.addAll(supervisor.advance(commitsAreDue || bounded));
    }
    boolean commits = steps.stream().anyMatch(entry -> entry.step().commits());
    if (config.requireLake().iceberg() != null && (commits || commitsAreDue)) {
      servers.forEach(server -> cuts.reportProgress(server, supervisors, commits));
    }
    reporter.flush();
    News news = new News(List.copyOf(starts), steps);
    starts.clear();
    return news;
  }

  private List<PipelineCuts.Latest> discoverMySqlTables() {
    cuts.servers(this::stop);
    for (MergedRoute.Latest merged : cuts.merged(this::stop)) {
      TableName table = merged.merge().head().table();
      Feed feed = merged.feed();
      restartIfChanged(table, merged.comments());
      supervise(
          table,
          feed.mode(),
          () -> config.optionsFor(table),
          feed.generation() + " " + requireNonNull(feed.inputs()).revision(),
          () ->
              new Discovered(
                  MergedTopics.of(log, merged.merge(), feed),
                  log.merges().sample(config, table).orElseThrow(),
                  null,
                  merged.routes(),
                  merged.comments()));
    }
    // Taking up a shard has read the log further.
    List<PipelineCuts.Latest> servers = cuts.servers(this::stop);
    for (PipelineCuts.Latest server : servers) {
      for (TableState state : new TreeMap<>(server.cut().tables()).values()) {
        Feed feed = state.feed();
        if (feed != null
            && config.stream(state.table()).isEmpty()
            && log.table(state.table()).isPresent()) {
          discover(state, feed, server);
        }
      }
    }
    List.copyOf(comments.keySet()).stream()
        .filter(table -> !table.isMerged() && log.table(table).isEmpty())
        .forEach(
            removed -> {
              withdrawAllBut(removed, List.of());
              comments.remove(removed);
            });
    return servers;
  }

  /** Only the start of an attempt copies comments. */
  private void restartIfChanged(TableName table, Comments now) {
    if (!now.equals(requireNonNullElse(comments.put(table, now), now))) {
      stop(table);
    }
  }

  synchronized boolean isSettled() {
    return isSurveyed && supervisors.values().stream().allMatch(TableSupervisor::isSettled);
  }

  private void discover(TableState state, Feed feed, PipelineCuts.Latest server) {
    TableName table = state.table();
    Comments own = log.traits(table).map(TableTraits::comments).orElse(Comments.NONE);
    restartIfChanged(table, own);
    if (state.isAbandoned()) {
      stop(table);
      if (abandoned.add(table)
          && config.storesFor(config.optionsFor(table)).contains(Store.ICEBERG)) {
        SourceTopic source = SourceTopic.of(log, table, feed);
        pool.closeInBackground(() -> preparation.abandon(source));
      }
    } else if (feed.draft() || isOver(state, feed)) {
      stop(table);
    } else {
      abandoned.remove(table);
      supervise(
          table,
          feed.mode(),
          () -> config.optionsFor(table),
          feed.generation() + " " + feed.schemaVersion(),
          () ->
              new Discovered(
                  SourceTopic.of(log, table, feed),
                  state.sample(server.cut().mark().sourceTime(), System.currentTimeMillis()),
                  null,
                  server.routes(),
                  own));
    }
  }

  /** A retired table is left alone once it has all its rows: the user may keep it or drop it. */
  private boolean isOver(TableState state, Feed feed) {
    if (state.phase() != TableState.Phase.RETIRED) {
      return false;
    }
    List<LakeState> reports = log.lakeStates(state);
    // One of its lake tables may be done before another has reported at all.
    boolean awaitsReport =
        Stream.ofNullable(wanted.get(state.table()))
            .anyMatch(known -> known.targets.size() > reports.size());
    return !reports.isEmpty()
        && !awaitsReport
        && reports.stream().allMatch(report -> report.shows(feed));
  }

  /** A bounded run begins its streams only once it knows all of their tables and topics. */
  private void discoverStreams() {
    long now = System.currentTimeMillis();
    StreamRanges ranges = StreamRanges.ifServed(clients, admin);
    if (!(bounded && isSurveyed)) {
      // A survey goes on to the ends that it began with, or busy topics would keep it from the
      // others.
      surveyedTo = isSurveyed || surveyedTo == null ? ranges : surveyedTo;
      isSurveyed = survey.advance(surveyedTo, SURVEY_SLICE);
      if (bounded && isSurveyed) {
        survey.save();
      }
    }
    if (isSurveyed || !bounded) {
      List<StreamConfig> all = log.streams(config);
      Set<TableName> names = all.stream().map(StreamConfig::table).collect(Collectors.toSet());
      Stream.concat(streams.stream(), config.streams().stream().map(StreamConfig::table))
          .filter(table -> !names.contains(table) && log.table(table).isEmpty())
          .forEach(table -> withdrawAllBut(table, List.of()));
      streams = names;
      all.forEach(stream -> discover(stream, ranges, now));
    }
    // Listing the offsets of many topics must not take up most of the time.
    long took = System.currentTimeMillis() - now;
    streamsDueAt = isSurveyed ? now + Math.max(STREAM_POLL_MILLIS, 4 * took) : 0;
  }

  private void discover(StreamConfig stream, StreamRanges ranges, long now) {
    TableName table = stream.table();
    try {
      Optional<Problem> problem = log.problem(stream).or(() -> survey.problemOf(stream));
      if (problem.isPresent()) {
        throw new TableProblem(problem.get());
      }
      if (!stream.isReady() && survey.hasTopics(stream)) {
        withdrawAllBut(table, List.of());
        return;
      }
      TopicRange range =
          ranges
              .of(stream)
              .filter(any -> stream.isReady())
              .orElseThrow(() -> new TableProblem(ProblemCode.LOST_TOPIC, stream.missingTopic()));
      StreamStart start = log.streamStart(table).orElse(null);
      Supplier<Discovered> found =
          () ->
              new Discovered(
                  SourceTopic.Events.of(stream, range),
                  range.sample(now),
                  start,
                  null,
                  Comments.NONE);
      supervise(
          table,
          stream.landing().mode(),
          stream::options,
          range.id() + " " + range.ends().size() + " " + Objects.hashCode(stream.source()),
          found);
    } catch (TableProblem unserved) {
      stop(table);
      boolean isFirst = unservedStreams.add(table);
      for (Store store : config.storesFor(stream.options())) {
        LakeState last = log.lakeState(table, Target.of(store)).orElse(null);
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

  private void supervise(
      TableName table,
      Mode mode,
      Supplier<TableOptions> options,
      String version,
      Supplier<Discovered> discovered) {
    Wanted known = wanted.get(table);
    if (known == null || known.mode != mode) {
      known = new Wanted(mode, config.targetsFor(options.get(), mode));
      withdrawAllBut(table, known.targets);
      wanted.put(table, known);
    }
    for (Target target : known.targets) {
      supervisors
          .computeIfAbsent(
              new TargetTable.Id(table, target),
              id -> new TableSupervisor(id, context, cuts.through(id)))
          .update(version, discovered);
    }
  }

  /** Stops writing the lake tables that a table no longer goes to, and withdraws their reports. */
  private void withdrawAllBut(TableName table, List<Target> targets) {
    stop(table, target -> !targets.contains(target));
    log.lakeStates(table).stream()
        .filter(report -> !targets.contains(report.target()))
        .forEach(report -> reporter.report(LakeState.withdrawn(table, report.target())));
  }

  private void stop(TableName table) {
    stop(table, any -> true);
  }

  private void stop(TableName table, Predicate<Target> which) {
    Stream.ofNullable(wanted.get(table))
        .flatMap(known -> known.targets.stream())
        .filter(which)
        .flatMap(target -> Stream.ofNullable(supervisors.remove(new TargetTable.Id(table, target))))
        .forEach(TableSupervisor::stop);
  }

  @Override
  public synchronized void close() {
    pool.stop();
    Quietly.close(heartbeats, survey, lake, log, reporter, () -> admin.close(Duration.ZERO));
  }
}
