package io.lakehop.lake.consume;

import static java.util.Objects.requireNonNull;

import io.lakehop.contract.config.Config;
import io.lakehop.contract.config.StartPoint;
import io.lakehop.contract.config.StreamConfig;
import io.lakehop.contract.error.LakehopException;
import io.lakehop.contract.error.ProblemCode;
import io.lakehop.contract.error.TableProblem;
import io.lakehop.contract.kafka.ControlLog;
import io.lakehop.contract.kafka.KafkaClients;
import io.lakehop.contract.kafka.Pulse;
import io.lakehop.contract.kafka.TopicRange;
import io.lakehop.contract.kafka.Topics;
import io.lakehop.contract.wire.Feed;
import io.lakehop.contract.wire.Heartbeat;
import io.lakehop.contract.wire.LakeState;
import io.lakehop.contract.wire.Mode;
import io.lakehop.contract.wire.Offsets;
import io.lakehop.contract.wire.Store;
import io.lakehop.contract.wire.StreamStart;
import io.lakehop.contract.wire.TableName;
import io.lakehop.contract.wire.TableState;
import io.lakehop.lake.catalog.Lake;
import io.lakehop.lake.catalog.LakeFailures;
import io.lakehop.lake.catalog.NextBuild;
import io.lakehop.lake.catalog.Provisioner;
import io.lakehop.lake.catalog.StoredOffsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.util.IOUtils;
import org.apache.iceberg.Table;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows the control topic and the streams' topics, and readies the lake tables for each
 * generation, schema version or partition that appears there.
 */
final class Discovery implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Discovery.class);
  private static final String ABANDONED = "abandoned";
  private static final long STREAM_LOOKS_MILLIS = 2_000;
  private static final long RETRY_MILLIS = 30_000;

  private final Config config;
  private final KafkaClients clients;
  private final ControlLog log;
  private final Admin admin;
  private final Reporter reporter;
  private final Lake lake;
  private final Map<TableName, String> given = new HashMap<>();
  private final Map<TableName, Set<Store>> refused = new HashMap<>();
  private final Map<TableName, Target> builds = new HashMap<>();
  private @Nullable Pulse pulse;
  private long streamsSeenAt;
  private long retriedAt = System.currentTimeMillis();

  /** Where to start in each partition. A blocked table has no offsets. */
  record Start(Target target, List<Long> offsets) {}

  Discovery(Config config) {
    this.config = config;
    this.lake = new Lake(config);
    this.clients = new KafkaClients(config);
    this.log = new ControlLog(clients);
    this.admin = clients.admin();
    this.reporter = new Reporter(clients);
  }

  /**
   * A JobManager closes a job's class loader without waiting for {@link #close}, which would then
   * miss classes and leave its sockets open. So they are loaded beforehand, by closing a spare.
   */
  static void rehearseClose(Config config) {
    try (Discovery spare = new Discovery(config)) {
      spare.log.refresh();
      config.requireLake().stores().forEach(spare.lake::check);
    }
  }

  /** Makes every table new again. */
  synchronized void forget() {
    given.clear();
    builds.clear();
    streamsSeenAt = 0;
  }

  /** What has not been given before. */
  synchronized List<Start> next() {
    if (pulse == null && !config.streams().isEmpty()) {
      try (Topics topics = new Topics(config)) {
        topics.ensureControl();
      }
      log.awaitTopic();
    }
    log.refresh();
    if (pulse == null && (log.mark().isPresent() || !config.streams().isEmpty())) {
      pulse = new Pulse(clients, new Heartbeat(Heartbeat.Hop.KAFKA_TO_LAKE, 0));
    }
    List<Start> starts = new ArrayList<>();
    long now = System.currentTimeMillis();
    boolean retries = now - retriedAt >= RETRY_MILLIS;
    retriedAt = retries ? now : retriedAt;
    for (TableState state : log.tables()) {
      Feed feed = state.feed();
      if (state.isAbandoned()) {
        abandon(state.table(), requireNonNull(feed));
      } else if (feed != null
          && !feed.draft()
          && config.stream(state.table()).isEmpty()
          && !isOver(state, feed)) {
        Set<Store> stores =
            due(state.table(), feed.generation() + " " + feed.schemaVersion(), retries);
        if (!stores.isEmpty()) {
          ready(Origin.of(log, state.table(), feed), Sample.of(log, state), stores, starts);
        }
      }
    }
    if (retries) {
      builds.values().removeIf(this::isBuilt);
    }
    if (retries || now - streamsSeenAt >= STREAM_LOOKS_MILLIS) {
      streamsSeenAt = now;
      config.streams().forEach(stream -> look(stream, now, retries, starts));
    }
    reporter.flush();
    return starts;
  }

  /** The stores to ready a table in: all if it is news, and now and then those that refused it. */
  private Set<Store> due(TableName table, String version, boolean retries) {
    boolean news = !version.equals(given.put(table, version));
    // The owner of an earlier version may have reported over the refusal.
    boolean unheard =
        log.lakeStates(table).stream()
            .anyMatch(
                report ->
                    report.problem() == null
                        && refused.getOrDefault(table, Set.of()).contains(report.store()));
    Set<Store> earlier = news || retries || unheard ? refused.remove(table) : null;
    if (news) {
      builds.remove(table);
    }
    return news ? EnumSet.allOf(Store.class) : Objects.requireNonNullElse(earlier, Set.of());
  }

  private void abandon(TableName table, Feed feed) {
    builds.remove(table);
    if (!ABANDONED.equals(given.put(table, ABANDONED))
        && config.storesFor(config.optionsFor(table)).contains(Store.ICEBERG)) {
      try {
        new Provisioner(lake)
            .abandonBuild(
                Target.of(config, lake, Origin.of(log, table, feed), Store.ICEBERG, Sample.NONE)
                    .rows());
      } catch (TableProblem neverBegun) {
        LOG.debug("{} has no lake table", table, neverBegun);
      }
    }
  }

  /**
   * Writers take a build that is gone for one that was replaced, so only we can tell. A restart
   * begins it again.
   */
  private boolean isBuilt(Target target) {
    try {
      Table table = lake.load(target.rows().place());
      if (!StoredOffsets.isLaidOutFor(table, target.feed())) {
        throw LakehopException.outage(
            ProblemCode.TABLE_MOVED,
            "The rebuild of %s lost its branch. Leave the table's branches alone until it is live."
                .formatted(target.rows().place()),
            new IllegalStateException(
                "The table is not of generation " + target.feed().generation()));
      }
      return !NextBuild.isUnderWay(table);
    } catch (RuntimeException e) {
      LOG.warn("{}: {}", target.table(), LakeFailures.problemOf(target.table(), Mode.MIRROR, e));
      return true;
    }
  }

  /** A retired table that has all its rows is the user's to keep or to drop. */
  private boolean isOver(TableState state, Feed feed) {
    List<LakeState> reports = log.lakeStates(state);
    return state.phase() == TableState.Phase.RETIRED
        && !reports.isEmpty()
        && reports.stream().allMatch(report -> report.shows(feed));
  }

  private void look(StreamConfig stream, long now, boolean retries, List<Start> starts) {
    Optional<TopicRange> range = TopicRange.of(clients, admin, stream.topic());
    Set<Store> stores =
        due(
            stream.table(),
            range.map(found -> found.id() + " " + found.ends().size()).orElse(""),
            retries);
    if (stores.isEmpty()) {
      return;
    }
    if (range.isPresent()) {
      ready(Origin.Events.of(stream, range.get()), Sample.of(range.get(), now), stores, starts);
    } else {
      for (Store store : config.storesFor(stream.options())) {
        reporter.report(
            LakeState.blocked(stream.table(), store, "", List.of(), stream.missingTopic()));
      }
    }
  }

  private void ready(Origin origin, Sample sample, Set<Store> due, List<Start> starts) {
    List<Store> stores = config.storesFor(origin.options(config));
    for (LakeState report : log.lakeStates(origin.table())) {
      if (!stores.contains(report.store())) {
        reporter.report(LakeState.withdrawn(origin.table(), report.store()));
      }
    }
    for (Store store : stores.stream().filter(due::contains).toList()) {
      Target target = null;
      try {
        target = Target.of(config, lake, origin, store, sample);
        starts.add(ready(target));
      } catch (RuntimeException e) {
        refused.computeIfAbsent(origin.table(), none -> EnumSet.noneOf(Store.class)).add(store);
        Feed feed = origin.feed();
        String problem = LakeFailures.problemOf(origin.table(), feed.mode(), e);
        reporter.report(
            log.lakeStates(origin.table()).stream()
                .filter(last -> last.store() == store)
                .findFirst()
                .map(last -> last.blockedIn(feed, problem))
                .orElse(
                    LakeState.blocked(
                        origin.table(), store, feed.generation(), feed.firstOffsets(), problem)));
        if (target != null) {
          starts.add(new Start(target, List.of()));
        }
      }
    }
  }

  private Start ready(Target found) {
    Feed feed = found.feed();
    if (!clients.hasTopic(admin, feed)) {
      throw new TableProblem(ProblemCode.LOST_TOPIC, found.lostTopic());
    }
    PendingChange.check(config, lake, log, found);
    Provisioner provisioner = new Provisioner(lake);
    Target target = found;
    if (found.origin() instanceof Origin.Events events
        && provisioner
            .findOwn(found.rows())
            .filter(own -> Provisioner.continues(own, found.rows(), feed))
            .isEmpty()) {
      target = found.withFeed(feed.startingAt(startOf(events.stream(), feed), false));
    }
    Table table = provisioner.prepare(target.rows(), target.feed());
    if (Tombstones.mayBeLost(
        clients,
        admin,
        feed,
        table,
        StoredOffsets.read(table, feed).orElseThrow(),
        Duration.ZERO)) {
      LOG.warn(
          "{} is further behind than Kafka keeps deletes, so it is built again from its topic",
          target.rows());
      table = provisioner.startOver(target.rows(), feed);
    }
    if (NextBuild.isUnderWay(table)) {
      builds.put(target.table(), target);
    }
    if (target.deadLetters() != null) {
      provisioner.prepare(target.deadLetters(), target.feed());
    }
    return new Start(
        target,
        Offsets.padded(StoredOffsets.read(table, feed).orElseThrow(), feed.endOffsets().size()));
  }

  /** Where a stream's new table begins. Only {@code earliest} is looked up more than once. */
  private List<Long> startOf(StreamConfig stream, Feed feed) {
    if (stream.start() instanceof StartPoint.Earliest) {
      return feed.firstOffsets();
    }
    String spelling = stream.start().toString();
    Optional<StreamStart> known =
        log.refresh()
            .streamStart(stream.table())
            .filter(
                start -> start.topicId().equals(feed.topicId()) && start.start().equals(spelling));
    if (known.isPresent()) {
      return known.get().offsets();
    }
    TopicRange range =
        new TopicRange(feed.topic(), feed.topicId(), feed.firstOffsets(), feed.endOffsets());
    StreamStart start =
        new StreamStart(
            stream.table(),
            feed.topicId(),
            spelling,
            range.resolve(clients, admin, stream.start(), List.of()));
    reporter.report(start);
    reporter.flush();
    return start.offsets();
  }

  @Override
  public synchronized void close() {
    IOUtils.closeAllQuietly(pulse, lake, log, reporter, () -> admin.close(Duration.ZERO));
  }
}
