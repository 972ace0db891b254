package io.lakehop.cdc.capture;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.lakehop.cdc.lifecycle.Event;
import io.lakehop.cdc.mask.RenamedColumnGuard;
import io.lakehop.cdc.preflight.StartFacts;
import io.lakehop.cdc.progress.MarkTracker;
import io.lakehop.cdc.table.CapturedTable;
import io.lakehop.cdc.table.DefinitionReader;
import io.lakehop.cdc.table.ForeignKeyCache;
import io.lakehop.cdc.table.LifecycleRunner;
import io.lakehop.cdc.table.RecentTruncates;
import io.lakehop.cdc.table.SchemaChecker;
import io.lakehop.cdc.table.SchemaHistory;
import io.lakehop.cdc.table.TableTopics;
import io.lakehop.cdc.unlogged.RelatedTables;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.publish.KafkaTransaction;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.Problem;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.OwedWork;
import io.lakehop.model.state.ResyncRequest;
import io.lakehop.model.state.TableState;
import io.lakehop.mysql.binlog.BinlogDecoder;
import io.lakehop.mysql.connect.MySqlSession;
import io.lakehop.mysql.ddl.TableSet;
import io.lakehop.mysql.schema.CascadeGraph;
import io.lakehop.mysql.schema.InformationSchema;
import io.lakehop.mysql.schema.TableDefinition;
import io.lakehop.mysql.server.MirrorObstacles;
import io.lakehop.mysql.server.ReplicationFilter;
import io.lakehop.mysql.server.ResumePlan;
import io.lakehop.mysql.snapshot.KeySql;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The tables that hop 1 knows. It raises the lifecycle events that do not come from the binlog: the
 * start, new tables, resync requests, and obstacles on the server.
 *
 * <p>Nothing here waits long for MySQL, since all tables would wait too. Work on a table that is
 * locked, or that a logged DDL statement has not yet made visible, is put off until {@link
 * #catchUp}.
 */
final class TableRegistry {
  private static final int MANY_TABLES = 8;

  private final Config config;
  private final InformationSchema catalog;
  private final MarkTracker marks;
  private final Map<TableName, CapturedTable> tables = new LinkedHashMap<>();
  private final RecentTruncates truncates = new RecentTruncates();
  private final DiscoverySchedule discovery = new DiscoverySchedule(System::nanoTime);
  private final MySqlSession session;
  private final TableTopics topics;
  private final ForeignKeyCache foreignKeys;
  private final RelatedTables related;
  private final DefinitionReader definitions;
  private final LifecycleRunner lifecycle;
  private final SchemaChecker schemaChecker;
  private @Nullable CascadeGraph checkedCascades;
  private List<ReplicationFilter> checkedFilters = List.of();

  TableRegistry(
      Config config,
      MySqlSession session,
      InformationSchema catalog,
      TableTopics topics,
      RenamedColumnGuard guard,
      MarkTracker marks,
      KafkaTransaction transaction,
      Supplier<BinlogPosition> position) {
    this.config = config;
    this.session = session;
    this.topics = topics;
    this.catalog = catalog;
    this.marks = marks;
    this.foreignKeys =
        new ForeignKeyCache(
            config.requireMysql(), session, catalog, tables.values(), transaction::send, position);
    this.definitions = new DefinitionReader(config.requireMysql(), session, catalog, guard);
    this.lifecycle =
        new LifecycleRunner(definitions, topics, truncates, foreignKeys, marks.times());
    this.related = new RelatedTables(this::get, tables.values(), lifecycle, foreignKeys);
    this.schemaChecker = new SchemaChecker(definitions, lifecycle);
  }

  /** Restores the tables of the last run, and adds those that the config or MySQL has gained. */
  void start(ControlLog log, ResumePlan resumption) {
    foreignKeys.restore(log.foreignKeys(), resumption.kind() == ResumePlan.Kind.SAME_PLACE);
    topics.reopening(
        log.tables(),
        () -> {
          for (TableState state : log.tables()) {
            SchemaHistory history =
                new SchemaHistory(
                    log.schemas(state.table()), log.traits(state.table()).orElse(null));
            lifecycle.fire(add(state, history), StartFacts.of(config, log, resumption, state));
          }
        });
    discover(List.of(TableSet.ALL), resumption.start().position());
    discovery.add(TableSet.ALL);
    if (tables.size() >= MANY_TABLES) {
      topics.prepareToSend(all());
    }
  }

  private CapturedTable add(TableState state, SchemaHistory history) {
    CapturedTable table = new CapturedTable(config, state, history);
    tables.put(catalog.fold(state.table()), table);
    return table;
  }

  /** Does what was put off and can be done now. It is called between transactions. */
  void catchUp(BinlogDecoder binlog, boolean isNearEnd) {
    BinlogPosition position = binlog.position();
    truncates.forgetOld();
    List<TableSet> due = discovery.due(binlog, session);
    if (!due.isEmpty()) {
      discover(due, position);
      due.forEach(foreignKeys::recheck);
      foreignKeys.cascades();
      // Whether a stopped changelog's table exists was asked before the statement was visible.
      for (CapturedTable table : all()) {
        if (table.lifecycle().awaitsResync()
            && due.stream().anyMatch(names -> names.test(table.name()))) {
          lifecycle.fire(table, new Event.Listed(position, catalog.isListed(table.name())));
        }
      }
    }
    lifecycle.retryLocked();
    for (TableName altered : foreignKeys.takeAlteredUnseen()) {
      String reason = "the foreign keys of " + altered + " were changed outside the binlog";
      related.rowsUnknown(List.of(altered), position, reason);
      related.rowsUnknown(foreignKeys.cascades().from(altered).onAnyChange(), position, reason);
    }
    if (isNearEnd) {
      schemaChecker.run(all(), position);
    }
    findObstacles();
  }

  /**
   * Now and then, looks for tables that a grant has made visible, for foreign keys that changed
   * unlogged, and for blocked tables that the server no longer keeps from being mirrored.
   *
   * @param first runs before each such review
   */
  void review(BinlogPosition position, Runnable first) {
    discovery.review(
        () -> {
          first.run();
          CascadeGraph cascades = foreignKeys.cascades();
          foreignKeys.recheck(name -> !cascades.keysOf(name).isEmpty());
          discover(List.of(TableSet.ALL), position);
          for (CapturedTable table : all()) {
            TableName name = table.name();
            if (table.lifecycle().mayClear()
                && definitions.isFit(name)
                && obstacle(name, new CascadeGraph(catalog, List.of(name))).isEmpty()) {
              lifecycle.fire(table, new Event.Mended(position));
            }
          }
        });
  }

  void granted() {
    discovery.granted();
  }

  /** Notes that DDL may have created these tables. */
  void touched(TableSet names) {
    discovery.add(names);
  }

  @SuppressWarnings("ReferenceEquality") // Any change to the foreign keys makes a new object.
  private void findObstacles() {
    CascadeGraph cascades = foreignKeys.cascades();
    List<ReplicationFilter> filters = marks.replication().filters();
    if (cascades == checkedCascades && filters.equals(checkedFilters)) {
      return;
    }
    checkedCascades = cascades;
    checkedFilters = filters;
    for (CapturedTable table : all()) {
      if (table.phase().isFlowing()) {
        obstacle(table.name(), cascades)
            .ifPresent(problem -> lifecycle.fire(table, new Event.Obstructed(problem, true)));
      }
    }
  }

  private Optional<Problem> obstacle(TableName table, CascadeGraph cascades) {
    return MirrorObstacles.of(
        table, config.requireMysql(), catalog, cascades, marks.replication().filters());
  }

  boolean hasWorkPutOff() {
    return !discovery.isEmpty() || foreignKeys.mayBeAlteredUnseen() || lifecycle.hasLockedTables();
  }

  private void discover(List<TableSet> wanted, BinlogPosition position) {
    Set<TableName> known = all().stream().map(CapturedTable::name).collect(Collectors.toSet());
    List<TableName> found =
        wanted.stream().allMatch(some -> some.names().isPresent())
            ? catalog.capturedAmong(
                wanted.stream()
                    .flatMap(some -> some.names().orElseThrow().stream())
                    .filter(name -> get(name) == null)
                    .toList(),
                known)
            : catalog.capturedTables(List.of(), known);
    List<TableName> unknown =
        found.stream()
            .filter(name -> get(name) == null && wanted.stream().anyMatch(some -> some.test(name)))
            .toList();
    if (unknown.size() >= MANY_TABLES) {
      topics.createAhead(unknown.stream().filter(definitions::isFit).toList());
    }
    for (TableName name : unknown) {
      if (get(name) == null) {
        CapturedTable table =
            add(TableState.unknown(name, position), new SchemaHistory(List.of(), null));
        lifecycle.fire(table, new Event.Discovered(position));
      }
    }
  }

  @Nullable CapturedTable get(TableName name) {
    return tables.get(catalog.fold(name));
  }

  Collection<CapturedTable> all() {
    return tables.values();
  }

  LifecycleRunner lifecycle() {
    return lifecycle;
  }

  ForeignKeyCache foreignKeys() {
    return foreignKeys;
  }

  RelatedTables related() {
    return related;
  }

  RecentTruncates truncates() {
    return truncates;
  }

  void rowsUnknown(Predicate<TableName> affected, BinlogPosition position, String reason) {
    for (CapturedTable table : all()) {
      if (affected.test(table.name())) {
        lifecycle.fire(table, new Event.RowsUnknown(position, reason));
      }
    }
  }

  void rowsUnknown(TableName name, BinlogPosition position, String reason) {
    CapturedTable table = get(name);
    if (table != null) {
      lifecycle.fire(table, new Event.RowsUnknown(position, reason));
    }
  }

  /** Says whether the request was new. */
  boolean serve(ResyncRequest request, BinlogPosition position) {
    CapturedTable table = get(request.table());
    if (table == null || !table.takeRequest(request)) {
      return false;
    }
    if (canLookUp(table, request.keys())) {
      OwedWork.Moment now = new OwedWork.Moment(position, marks.times().ofRead());
      request
          .keys()
          .forEach(key -> table.pending().lookUp(table.lookupOf(key.getBytes(UTF_8)), now));
    } else {
      lifecycle.fire(table, new Event.ResyncRequested(position, request.rebuild()));
    }
    return true;
  }

  /** Whether these are keys of a mirror that flows, under its present key. */
  private static boolean canLookUp(CapturedTable table, List<String> keys) {
    if (keys.isEmpty() || !table.phase().isFlowing() || table.topic().mode() != Mode.MIRROR) {
      return false;
    }
    TableDefinition definition = requireNonNull(table.history().definition());
    return definition.hasUniqueKey()
        && KeySql.canLookUp(definition.schema().keyColumns())
        && keys.stream().allMatch(key -> table.cells().isKey(key.getBytes(UTF_8)));
  }
}
