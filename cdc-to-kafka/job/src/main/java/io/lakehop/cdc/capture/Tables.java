package io.lakehop.cdc.capture;

import static java.util.Objects.requireNonNull;

import io.lakehop.cdc.capture.Admission.Licence;
import io.lakehop.cdc.capture.Admission.Need;
import io.lakehop.cdc.mask.RenamedColumnGuard;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.publish.KafkaTransaction;
import io.lakehop.kafka.topic.Topics;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.ResyncRequest;
import io.lakehop.model.state.TableState;
import io.lakehop.model.state.TableState.Phase;
import io.lakehop.mysql.binlog.BinlogDecoder;
import io.lakehop.mysql.binlog.LoggedStatement;
import io.lakehop.mysql.connect.MySqlSession;
import io.lakehop.mysql.connect.TableLocked;
import io.lakehop.mysql.ddl.Rename;
import io.lakehop.mysql.ddl.RenameScanner;
import io.lakehop.mysql.ddl.StatementEffect;
import io.lakehop.mysql.ddl.TableSet;
import io.lakehop.mysql.schema.CascadeGraph;
import io.lakehop.mysql.schema.InformationSchema;
import io.lakehop.mysql.schema.ShadowTables;
import io.lakehop.mysql.server.MirrorObstacles;
import io.lakehop.mysql.server.ReplicationFilter;
import io.lakehop.mysql.server.ResumePlan;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The tables that hop 1 knows, and what starts, DDL and requests do to them.
 *
 * <p>Nothing here waits long for MySQL, since all tables would wait with it. Work on a table that
 * is locked, or that a logged DDL statement has not yet made visible, is put off until {@link
 * #catchUp}.
 */
final class Tables {
  private static final long RETRY_PAUSE = Duration.ofSeconds(3).toNanos();

  private final Config config;

  private final InformationSchema catalog;
  private final KafkaTransaction transaction;
  private final Feeds feeds;
  private final RenamedColumnGuard exposure;
  private final Admission admission;
  private final Alterations alterations;
  private final Confirmations confirmations;
  private final Map<TableName, CapturedTable> tables = new LinkedHashMap<>();
  private final Map<CapturedTable, Runnable> awaitingLocks = new LinkedHashMap<>();
  private final Truncations truncations;
  private final Searches searches;
  private final ForeignKeys foreignKeys;
  private final Marks marks;
  private long retryAt = System.nanoTime();
  private @Nullable CascadeGraph judgedCascades;
  private List<ReplicationFilter> judgedFilters = List.of();

  Tables(
      Config config,
      MySqlSession session,
      InformationSchema catalog,
      Topics topics,
      KafkaTransaction transaction,
      ControlLog log,
      Marks marks) {
    this.config = config;
    this.marks = marks;
    this.catalog = catalog;
    this.transaction = transaction;
    this.feeds = new Feeds(config, topics, transaction, log);
    this.exposure = new RenamedColumnGuard(config, log, catalog);
    this.admission = new Admission(config, session, catalog, feeds, exposure, marks.times());
    this.alterations = new Alterations(config, catalog, feeds, admission, exposure);
    this.confirmations = new Confirmations(admission, session, feeds);
    this.truncations = new Truncations(feeds);
    this.searches = new Searches(session);
    this.foreignKeys = new ForeignKeys(session, catalog, tables.values());
  }

  /** Restores the tables of the last run, and adds those that the config or MySQL has gained. */
  void start(ControlLog log, ResumePlan resumption) {
    BinlogPosition position = resumption.start().position();
    for (TableState state : log.tables()) {
      CapturedTable table =
          new CapturedTable(
              state,
              new SchemaHistory(
                  log.schemas(state.table()), log.traits(state.table()).orElse(null)));
      tables.put(catalog.fold(state.table()), table);
      if (resumption.kind() != ResumePlan.Kind.SAME_PLACE) {
        table.moveTo(position);
      }
      if (!config.requireMysql().captures(state.table())) {
        table.retire("The config no longer includes it.");
        continue;
      }
      // A table that was waiting for the reader to come to its definition has no such place now.
      boolean misses =
          resumption.kind() == ResumePlan.Kind.LOST
              || (resumption.kind() == ResumePlan.Kind.MOVED
                  && !log.resumePoint().orElseThrow().position().hasReached(state.since()));
      admission
          .resume(table)
          .or(() -> Optional.of(new Need(Licence.REFRESH, resumption.news())).filter(any -> misses))
          .ifPresentOrElse(need -> admit(table, position, need), () -> table.doubt(position));
    }
    discover(List.of(TableSet.ALL), position);
    searches.add(TableSet.ALL);
  }

  /** Does what was put off and can be done now. It is called between transactions. */
  void catchUp(BinlogDecoder binlog, boolean isNearEnd) {
    BinlogPosition position = binlog.position();
    truncations.forgetOld();
    List<TableSet> due = searches.due(binlog);
    if (!due.isEmpty()) {
      discover(due, position);
      due.forEach(foreignKeys::forget);
      // Whether a stopped changelog's table exists was asked before the statement was visible.
      all().stream()
          .filter(
              table ->
                  !table.phase().isFlowing()
                      && feeds.isBegunChangelog(table)
                      && !awaitingLocks.containsKey(table))
          .filter(
              table ->
                  config.requireMysql().captures(table.name())
                      && due.stream().anyMatch(names -> names.test(table.name())))
          .forEach(table -> admission.recheckStopped(table, position));
    }
    if (!awaitingLocks.isEmpty() && System.nanoTime() - retryAt >= 0) {
      CapturedTable table = awaitingLocks.keySet().iterator().next();
      requireNonNull(awaitingLocks.remove(table)).run();
    }
    if (isNearEnd) {
      for (CapturedTable table : confirmations.refuted(all(), position)) {
        admit(
            table,
            position,
            new Need(
                Licence.REFRESH, "MySQL has other columns or another key than the binlog told of"));
      }
    }
    blockObstructed();
  }

  /**
   * Now and then, looks for tables that a grant has let us see, and takes up those blocked tables
   * that the server no longer keeps from being mirrored.
   *
   * @param first runs before that
   */
  void review(BinlogPosition position, Runnable first) {
    searches.review(
        () -> {
          first.run();
          discover(List.of(TableSet.ALL), position);
          admission
              .mended(name -> obstacle(name, new CascadeGraph(catalog, List.of(name))).isPresent())
              .forEach(
                  table ->
                      admit(
                          table,
                          position,
                          new Need(Licence.REFRESH, "it missed changes while it was blocked")));
        });
  }

  void granted() {
    searches.granted();
  }

  @SuppressWarnings("ReferenceEquality") // Any change to the foreign keys makes a new object.
  private void blockObstructed() {
    CascadeGraph cascades = foreignKeys.cascades();
    List<ReplicationFilter> filters = marks.replication().filters();
    if (cascades != judgedCascades || !filters.equals(judgedFilters)) {
      judgedCascades = cascades;
      judgedFilters = filters;
      all().stream()
          .filter(table -> table.phase().isFlowing())
          .forEach(
              table ->
                  obstacle(table.name(), cascades)
                      .ifPresent(problem -> admission.refuse(table, problem)));
    }
  }

  private Optional<Problem> obstacle(TableName table, CascadeGraph cascades) {
    return MirrorObstacles.of(
        table, config.requireMysql(), catalog, cascades, marks.replication().filters());
  }

  boolean hasWorkPutOff() {
    return !searches.isEmpty() || !awaitingLocks.isEmpty();
  }

  private void admit(CapturedTable table, BinlogPosition cause, Need need) {
    if (feeds.isBegunChangelog(table)) {
      admission.interrupt(table, cause, need.reason());
    } else {
      admitNow(table, cause, need);
    }
  }

  private void admitNow(CapturedTable table, BinlogPosition cause, Need need) {
    // Of two jobs for a locked table the first is kept, unless the second may do more.
    if (need.licence().isLimited()
        && table.phase() == Phase.BLOCKED
        && awaitingLocks.containsKey(table)) {
      return;
    }
    awaitingLocks.remove(table);
    confirmations.forget(table);
    Need granted = table.phase() == Phase.RETIRED ? new Need(Licence.REBUILD, need.reason()) : need;
    try {
      admission.admit(table, cause, granted);
      foreignKeys.forget(catalog.fold(table.name())::equals);
    } catch (TableLocked locked) {
      table.block(TableLocked.PROBLEM);
      awaitingLocks.put(table, () -> admitNow(table, cause, granted));
      retryAt = System.nanoTime() + RETRY_PAUSE;
    }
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
    for (TableName name : found) {
      if (get(name) == null && wanted.stream().anyMatch(some -> some.test(name))) {
        CapturedTable table = CapturedTable.unknown(name, position);
        tables.put(catalog.fold(name), table);
        admit(table, position, new Need(Licence.REBUILD, "it is new"));
      }
    }
  }

  @Nullable CapturedTable get(TableName name) {
    return tables.get(catalog.fold(name));
  }

  Collection<CapturedTable> all() {
    return tables.values();
  }

  ForeignKeys foreignKeys() {
    return foreignKeys;
  }

  void rowsUnknown(Predicate<TableName> affected, BinlogPosition position, String reason) {
    for (CapturedTable table : all()) {
      if (affected.test(table.name())) {
        rowsUnknown(table.name(), position, reason);
      }
    }
  }

  void rowsUnknown(TableName name, BinlogPosition position, String reason) {
    CapturedTable table = get(name);
    if (table != null && table.followsAt(position)) {
      admission.readAgain(table, position, reason);
    }
  }

  /** The binlog has a row that does not fit the table as we know it. */
  void misfit(CapturedTable table, BinlogPosition position, String how) {
    if (table.misfitsAgain()) {
      table.block(
          new Problem(
              ProblemCode.READ_FAILED,
              "In the binlog %s. If it dates from before MySQL 5.6, run ALTER TABLE %s FORCE. Else run %s."
                  .formatted(how, table.name().quoted(), table.name().resyncCommand())));
    } else {
      admit(
          table,
          position,
          new Need(Licence.REFRESH, "it was altered outside the binlog, where " + how));
    }
  }

  /** A row can't be sent. If the table's key is in doubt, the server may have another by now. */
  void refuse(CapturedTable table, BinlogPosition position, TableProblem problem) {
    if (table.isInDoubt() && !feeds.isBegunChangelog(table)) {
      admit(table, position, new Need(Licence.REFRESH, "one of its changes could not be sent"));
    } else {
      table.block(problem.problem());
    }
  }

  void follow(LoggedStatement statement, StatementEffect ddl, BinlogPosition position) {
    List<Rename> renames = RenameScanner.scan(statement);
    renames.forEach(rename -> renamed(rename, ddl, position));
    for (CapturedTable table : all()) {
      if (!ddl.touches().test(table.name())
          || !table.isCurrentAt(position)
          || !config.requireMysql().captures(table.name())) {
        continue;
      }
      confirmations.forget(table);
      boolean flowing = table.phase().isFlowing();
      if (ddl.kind() == StatementEffect.Kind.REPLACE) {
        admit(table, position, new Need(Licence.REBUILD, "it was dropped and created again"));
      } else if (flowing && ddl.kind() == StatementEffect.Kind.TRUNCATE) {
        truncations.truncate(table, position, marks.times().ofChange());
      } else if (renames.stream().anyMatch(rename -> isSwap(rename, table))) {
        if (!(flowing && feeds.isBegunChangelog(table) && admission.followSwap(table, position))) {
          admit(table, position, new Need(Licence.SWAP, "an online schema change replaced it"));
        }
      } else if (!(flowing
          && ddl.kind() == StatementEffect.Kind.ALTER
          && alterations.alter(table, ddl.clauses(), statement, position))) {
        admit(
            table,
            position,
            new Need(Licence.REFRESH, "a DDL statement may have changed its rows"));
      }
    }
    searches.add(ddl.touches());
    foreignKeys.forget(ddl.touches());
  }

  private boolean isSwap(Rename rename, CapturedTable table) {
    return ShadowTables.isSuccessor(rename.from())
        && table.equals(get(rename.to()))
        && table.equals(originalOf(rename.from()));
  }

  private @Nullable CapturedTable originalOf(TableName shadow) {
    return ShadowTables.originalOf(shadow, name -> get(name) != null).map(this::get).orElse(null);
  }

  /**
   * Remembers where a rename takes concealed columns, and blocks a table whose definition would
   * send one. That counts also where our definition is newer: rows wait for the binlog to pass
   * that.
   */
  private void renamed(Rename rename, StatementEffect ddl, BinlogPosition position) {
    CapturedTable from = get(rename.from());
    if (from == null && rename.from().equals(rename.to())) {
      from = originalOf(rename.from());
    }
    exposure.follow(rename, from == null ? null : from.schema()).ifPresent(transaction::send);
    CapturedTable to = get(rename.to());
    if (to != null
        && to.phase().isFlowing()
        && (ddl.kind() != StatementEffect.Kind.ALTER || !to.isCurrentAt(position))) {
      try {
        exposure.checkRenamed(requireNonNull(to.schema()));
      } catch (TableProblem problem) {
        to.block(problem.problem());
      }
    }
  }

  void serve(ResyncRequest request, BinlogPosition position) {
    CapturedTable table = get(request.table());
    if (table == null || request.id().equals(table.state().servedRequest())) {
      return;
    }
    table.served(request);
    String reason = "a resync was asked for";
    if (config.requireMysql().captures(table.name())
        && !admission.addRowsAgain(table, position, reason)) {
      admitNow(
          table, position, new Need(request.rebuild() ? Licence.REBUILD : Licence.RESYNC, reason));
    }
  }
}
