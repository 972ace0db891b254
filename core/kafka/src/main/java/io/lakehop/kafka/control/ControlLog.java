package io.lakehop.kafka.control;

import static java.util.Objects.requireNonNull;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.protocol.ControlCodec;
import io.lakehop.model.config.Store;
import io.lakehop.model.error.Problem;
import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.ControlRecord;
import io.lakehop.model.state.DerivedState;
import io.lakehop.model.state.Heartbeat;
import io.lakehop.model.state.JobState;
import io.lakehop.model.state.LakeState;
import io.lakehop.model.state.Mark;
import io.lakehop.model.state.OldestVersion;
import io.lakehop.model.state.RenamedColumns;
import io.lakehop.model.state.ResumePoint;
import io.lakehop.model.state.ResyncRequest;
import io.lakehop.model.state.SchemaVersion;
import io.lakehop.model.state.SourceSample;
import io.lakehop.model.state.StreamStart;
import io.lakehop.model.state.TableState;
import io.lakehop.model.state.TableTraits;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The latest of all that the control topic holds. It is for one thread.
 *
 * <p>Hop 1 writes a mark last in its transaction, so the table states here are never older than the
 * mark here. A topic that does not exist yet reads as empty.
 */
public final class ControlLog implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ControlLog.class);
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private final KafkaClients clients;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private final TopicPartition partition;
  private final Map<TableName, TreeMap<Integer, TableSchema>> schemas = new HashMap<>();
  private final SortedMap<TableName, TableState> tables = new TreeMap<>();
  private final Map<TableName, Map<Store, LakeState>> lakeStates = new HashMap<>();
  private final SortedMap<TableName, DerivedState> derived = new TreeMap<>();
  private final Map<TableName, Instant> derivedHeardAt = new HashMap<>();
  private final Map<TableName, StreamStart> streamStarts = new HashMap<>();
  private final Map<TableName, Map<Store, Long>> applied = new HashMap<>();
  private final Map<TableName, Instant> lakeReportedAt = new HashMap<>();
  private final Map<TableName, Instant> lakeBlockedAt = new HashMap<>();
  private final Map<TableName, ResyncRequest> requests = new HashMap<>();
  private final Map<Heartbeat.Hop, Dated<Heartbeat>> beats = new EnumMap<>(Heartbeat.Hop.class);
  private final Map<Heartbeat.Hop, Dated<JobState>> jobs = new EnumMap<>(Heartbeat.Hop.class);
  private final Map<TableName, RenamedColumns> renamed = new HashMap<>();
  private final Map<TableName, TableTraits> traits = new HashMap<>();
  private final Map<TableName, Integer> oldestVersions = new HashMap<>();
  private final TreeMap<Long, Long> lastBeats = new TreeMap<>();
  private @Nullable ResumePoint resumePoint;
  private @Nullable Mark mark;
  private long markWrittenAt;

  /** A record, and when it was written by its sender's clock. */
  public record Dated<T>(T record, Instant at) {}

  public ControlLog(KafkaClients clients) {
    this.clients = clients;
    this.consumer = clients.consumer();
    this.partition = new TopicPartition(clients.controlTopic(), 0);
  }

  /** Opens the log and reads it. If Kafka is away, that is an error within seconds. */
  public static ControlLog read(KafkaClients clients) {
    clients.countBrokers();
    ControlLog log = new ControlLog(clients);
    try {
      return log.refresh();
    } catch (RuntimeException e) {
      log.close();
      throw e;
    }
  }

  /** Reads all that is committed now. */
  public ControlLog refresh() {
    try {
      if (consumer.assignment().isEmpty()) {
        if (consumer.partitionsFor(partition.topic()).isEmpty()) {
          return this;
        }
        assign();
      }
      long end = requireNonNull(consumer.endOffsets(List.of(partition)).get(partition));
      long deadline = System.nanoTime() + PATIENCE.toNanos();
      while (consumer.position(partition) < end) {
        if (take(Duration.ofMillis(20))) {
          deadline = System.nanoTime() + PATIENCE.toNanos();
        } else if (System.nanoTime() > deadline) {
          throw clients.explain(new IOException("no records from " + partition.topic()));
        }
      }
      return this;
    } catch (KafkaException e) {
      throw clients.explain(e);
    }
  }

  /** Like {@link #refresh}, for a topic that exists but that some broker may not know of yet. */
  public void awaitTopic() {
    assign();
    refresh();
  }

  /** Takes in what has arrived, and does not wait for more or for a broker that is away. */
  public void follow() {
    try {
      if (!consumer.assignment().isEmpty()) {
        take(Duration.ZERO);
      } else if (!consumer.partitionsFor(partition.topic(), Duration.ofSeconds(1)).isEmpty()) {
        assign();
      }
    } catch (TimeoutException e) {
      LOG.debug("Kafka is away", e);
    } catch (KafkaException e) {
      throw clients.explain(e);
    }
  }

  private void assign() {
    consumer.assign(List.of(partition));
    consumer.seekToBeginning(List.of(partition));
  }

  private boolean take(Duration wait) {
    ConsumerRecords<byte[], byte[]> records = consumer.poll(wait);
    for (ConsumerRecord<byte[], byte[]> record : records) {
      if (record.value() != null) {
        ControlCodec.decode(partition.topic(), record.value())
            .ifPresent(decoded -> accept(decoded, record.timestamp()));
      }
    }
    return !records.isEmpty();
  }

  private void accept(ControlRecord record, long writtenAt) {
    if (record instanceof SchemaVersion announced) {
      TableSchema schema = announced.schema();
      schemas
          .computeIfAbsent(schema.table(), table -> new TreeMap<>())
          .put(schema.version(), schema);
    } else if (record instanceof TableTraits latest) {
      traits.put(latest.table(), latest);
    } else if (record instanceof TableState state) {
      tables.put(state.table(), state);
    } else if (record instanceof LakeState state) {
      lakeStates
          .computeIfAbsent(state.table(), table -> new EnumMap<>(Store.class))
          .put(state.store(), state);
      applied
          .computeIfAbsent(state.table(), table -> new EnumMap<>(Store.class))
          .merge(state.store(), state.newRecords(), Long::sum);
      lakeReportedAt.put(state.table(), Instant.ofEpochMilli(writtenAt));
      if (state.problem() != null && !state.isAt(LakeState.Stage.ON_TRIAL)) {
        lakeBlockedAt.put(state.table(), Instant.ofEpochMilli(writtenAt));
      }
    } else if (record instanceof DerivedState state) {
      derived.put(state.table(), state);
      derivedHeardAt.put(state.table(), Instant.ofEpochMilli(writtenAt));
    } else if (record instanceof StreamStart start) {
      streamStarts.put(start.table(), start);
    } else if (record instanceof ResyncRequest request) {
      requests.put(request.table(), request);
    } else if (record instanceof RenamedColumns columns) {
      renamed.put(columns.table(), columns);
    } else if (record instanceof OldestVersion oldest) {
      oldestVersions.put(oldest.table(), oldest.version());
    } else if (record instanceof Heartbeat beat) {
      beats.put(beat.hop(), new Dated<>(beat, Instant.ofEpochMilli(writtenAt)));
      lastBeats.put(beat.submittedAt(), writtenAt);
    } else if (record instanceof JobState job) {
      jobs.put(job.hop(), new Dated<>(job, Instant.ofEpochMilli(writtenAt)));
    } else if (record instanceof ResumePoint point) {
      resumePoint = point;
    } else if (record instanceof Mark latest) {
      mark = latest;
      markWrittenAt = writtenAt;
    }
  }

  /** Every table that hop 1 has met, in name order. */
  public List<TableState> tables() {
    return List.copyOf(tables.values());
  }

  public List<TableName> knownTables() {
    return List.copyOf(tables.keySet());
  }

  /** Whether any table follows the binlog. */
  public boolean hasFlowingTables() {
    return tables.values().stream().anyMatch(state -> state.phase().isFlowing());
  }

  /** The tables that are not retired. */
  public List<TableName> mirroredTables() {
    return tables.values().stream()
        .filter(state -> state.phase() != TableState.Phase.RETIRED)
        .map(TableState::table)
        .toList();
  }

  public Optional<TableState> table(TableName table) {
    return Optional.ofNullable(tables.get(table));
  }

  public TableSchema schema(TableName table, int version) {
    return requireNonNull(
        schemas.getOrDefault(table, new TreeMap<>()).get(version),
        () -> "No schema " + version + " of " + table);
  }

  /** Every version of the table, oldest first. */
  public List<TableSchema> schemas(TableName table) {
    return List.copyOf(schemas.getOrDefault(table, new TreeMap<>()).values());
  }

  public Optional<TableTraits> traits(TableName table) {
    return Optional.ofNullable(traits.get(table));
  }

  /** The first version of which the table's topic may still have records. */
  public int oldestVersion(TableName table) {
    return oldestVersions.getOrDefault(table, 1);
  }

  public List<RenamedColumns> renamedColumns() {
    return List.copyOf(renamed.values());
  }

  /** Hop 2's reports on the table's present generation, one for each store. */
  public List<LakeState> lakeStates(TableState state) {
    Feed feed = state.feed();
    return lakeStates(state.table()).stream()
        .filter(lake -> feed != null && lake.generation().equals(feed.generation()))
        .toList();
  }

  public Optional<LakeState> lakeState(TableName table, Store store) {
    return lakeStates(table).stream().filter(report -> report.store() == store).findFirst();
  }

  /** Hop 2's latest report for each store that the table goes to. */
  public List<LakeState> lakeStates(TableName table) {
    return lakeStates.getOrDefault(table, Map.of()).values().stream()
        .filter(lake -> !lake.equals(LakeState.withdrawn(table, lake.store())))
        .toList();
  }

  /** Every derived table that has ever been started, in name order. */
  public List<DerivedState> derived() {
    return List.copyOf(derived.values());
  }

  public Optional<DerivedState> derived(TableName table) {
    return Optional.ofNullable(derived.get(table));
  }

  /** When a derived table was last reported on, by the sender's clock. */
  public Optional<Instant> heardAt(TableName derivedTable) {
    return Optional.ofNullable(derivedHeardAt.get(derivedTable));
  }

  /** The id of the last resync that was asked for a table. */
  public Optional<String> lastRequest(TableName table) {
    return Optional.ofNullable(requests.get(table)).map(ResyncRequest::id);
  }

  public Optional<StreamStart> streamStart(TableName table) {
    return Optional.ofNullable(streamStarts.get(table));
  }

  /** When hop 2 last committed to the table or started on it, by its own clock. */
  public Optional<Instant> lakeReportedAt(TableName table) {
    return Optional.ofNullable(lakeReportedAt.get(table));
  }

  /** When it last met a problem of the table, in either store. */
  public Optional<Instant> lakeBlockedAt(TableName table) {
    return Optional.ofNullable(lakeBlockedAt.get(table));
  }

  /**
   * Grows by the records that hop 2 commits while this log is being read. One for both stores
   * counts once.
   */
  public long recordsApplied() {
    return applied.values().stream().mapToLong(stores -> Collections.max(stores.values())).sum();
  }

  /** The same for one table in one store. */
  public long recordsApplied(TableName table, Store store) {
    return applied.getOrDefault(table, Map.of()).getOrDefault(store, 0L);
  }

  /** Has {@link #recordsApplied()} count from here. */
  public void forgetApplied() {
    applied.clear();
  }

  /** Why the table is blocked, in either hop. */
  public Optional<Problem> problem(TableState state) {
    return switch (state.phase()) {
      case BLOCKED -> Optional.ofNullable(state.problem());
      case RETIRED -> Optional.empty();
      case LOADING, LIVE, STALE ->
          lakeStates(state).stream().flatMap(lake -> lake.explanation().stream()).findFirst();
    };
  }

  /** The requests that hop 1 has not taken up. */
  public List<ResyncRequest> openRequests() {
    return requests.values().stream()
        .filter(
            request ->
                table(request.table())
                    .filter(state -> !request.id().equals(state.servedRequest()))
                    .isPresent())
        .toList();
  }

  /** How the topic of a MySQL table stands now. The table must have a feed. */
  public SourceSample sample(TableState state) {
    Feed feed = requireNonNull(state.feed());
    return new SourceSample(
        feed.endOffsets(),
        System.currentTimeMillis(),
        state.wholeUntil(mark().map(Mark::sourceTime).orElse(0L)),
        state.mayLackRow() ? TableState.Phase.LIVE : state.phase(),
        feed.loaded(),
        feed.loaded() && !feed.isBackfilling());
  }

  public Optional<ResumePoint> resumePoint() {
    return Optional.ofNullable(resumePoint);
  }

  public Optional<Mark> mark() {
    return Optional.ofNullable(mark);
  }

  /** When a hop was last up, by its own clock. */
  public Optional<Instant> heardAt(Heartbeat.Hop hop) {
    return lastBeat(hop).map(Dated::at);
  }

  public Optional<Dated<Heartbeat>> lastBeat(Heartbeat.Hop hop) {
    return Optional.ofNullable(beats.get(hop));
  }

  public Optional<Dated<JobState>> job(Heartbeat.Hop hop) {
    return Optional.ofNullable(jobs.get(hop));
  }

  /** Whether a hop has failed, and has not recovered since. */
  public boolean hasFailed(Heartbeat.Hop hop) {
    return job(hop).filter(last -> last.record.phase() == JobState.Phase.FAILED).isPresent();
  }

  /**
   * Whether a copy of hop 1 that was submitted after a time is running. That is told by waiting for
   * its next heartbeat, so clocks need not agree.
   */
  public boolean hasCaptureAfter(long submittedAt) {
    Map<Long, Long> later = lastBeats.tailMap(submittedAt, false);
    Map<Long, Long> before = Map.copyOf(later);
    long deadline = System.nanoTime() + HeartbeatSender.SILENCE.toNanos() / 2;
    try {
      while (!later.isEmpty() && later.equals(before) && System.nanoTime() < deadline) {
        take(Duration.ofMillis(100));
      }
    } catch (KafkaException e) {
      throw clients.explain(e);
    }
    return !later.equals(before);
  }

  /** When hop 1 last committed, by its own clock. */
  public Optional<Instant> markWrittenAt() {
    return mark().map(present -> Instant.ofEpochMilli(markWrittenAt));
  }

  @Override
  public void close() {
    consumer.close(Duration.ofSeconds(1));
  }
}
