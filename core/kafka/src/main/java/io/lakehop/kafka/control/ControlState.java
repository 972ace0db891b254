package io.lakehop.kafka.control;

import static java.util.Objects.requireNonNull;

import io.lakehop.model.config.Config;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.config.StreamFormat;
import io.lakehop.model.config.Target;
import io.lakehop.model.error.Problem;
import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.ControlRecord;
import io.lakehop.model.state.Cut;
import io.lakehop.model.state.CutRequest;
import io.lakehop.model.state.DerivedState;
import io.lakehop.model.state.ForeignKeys;
import io.lakehop.model.state.Heartbeat;
import io.lakehop.model.state.JobState;
import io.lakehop.model.state.LakeProgress;
import io.lakehop.model.state.LakeState;
import io.lakehop.model.state.Mark;
import io.lakehop.model.state.OldestVersion;
import io.lakehop.model.state.RenamedColumns;
import io.lakehop.model.state.ResumePoint;
import io.lakehop.model.state.ResyncRequest;
import io.lakehop.model.state.SchemaVersion;
import io.lakehop.model.state.SourceSample;
import io.lakehop.model.state.StreamStart;
import io.lakehop.model.state.StreamTable;
import io.lakehop.model.state.TableState;
import io.lakehop.model.state.TableTraits;
import io.lakehop.model.state.TopicSurvey;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The latest state that a series of control records describes. It needs no Kafka: {@link
 * ControlLog} fills it from the control topic, and a test can fill it directly. It is not
 * thread-safe.
 *
 * <p>Hop 1 writes a mark after the states that it vouches for, so the table states here are never
 * older than the mark here. Every time here is a record's timestamp, by the clock of the record's
 * sender.
 */
public class ControlState {
  private final Map<TableName, TreeMap<Integer, TableSchema>> schemas = new HashMap<>();
  private final SortedMap<TableName, TableState> tables = new TreeMap<>();
  private final Map<TableName, Map<Target, LakeState>> lakeStates = new HashMap<>();
  private final SortedMap<TableName, DerivedState> derived = new TreeMap<>();
  private final Map<TableName, Instant> derivedHeardAt = new HashMap<>();
  private final Map<TableName, StreamStart> streamStarts = new HashMap<>();
  private final SortedMap<TableName, StreamTable> streamTables = new TreeMap<>();
  private final Map<List<Object>, TopicSurvey> surveys = new HashMap<>();
  private final Map<TableName, Map<Target, Long>> applied = new HashMap<>();
  private final Map<TableName, Instant> lakeReportedAt = new HashMap<>();
  private final Map<TableName, Instant> lakeBlockedAt = new HashMap<>();
  private final Map<TableName, ResyncRequest> requests = new HashMap<>();
  private final Set<String> requestIds = new HashSet<>();
  private final Map<Heartbeat.Hop, Dated<Heartbeat>> heartbeats =
      new EnumMap<>(Heartbeat.Hop.class);
  private final Map<Heartbeat.Hop, Dated<JobState>> jobs = new EnumMap<>(Heartbeat.Hop.class);
  private final Map<TableName, RenamedColumns> renamed = new HashMap<>();
  private final Map<TableName, TableTraits> traits = new HashMap<>();
  private final Map<TableName, ForeignKeys> foreignKeys = new HashMap<>();
  private final Map<TableName, Integer> oldestVersions = new HashMap<>();
  private @Nullable ResumePoint resumePoint;
  private @Nullable Mark mark;
  private @Nullable Instant markWrittenAt;
  private final Map<TableName, TableState> atMark = new HashMap<>();
  private final List<TableState> sinceMark = new ArrayList<>();
  private @Nullable Consumer<Cut> cutListener;
  private @Nullable CutRequest cutRequest;
  private Consumer<LakeState> reportListener = report -> {};
  private LakeProgress progress = LakeProgress.NONE;

  /** A record and its timestamp. */
  public record Dated<T>(T record, Instant at) {}

  public final void accept(ControlRecord record, Instant writtenAt) {
    if (record instanceof SchemaVersion announced) {
      TableSchema schema = announced.schema();
      schemas
          .computeIfAbsent(schema.table(), table -> new TreeMap<>())
          .put(schema.version(), schema);
    } else if (record instanceof TableTraits latest) {
      traits.put(latest.table(), latest);
    } else if (record instanceof ForeignKeys keys) {
      foreignKeys.put(keys.table(), keys);
    } else if (record instanceof TableState state) {
      tables.put(state.table(), state);
      sinceMark.add(state);
    } else if (record instanceof LakeState state) {
      lakeStates
          .computeIfAbsent(state.table(), table -> new TreeMap<>())
          .put(state.target(), state);
      applied
          .computeIfAbsent(state.table(), table -> new TreeMap<>())
          .merge(state.target(), state.newRecords(), Long::sum);
      lakeReportedAt.put(state.table(), writtenAt);
      reportListener.accept(state);
      if (state.problem() != null && !state.isAt(LakeState.Stage.ON_TRIAL)) {
        lakeBlockedAt.put(state.table(), writtenAt);
      }
    } else if (record instanceof DerivedState state) {
      derived.put(state.table(), state);
      derivedHeardAt.put(state.table(), writtenAt);
    } else if (record instanceof StreamStart start) {
      streamStarts.put(start.table(), start);
    } else if (record instanceof StreamTable found) {
      streamTables.put(found.table(), found);
    } else if (record instanceof TopicSurvey survey) {
      surveys.put(List.of(survey.topic(), survey.syntax()), survey);
    } else if (record instanceof ResyncRequest request) {
      accept(request);
    } else if (record instanceof RenamedColumns columns) {
      renamed.put(columns.table(), columns);
    } else if (record instanceof OldestVersion oldest) {
      oldestVersions.put(oldest.table(), oldest.version());
    } else if (record instanceof Heartbeat beat) {
      heartbeats.put(beat.hop(), new Dated<>(beat, writtenAt));

    } else if (record instanceof JobState job) {
      jobs.put(job.hop(), new Dated<>(job, writtenAt));
    } else if (record instanceof ResumePoint point) {
      resumePoint = point;
    } else if (record instanceof Mark latest) {
      mark = latest;
      markWrittenAt = writtenAt;
      sinceMark.forEach(state -> atMark.put(state.table(), state));
      sinceMark.clear();
      if (cutListener != null) {
        lastCut().ifPresent(cutListener);
      }
    } else if (record instanceof CutRequest request) {
      cutRequest = request;
    } else if (record instanceof LakeProgress latest) {
      progress = latest;
    }
  }

  /** Hop 1 repeats a request that it accepts, and a later request may have come in between. */
  private void accept(ResyncRequest request) {
    if (requestIds.add(request.id())
        || lastRequest(request.table()).orElse("").equals(request.id())) {
      requests.put(request.table(), request);
    }
  }

  /** The cut of the last mark. A table's state counts only once the mark after it has arrived. */
  public Optional<Cut> lastCut() {
    if (mark == null) {
      return Optional.empty();
    }
    Map<TableName, TableState> states = new HashMap<>(atMark);
    // A hop 1 that ends by blocking its tables sends no mark, and compaction then drops their
    // earlier states.
    sinceMark.stream()
        .filter(state -> state.phase() == TableState.Phase.BLOCKED)
        .forEach(state -> states.putIfAbsent(state.table(), state));
    return Optional.of(new Cut(mark, requireNonNull(markWrittenAt).toEpochMilli(), states));
  }

  /** Passes on each cut that is read from now on. */
  public void onCut(Consumer<Cut> listener) {
    cutListener = listener;
  }

  /**
   * Passes on each report of hop 2 that is read from now on, even one that the next replaces at
   * once.
   */
  public void onReport(Consumer<LakeState> listener) {
    reportListener = listener;
  }

  /** The latest request for a cut, whether or not hop 1 has answered it. */
  public Optional<CutRequest> cutRequest() {
    return Optional.ofNullable(cutRequest);
  }

  public LakeProgress progress() {
    return progress;
  }

  /** Every table that hop 1 has discovered, in name order. */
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

  /** Every version of the table's schema, oldest first. */
  public List<TableSchema> schemas(TableName table) {
    return List.copyOf(schemas.getOrDefault(table, new TreeMap<>()).values());
  }

  public Optional<TableTraits> traits(TableName table) {
    return Optional.ofNullable(traits.get(table));
  }

  /** The foreign keys of each table for which they are known. */
  public List<ForeignKeys> foreignKeys() {
    return foreignKeys.values().stream().filter(keys -> keys.since() != null).toList();
  }

  /** The oldest schema version of which the table's topic may still have records. */
  int oldestVersion(TableName table) {
    return oldestVersions.getOrDefault(table, 1);
  }

  public List<RenamedColumns> renamedColumns() {
    return List.copyOf(renamed.values());
  }

  /** Hop 2's reports on the table's present generation, one for each target. */
  public List<LakeState> lakeStates(TableState state) {
    Feed feed = state.feed();
    return lakeStates(state.table()).stream()
        .filter(lake -> feed != null && lake.generation().equals(feed.generation()))
        .toList();
  }

  public Optional<LakeState> lakeState(TableName table, Target target) {
    return lakeStates(table).stream().filter(report -> report.target().equals(target)).findFirst();
  }

  /** Hop 2's latest report for each target that the table goes to. */
  public List<LakeState> lakeStates(TableName table) {
    return lakeStates.getOrDefault(table, Map.of()).values().stream()
        .filter(lake -> !lake.equals(LakeState.withdrawn(table, lake.target())))
        .toList();
  }

  /** Every derived table that has ever been started, in name order. */
  public List<DerivedState> derived() {
    return List.copyOf(derived.values());
  }

  public Optional<DerivedState> derived(TableName table) {
    return Optional.ofNullable(derived.get(table));
  }

  /** When a derived table's state was last reported. */
  public Optional<Instant> heardAt(TableName derivedTable) {
    return Optional.ofNullable(derivedHeardAt.get(derivedTable));
  }

  /** The id of the last resync request for a table. */
  public Optional<String> lastRequest(TableName table) {
    return Optional.ofNullable(requests.get(table)).map(ResyncRequest::id);
  }

  /** The tables of a config's streams. An entry of which none was found yet stands for itself. */
  public List<StreamConfig> streams(Config config) {
    List<StreamConfig> streams = new ArrayList<>();
    for (StreamConfig entry : config.streams()) {
      List<StreamConfig> found =
          streamTablesOf(entry).values().stream()
              .filter(
                  each ->
                      !entry.isGlob()
                          || (config.stream(each.table()).isEmpty() && !isMirrored(each.table())))
              .map(each -> entry.found(each.table(), each.source()))
              .toList();
      streams.addAll(found.isEmpty() ? List.of(entry) : found);
    }
    return streams;
  }

  private boolean isMirrored(TableName table) {
    return table(table).filter(state -> state.phase() != TableState.Phase.RETIRED).isPresent();
  }

  /** The tables that were found for an entry under {@code streams}, in name order. */
  public Map<TableName, StreamTable> streamTablesOf(StreamConfig entry) {
    String identity = entry.identity();
    Map<TableName, StreamTable> own = new TreeMap<>(streamTables);
    own.values().removeIf(each -> !entry.isSurveyed() || !each.entry().equals(identity));
    return own;
  }

  public Optional<StreamConfig> stream(Config config, TableName table) {
    return streams(config).stream().filter(stream -> stream.table().equals(table)).findFirst();
  }

  public Optional<StreamTable> streamTable(TableName table) {
    return Optional.ofNullable(streamTables.get(table));
  }

  /** Why it is not clear which records are a stream's. */
  public Optional<Problem> problem(StreamConfig stream) {
    return streamTable(stream.table())
        .filter(any -> stream.source() != null)
        .map(StreamTable::problem);
  }

  public Optional<TopicSurvey> survey(String topic, StreamFormat format) {
    return Optional.ofNullable(surveys.get(List.of(topic, format)));
  }

  public Optional<StreamStart> streamStart(TableName table) {
    return Optional.ofNullable(streamStarts.get(table));
  }

  /** When hop 2 last reported on the table, as it does after a start or a commit. */
  public Optional<Instant> lakeReportedAt(TableName table) {
    return Optional.ofNullable(lakeReportedAt.get(table));
  }

  /** When hop 2 last reported a new problem of the table, in either store. */
  public Optional<Instant> lakeBlockedAt(TableName table) {
    return Optional.ofNullable(lakeBlockedAt.get(table));
  }

  /** Counts the records that hop 2 reports as committed, for each table's busiest store. */
  public long recordsApplied() {
    return applied.values().stream().mapToLong(stores -> Collections.max(stores.values())).sum();
  }

  /** Counts the records that hop 2 reports as committed to one table in one target. */
  public long recordsApplied(TableName table, Target target) {
    return applied.getOrDefault(table, Map.of()).getOrDefault(target, 0L);
  }

  /** Resets {@link #recordsApplied()} to 0. */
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

  /** The resync requests that hop 1 has not accepted yet. */
  public List<ResyncRequest> openRequests() {
    return requests.values().stream()
        .filter(
            request ->
                table(request.table())
                    .filter(state -> !request.id().equals(state.servedRequest()))
                    .isPresent())
        .toList();
  }

  /** The present state of a MySQL table's topic. The table must have a feed. */
  public SourceSample sample(TableState state) {
    return state.sample(mark().map(Mark::sourceTime).orElse(0L), System.currentTimeMillis());
  }

  public Optional<ResumePoint> resumePoint() {
    return Optional.ofNullable(resumePoint);
  }

  public Optional<Mark> mark() {
    return Optional.ofNullable(mark);
  }

  /** When a hop last sent a heartbeat. */
  public Optional<Instant> heardAt(Heartbeat.Hop hop) {
    return lastHeartbeat(hop).map(Dated::at);
  }

  public Optional<Dated<Heartbeat>> lastHeartbeat(Heartbeat.Hop hop) {
    return Optional.ofNullable(heartbeats.get(hop));
  }

  public Optional<Dated<JobState>> job(Heartbeat.Hop hop) {
    return Optional.ofNullable(jobs.get(hop));
  }

  /** Whether a hop has failed, and has not recovered since. */
  public boolean hasFailed(Heartbeat.Hop hop) {
    return job(hop).filter(last -> last.record.phase() == JobState.Phase.FAILED).isPresent();
  }

  /** When hop 1 last committed. */
  public Optional<Instant> markWrittenAt() {
    return Optional.ofNullable(markWrittenAt);
  }
}
