package io.lakehop.cdc.capture;

import static java.util.Objects.requireNonNull;

import io.lakehop.cdc.binlog.BinlogDecoder;
import io.lakehop.cdc.binlog.StatementEffect;
import io.lakehop.cdc.capture.Admission.Licence;
import io.lakehop.cdc.conceal.Rename;
import io.lakehop.cdc.server.Cascades;
import io.lakehop.cdc.server.Catalog;
import io.lakehop.cdc.server.MySqlSession;
import io.lakehop.cdc.server.TableLocked;
import io.lakehop.cdc.snapshot.Visibility;
import io.lakehop.contract.config.Config;
import io.lakehop.contract.kafka.ControlLog;
import io.lakehop.contract.wire.BinlogPosition;
import io.lakehop.contract.wire.Feed;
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
  private final Admission admission;
  private final Map<TableName, CapturedTable> tables = new LinkedHashMap<>();
  private final Map<CapturedTable, Runnable> awaitingLocks = new LinkedHashMap<>();
  private final Deque<Search> searches = new ArrayDeque<>();
  private final List<Predicate<TableName>> newNames = new ArrayList<>();
  private long retryAt = System.nanoTime();
  private @Nullable Cascades cascades;
  private @Nullable BinlogPosition cascadesReadAt;

  /** A look for new tables, which is due once the statement that may have made them is visible. */
  private record Search(Predicate<TableName> names, Visibility visibility) {}

  Tables(Config config, MySqlSession session, Catalog catalog, Admission admission) {
    this.config = config;
    this.session = session;
    this.catalog = catalog;
    this.admission = admission;
  }

  /** Restores the tables of the last run, and adds those that the config or MySQL has gained. */
  void start(ControlLog log, BinlogPosition position) {
    for (TableState state : log.tables()) {
      Feed feed = state.feed();
      CapturedTable table =
          new CapturedTable(
              state, feed == null ? null : log.schema(state.table(), feed.schemaVersion()));
      tables.put(catalog.fold(state.table()), table);
      if (config.requireMysql().captures(state.table())) {
        admission
            .resume(table)
            .ifPresent(need -> admit(table, position, need.licence(), need.reason()));
      } else {
        table.retire("The config no longer includes it.");
      }
    }
    discover(name -> true, position);
    newNames.add(name -> true);
  }

  /** Does what was put off and can be done now. It is called between transactions. */
  void catchUp(BinlogDecoder binlog) {
    newNames.forEach(names -> searches.add(new Search(names, Visibility.of(binlog))));
    newNames.clear();
    while (!searches.isEmpty() && searches.getFirst().visibility.holds(session)) {
      Predicate<TableName> names = searches.removeFirst().names;
      discover(names, binlog.position());
      forgetCascades(names);
    }
    if (!awaitingLocks.isEmpty() && System.nanoTime() - retryAt >= 0) {
      CapturedTable table = awaitingLocks.keySet().iterator().next();
      requireNonNull(awaitingLocks.remove(table)).run();
    }
  }

  boolean hasWorkPutOff() {
    return !searches.isEmpty() || !awaitingLocks.isEmpty();
  }

  private void admit(CapturedTable table, BinlogPosition cause, Licence licence, String reason) {
    if (admission.isBegunChangelog(table)) {
      admission.interrupt(table, cause, reason);
    } else {
      admitNow(table, cause, licence, reason);
    }
  }

  private void admitNow(CapturedTable table, BinlogPosition cause, Licence licence, String reason) {
    // Of two jobs for a locked table the first is kept, unless the second may do more.
    if (licence == Licence.REFRESH
        && table.phase() == Phase.BLOCKED
        && awaitingLocks.containsKey(table)) {
      return;
    }
    awaitingLocks.remove(table);
    Licence granted =
        licence == Licence.REFRESH && (table.feed() == null || table.phase() == Phase.RETIRED)
            ? Licence.REDEFINE
            : licence;
    try {
      admission.admit(table, cause, granted, reason);
      cascades = null;
    } catch (TableLocked locked) {
      table.block(TableLocked.EXPLANATION);
      putOff(table, () -> admitNow(table, cause, granted, reason));
    }
  }

  /** The table keeps flowing meanwhile: at worst, the index that made its key unique is gone. */
  private void admitIfChanged(CapturedTable table, BinlogPosition cause) {
    try {
      if (!table.phase().isFlowing() || !admission.isUnchanged(table)) {
        admit(table, cause, Licence.REFRESH, "its indexes changed");
      }
    } catch (TableLocked locked) {
      putOff(table, () -> admitIfChanged(table, cause));
    }
  }

  private void putOff(CapturedTable table, Runnable work) {
    awaitingLocks.put(table, work);
    retryAt = System.nanoTime() + RETRY_PAUSE;
  }

  private void discover(Predicate<TableName> wanted, BinlogPosition position) {
    for (TableName name : catalog.capturedTables()) {
      if (wanted.test(name) && get(name) == null) {
        CapturedTable table = CapturedTable.unknown(name, position);
        tables.put(catalog.fold(name), table);
        admit(table, position, Licence.REDEFINE, "it is new");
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
    if (cascades == null) {
      cascades =
          new Cascades(
              catalog,
              all().stream()
                  .filter(table -> table.phase().isFlowing())
                  .map(CapturedTable::name)
                  .toList());
      cascadesReadAt = session.position();
    }
    return cascades;
  }

  /** Whether rows before this position were judged by foreign keys as they stood after it. */
  boolean cascadesWereAheadOf(BinlogPosition position) {
    return cascadesReadAt != null && !position.hasReached(cascadesReadAt);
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

  void definitionChanged(StatementEffect ddl, BinlogPosition position) {
    for (CapturedTable table : configured()) {
      if (ddl.touches().test(table.name()) && table.isCurrentAt(position)) {
        if (ddl.kind() == StatementEffect.Kind.INDEXES) {
          admitIfChanged(table, position);
        } else {
          admit(table, position, Licence.REFRESH, "a DDL statement may have changed its rows");
        }
      }
    }
    newNames.add(ddl.touches());
    forgetCascades(ddl.touches());
  }

  /** It counts also where our definition is newer: rows wait for the binlog to pass that. */
  void renamed(Rename rename) {
    CapturedTable from = get(rename.from());
    admission.follow(rename, from == null ? null : from.schema(), get(rename.to()));
  }

  private void forgetCascades(Predicate<TableName> changed) {
    if (cascades != null
        && Stream.concat(cascades.parents().stream(), all().stream().map(CapturedTable::name))
            .anyMatch(changed)) {
      cascades = null;
    }
  }

  /** Anything may have happened to any table between two positions. */
  void binlogLost(BinlogPosition position, String reason) {
    configured().forEach(table -> admit(table, position, Licence.REFRESH, reason));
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
      admitNow(table, position, request.rebuild() ? Licence.REBUILD : Licence.REDEFINE, reason);
    }
  }

  private List<CapturedTable> configured() {
    return all().stream().filter(table -> config.requireMysql().captures(table.name())).toList();
  }
}
