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
import io.lakehop.model.state.DerivedState;
import io.lakehop.model.state.ForeignKeys;
import io.lakehop.model.state.Heartbeat;
import io.lakehop.model.state.LakeProgress;
import io.lakehop.model.state.LakeState;
import io.lakehop.model.state.Mark;
import io.lakehop.model.state.OldestVersion;
import io.lakehop.model.state.Removal;
import io.lakehop.model.state.RenamedColumns;
import io.lakehop.model.state.ResyncRequest;
import io.lakehop.model.state.SchemaVersion;
import io.lakehop.model.state.Servers;
import io.lakehop.model.state.SourceSample;
import io.lakehop.model.state.StreamStart;
import io.lakehop.model.state.StreamTable;
import io.lakehop.model.state.TableState;
import io.lakehop.model.state.TableTraits;
import io.lakehop.model.state.TopicSurvey;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The latest state that a series of control records describes. It needs no Kafka: {@link
 * ControlLog} fills it from the control topic, and a test can fill it directly. It is not
 * thread-safe.
 *
 * <p>With {@code mysql.servers}, it has the tables of all servers, and a {@link ServerState} for
 * each. Every time here is a record's timestamp, by the clock of the record's sender.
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
  private final Map<TableName, RenamedColumns> renamed = new HashMap<>();
  private final Map<TableName, TableTraits> traits = new HashMap<>();
  private final Map<TableName, ForeignKeys> foreignKeys = new HashMap<>();
  private final Map<TableName, Integer> oldestVersions = new HashMap<>();
  private final Map<TableName, Removal> removals = new HashMap<>();
  private final MergeState merges = new MergeState(this);
  private final ServerState own = new ServerState(null, this::shown);
  private final Map<String, ServerState> named = new TreeMap<>();
  private Servers roster = Servers.NONE;
  private Consumer<LakeState> reportListener = report -> {};
  private final Map<String, LakeProgress> progress = new HashMap<>();

  /** A record and its timestamp. */
  public record Dated<T>(T record, Instant at) {}

  public final void accept(ControlRecord record, Instant writtenAt) {
    accept(own, record, writtenAt);
  }

  /** Takes a record from a server's control topic. */
  final void accept(ServerState server, ControlRecord record, Instant writtenAt) {
    server.accept(record, writtenAt);
    merges.accept(record);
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
    } else if (record instanceof Removal removal) {
      removals.put(removal.table(), removal);
    } else if (record instanceof Servers latest) {
      roster = latest;
    } else if (record instanceof LakeProgress latest) {
      progress.put(Objects.toString(latest.server(), ""), latest);
    }
  }

  /** Hop 1 repeats a request that it accepts, and a later request may have come in between. */
  private void accept(ResyncRequest request) {
    if (requestIds.add(request.id())
        || lastRequest(request.table()).orElse("").equals(request.id())) {
      requests.put(request.table(), request);
    }
  }

  /** Hop 1 has dealt with a table's removal, and has deleted its records unless it came back. */
  final void endRemoval(TableName table) {
    if (table(table).isEmpty()) {
      Stream.of(tables, schemas, traits, foreignKeys, oldestVersions, requests)
          .forEach(each -> each.remove(table));
      serverOf(table).forget(table);
    }
    removals.remove(table);
  }

  /** The removals that hop 1 has yet to deal with. */
  public List<Removal> removals() {
    return List.copyOf(removals.values());
  }

  /** Every record that hop 1 has of a table, even of one that was removed. */
  public List<ControlRecord> recordsOf(TableName table) {
    Stream<ControlRecord> latest =
        Stream.<Map<TableName, ? extends ControlRecord>>of(tables, traits, foreignKeys, requests)
            .flatMap(each -> Stream.ofNullable(each.get(table)));
    return Stream.of(
            latest,
            schemas(table).stream().map(SchemaVersion::new),
            Stream.of(new OldestVersion(table, 0)))
        .<ControlRecord>flatMap(some -> some)
        .toList();
  }

  private Optional<TableState> shown(TableState stored) {
    TableState state = isActive(stored.table().server()) ? stored : stored.retired();
    Removal removal = removals.get(state.table());
    return removal != null && removal.covers(state) ? Optional.empty() : Optional.of(state);
  }

  public Servers roster() {
    return roster;
  }

  /** Whether hop 1 reads a server, or else its tables count as retired. */
  public boolean isActive(@Nullable String server) {
    return roster.isActive(server);
  }

  /** What the pipeline's own control topic says of the jobs, and of a lone server. */
  public ServerState own() {
    return own;
  }

  public ServerState server(@Nullable String name) {
    return name == null
        ? own
        : named.computeIfAbsent(name, none -> new ServerState(name, this::shown));
  }

  public ServerState serverOf(TableName table) {
    return server(table.server());
  }

  /** The servers that hop 1 reads. */
  public List<ServerState> servers() {
    return allServers().stream().filter(server -> isActive(server.name())).toList();
  }

  /** Also those that it has read earlier. */
  public List<ServerState> allServers() {
    return Stream.concat(Stream.of(own), roster.all().map(this::server)).toList();
  }

  public boolean hasHopOneRun() {
    return allServers().stream().anyMatch(server -> server.mark().isPresent());
  }

  public MergeState merges() {
    return merges;
  }

  /**
   * Passes on each report of hop 2 that is read from now on, even one that the next replaces at
   * once.
   */
  public void onReport(Consumer<LakeState> listener) {
    reportListener = listener;
  }

  public LakeProgress progress(@Nullable String server) {
    return progress.getOrDefault(Objects.toString(server, ""), LakeProgress.NONE);
  }

  /** Every table that hop 1 has discovered, in name order. */
  public List<TableState> tables() {
    return tables.values().stream().flatMap(state -> shown(state).stream()).toList();
  }

  public List<TableName> knownTables() {
    return tables().stream().map(TableState::table).toList();
  }

  /** Whether any table follows the binlog. */
  public boolean hasFlowingTables() {
    return tables().stream().anyMatch(state -> state.phase().isFlowing());
  }

  /** The tables that are not retired. */
  public List<TableName> mirroredTables() {
    return tables().stream()
        .filter(state -> state.phase() != TableState.Phase.RETIRED)
        .map(TableState::table)
        .toList();
  }

  public Optional<TableState> table(TableName table) {
    return Optional.ofNullable(tables.get(table)).flatMap(this::shown);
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
    return state.sample(
        serverOf(state.table()).mark().map(Mark::sourceTime).orElse(0L),
        System.currentTimeMillis());
  }

  /** When a hop last sent a heartbeat, for any server. */
  public Optional<Instant> heardAt(Heartbeat.Hop hop) {
    return allServers().stream()
        .flatMap(server -> server.heardAt(hop).stream())
        .max(Comparator.naturalOrder());
  }
}
