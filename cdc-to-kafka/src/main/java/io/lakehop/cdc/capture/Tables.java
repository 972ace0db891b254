package io.lakehop.cdc.capture;

import static java.util.Objects.requireNonNull;

import io.lakehop.cdc.binlog.BinlogDecoder;
import io.lakehop.cdc.binlog.LoggedStatement;
import io.lakehop.cdc.capture.Admission.Licence;
import io.lakehop.cdc.capture.Admission.Need;
import io.lakehop.cdc.conceal.Exposure;
import io.lakehop.cdc.ddl.Rename;
import io.lakehop.cdc.ddl.RenameScanner;
import io.lakehop.cdc.ddl.StatementEffect;
import io.lakehop.cdc.publish.Transaction;
import io.lakehop.cdc.server.Cascades;
import io.lakehop.cdc.server.Catalog;
import io.lakehop.cdc.server.MySqlSession;
import io.lakehop.cdc.server.Resumption;
import io.lakehop.cdc.server.Shadows;
import io.lakehop.cdc.server.TableLocked;
import io.lakehop.cdc.snapshot.Visibility;
import io.lakehop.contract.config.Config;
import io.lakehop.contract.error.TableProblem;
import io.lakehop.contract.kafka.ControlLog;
import io.lakehop.contract.kafka.Topics;
import io.lakehop.contract.wire.BinlogPosition;
import io.lakehop.contract.wire.ResyncRequest;
import io.lakehop.contract.wire.TableName;
import io.lakehop.contract.wire.TableState;
import io.lakehop.contract.wire.TableState.Phase;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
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
  private final MySqlSession session;
  private final Catalog catalog;
  private final Transaction transaction;
  private final Feeds feeds;
  private final Exposure exposure;
  private final Admission admission;
  private final Alterations alterations;
  private final Confirmations confirmations;
  private final Map<TableName, CapturedTable> tables = new LinkedHashMap<>();
  private final Map<CapturedTable, Runnable> awaitingLocks = new LinkedHashMap<>();
  private final Deque<Search> searches = new ArrayDeque<>();
  private final List<Predicate<TableName>> newNames = new ArrayList<>();
  private long retryAt = System.nanoTime();
  private @Nullable Cascades cascades;
  private final List<Predicate<TableName>> changedSinceCascades = new ArrayList<>();
  private BinlogPosition cascadesReadAt;

  /** A look for new tables, which is due once the statement that may have made them is visible. */
  private record Search(Predicate<TableName> names, Visibility visibility) {}

  Tables(
      Config config,
      MySqlSession session,
      Catalog catalog,
      Topics topics,
      Transaction transaction,
      ControlLog log) {
    this.config = config;
    this.session = session;
    this.catalog = catalog;
    this.transaction = transaction;
    this.feeds = new Feeds(config, topics, transaction, log);
    this.exposure = new Exposure(config, log, catalog);
    this.admission = new Admission(config, session, catalog, feeds, exposure);
    this.alterations = new Alterations(config, catalog, feeds, admission, exposure);
    this.confirmations = new Confirmations(admission, session, feeds);
    this.cascadesReadAt = session.position();
  }

  /** Restores the tables of the last run, and adds those that the config or MySQL has gained. */
  void start(ControlLog log, Resumption resumption) {
    BinlogPosition position = resumption.start().position();
    for (TableState state : log.tables()) {
      CapturedTable table =
          new CapturedTable(
              state,
              new SchemaHistory(
                  log.schemas(state.table()), log.traits(state.table()).orElse(null)));
      tables.put(catalog.fold(state.table()), table);
      if (resumption.kind() != Resumption.Kind.SAME_PLACE) {
        table.moveTo(position);
      }
      if (!config.requireMysql().captures(state.table())) {
        table.retire("The config no longer includes it.");
        continue;
      }
      // A table that was waiting for the reader to come to its definition has no such place now.
      boolean misses =
          resumption.kind() == Resumption.Kind.LOST
              || (resumption.kind() == Resumption.Kind.MOVED
                  && !log.resumePoint().orElseThrow().position().hasReached(state.since()));
      admission
          .resume(table)
          .or(() -> Optional.of(new Need(Licence.REFRESH, resumption.news())).filter(any -> misses))
          .ifPresentOrElse(need -> admit(table, position, need), () -> table.doubt(position));
    }
    discover(name -> true, position);
    newNames.add(name -> true);
  }

  /** Does what was put off and can be done now. It is called between transactions. */
  void catchUp(BinlogDecoder binlog, boolean isNearEnd) {
    BinlogPosition position = binlog.position();
    newNames.forEach(names -> searches.add(new Search(names, Visibility.of(binlog))));
    newNames.clear();
    List<Predicate<TableName>> due = new ArrayList<>();
    while (!searches.isEmpty() && searches.getFirst().visibility.holds(session)) {
      due.add(searches.removeFirst().names);
    }
    if (!due.isEmpty()) {
      discover(name -> due.stream().anyMatch(names -> names.test(name)), position);
      due.forEach(this::forgetCascades);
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
      changedSinceCascades.add(catalog.fold(table.name())::equals);
    } catch (TableLocked locked) {
      table.block(TableLocked.EXPLANATION);
      awaitingLocks.put(table, () -> admitNow(table, cause, granted));
      retryAt = System.nanoTime() + RETRY_PAUSE;
    }
  }

  private void discover(Predicate<TableName> wanted, BinlogPosition position) {
    for (TableName name :
        catalog.capturedTables(List.of(), all().stream().map(CapturedTable::name).toList())) {
      if (wanted.test(name) && get(name) == null) {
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

  Cascades cascades() {
    if (cascades == null || !changedSinceCascades.isEmpty()) {
      List<TableName> flowing =
          all().stream()
              .filter(table -> table.phase().isFlowing())
              .map(CapturedTable::name)
              .toList();
      cascades =
          cascades == null
              ? new Cascades(catalog, flowing)
              : cascades.after(
                  name -> changedSinceCascades.stream().anyMatch(changed -> changed.test(name)),
                  flowing);
      changedSinceCascades.clear();
      cascadesReadAt = session.position();
    }
    return cascades;
  }

  /** Whether rows before this position were judged by foreign keys as they stood after it. */
  boolean cascadesWereAheadOf(BinlogPosition position) {
    return !position.hasReached(cascadesReadAt);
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
          "In the binlog %s. If it dates from before MySQL 5.6, run ALTER TABLE %s FORCE. Else run %s."
              .formatted(how, table.name().quoted(), table.name().resyncCommand()));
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
      table.block(problem.text());
    }
  }

  StatementEffect effectOf(LoggedStatement statement) {
    return StatementEffect.of(statement, catalog::fold);
  }

  void follow(
      LoggedStatement statement, StatementEffect ddl, BinlogPosition position, long sourceTime) {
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
        alterations.truncate(table, position, sourceTime);
      } else if (renames.stream().anyMatch(rename -> isSwap(rename, table))) {
        if (!(flowing && feeds.isBegunChangelog(table) && admission.followSwap(table, position))) {
          admit(table, position, new Need(Licence.SWAP, "an online schema change replaced it"));
        }
      } else if (!(flowing
          && ddl.kind() == StatementEffect.Kind.ALTER
          && alterations.alter(
              table, ddl.clauses(), statement.has(LoggedStatement.Mode.STRICT), position))) {
        admit(
            table,
            position,
            new Need(Licence.REFRESH, "a DDL statement may have changed its rows"));
      }
    }
    newNames.add(ddl.touches());
    forgetCascades(ddl.touches());
  }

  private boolean isSwap(Rename rename, CapturedTable table) {
    return Shadows.isSuccessor(rename.from())
        && table.equals(get(rename.to()))
        && table.equals(originalOf(rename.from()));
  }

  private @Nullable CapturedTable originalOf(TableName shadow) {
    return Shadows.originalOf(shadow, name -> get(name) != null).map(this::get).orElse(null);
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
        to.block(problem.text());
      }
    }
  }

  private void forgetCascades(Predicate<TableName> changed) {
    if (cascades != null
        && Stream.concat(cascades.parents().stream(), all().stream().map(CapturedTable::name))
            .anyMatch(changed)) {
      changedSinceCascades.add(changed);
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
