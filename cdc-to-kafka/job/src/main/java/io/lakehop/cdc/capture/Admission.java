package io.lakehop.cdc.capture;

import static java.util.Objects.requireNonNull;

import io.lakehop.cdc.mask.RenamedColumnGuard;
import io.lakehop.kafka.protocol.RowHeaders;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.position.Feed;
import io.lakehop.model.position.Operation;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.TableState.Phase;
import io.lakehop.mysql.binlog.BinlogScan;
import io.lakehop.mysql.connect.MySqlSession;
import io.lakehop.mysql.connect.TableLocked;
import io.lakehop.mysql.ddl.StatementEffect;
import io.lakehop.mysql.mask.ColumnMasking;
import io.lakehop.mysql.schema.DefinitionComparison;
import io.lakehop.mysql.schema.InformationSchema;
import io.lakehop.mysql.schema.TableDefinition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.common.header.Header;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a table's definition from the server as it is now, and starts a read from there. This one
 * step serves a new table, DDL that can't be followed by its text, a purged binlog and a resync.
 *
 * <p>The definition is that of a known position. The table's events before it are skipped, since
 * the read covers them, and DDL after it is met before any row that it affects.
 */
final class Admission {
  private static final Logger LOG = LoggerFactory.getLogger(Admission.class);
  private static final String DROPPED = "It was dropped or renamed in MySQL.";
  private static final Duration LOOK_AHEAD = Duration.ofMinutes(2);

  private final Config config;
  private final MySqlSession session;
  private final InformationSchema catalog;
  private final Feeds feeds;
  private final RenamedColumnGuard exposure;
  private final RecordTimes times;
  private final Set<CapturedTable> unfit = new HashSet<>();

  /** How much may be done without asking. */
  enum Licence {
    /** Read it again, unless it is too large. */
    REFRESH,
    /** The same, for the work of an online schema change. */
    SWAP,
    /** Read it whatever its size. */
    RESYNC,
    /** Read it whatever its size, into a new generation. */
    REBUILD;

    boolean isLimited() {
      return this == REFRESH || this == SWAP;
    }
  }

  /** Why a table must be admitted again. */
  record Need(Licence licence, String reason) {}

  /** A table's definition at a position. It has none if it does not exist. */
  record Sighting(Optional<TableDefinition> definition, BinlogPosition position) {}

  Admission(
      Config config,
      MySqlSession session,
      InformationSchema catalog,
      Feeds feeds,
      RenamedColumnGuard exposure,
      RecordTimes times) {
    this.times = times;
    this.config = config;
    this.session = session;
    this.catalog = catalog;
    this.feeds = feeds;
    this.exposure = exposure;
  }

  /** Goes on with a table where the last run left it, or says why that is not enough. */
  Optional<Need> resume(CapturedTable table) {
    Feed feed = table.feed();
    TableDefinition known = table.history().definition();
    if (known != null && !new ColumnMasking(config).fits(known.schema())) {
      return Optional.of(
          new Need(
              Licence.RESYNC,
              "its column rules or the hash key changed, while its earlier rows stay as they were sent"));
    }
    if (feed == null || known == null || !DefinitionComparison.fitsConfig(known.schema(), config)) {
      return Optional.of(new Need(Licence.RESYNC, "its config changed"));
    }
    if (feed.mode() != feeds.modeOf(table)) {
      return Optional.of(new Need(Licence.REBUILD, "its mode changed"));
    }
    if (!table.phase().isFlowing()) {
      return Optional.of(new Need(Licence.REFRESH, "it missed changes while it was blocked"));
    }
    try {
      if (!feeds.reopen(table, feed)) {
        return Optional.of(new Need(Licence.REBUILD, "its topic was deleted"));
      }
      checkStillConcealed(known.schema());
    } catch (TableProblem problem) {
      table.block(problem.problem());
    }
    return Optional.empty();
  }

  /**
   * The config may no longer allow what it did. Describing a table judges its generated columns.
   */
  private void checkStillConcealed(TableSchema schema) {
    exposure.checkRenamed(schema);
    try {
      if (!schema.concealed().isEmpty()) {
        catalog.describe(schema.table());
      }
    } catch (TableLocked locked) {
      LOG.debug("{} is judged again after the DDL that locks it", schema.table(), locked);
    }
  }

  /** Stops a changelog that can't go on without a gap. Only a resync takes it up again. */
  void interrupt(CapturedTable table, BinlogPosition cause, String reason) {
    table.pauseRead();
    Problem block = table.problem();
    if (!catalog.isListed(table.name())) {
      table.retire(DROPPED);
    } else if (block == null || !block.code().needsResync()) {
      table.block(
          unfitness(table)
              .map(problem -> Resyncs.afterMending(table.name(), problem))
              .orElse(
                  Resyncs.gap(
                      table.name(), cause, block == null ? reason : Resyncs.reason(block))));
    }
    unfit.remove(table);
  }

  /**
   * Retires a stopped changelog whose table is gone, and blocks a retired one whose table is back.
   */
  void recheckStopped(CapturedTable table, BinlogPosition position) {
    if (catalog.isListed(table.name()) == (table.phase() == Phase.RETIRED)) {
      interrupt(table, position, "it was dropped and created again");
    }
  }

  /** Blocks a table for what the server has now, and may later not have. */
  void refuse(CapturedTable table, Problem problem) {
    table.block(problem);
    unfit.add(table);
  }

  /** The blocked tables that could not be mirrored as the server had them, and now can. */
  List<CapturedTable> mended(Predicate<TableName> hasObstacle) {
    unfit.removeIf(table -> table.phase() != Phase.BLOCKED);
    return unfit.stream().filter(table -> isFit(table) && !hasObstacle.test(table.name())).toList();
  }

  /** Why the table can't be mirrored as the server has it now, if that is known. */
  private Optional<Problem> unfitness(CapturedTable table) {
    try {
      catalog.define(table.name());
      return Optional.empty();
    } catch (TableProblem problem) {
      return Optional.of(problem.problem());
    } catch (TableLocked locked) {
      return Optional.empty();
    }
  }

  private boolean isFit(CapturedTable table) {
    try {
      return catalog.define(table.name()).isPresent();
    } catch (TableProblem | TableLocked still) {
      return false;
    }
  }

  void admit(CapturedTable table, BinlogPosition cause, Need need) {
    // Its own readers may be what a DDL statement is waiting for, and we would queue behind that.
    table.pauseRead();
    try {
      // If it can't be mirrored, DDL up to here has been judged too.
      table.redefineAt(session.position());
      unfit.add(table);
      Sighting now = sight(table.name());
      unfit.remove(table);
      table.redefineAt(now.position);
      if (now.definition.isEmpty()) {
        table.retire(DROPPED);
        return;
      }
      exposure.check(table.schema(), now.definition.get().schema(), need.licence == Licence.SWAP);
      readAfresh(table, table.history().versioned(now.definition.get(), name -> name), cause, need);
    } catch (TableProblem problem) {
      table.block(problem.problem());
    }
  }

  /**
   * If the binlog moves meanwhile, a definition counts once it is the same on both sides of a
   * position.
   */
  Sighting sight(TableName name) {
    BinlogPosition position = session.position();
    Optional<TableDefinition> definition = catalog.define(name);
    for (BinlogPosition later = session.position();
        !later.equals(position);
        later = session.position()) {
      Optional<TableDefinition> again = catalog.define(name);
      position = later;
      if (again.equals(definition)) {
        break;
      }
      definition = again;
    }
    return new Sighting(definition, position);
  }

  /**
   * Has all of a table read under a definition, in the same generation if that can hold it.
   *
   * @throws TableProblem if it can't be, or not without asking
   */
  void readAfresh(CapturedTable table, TableDefinition next, BinlogPosition cause, Need need) {
    TableSchema last = table.schema();
    Feed feed = table.feed();
    long rows = catalog.size(table.name()).rows();
    if (need.licence.isLimited()
        && feed != null
        && feed.loaded()
        && rows > config.requireMysql().autoResyncRows()) {
      throw new TableProblem(Resyncs.tooLarge(table.name(), rows, need.reason));
    }
    // A changelog keeps its history, whatever its columns become.
    boolean mayContinue =
        feeds.isBegunChangelog(table)
            || (need.licence != Licence.REBUILD
                && last != null
                && feed != null
                && !feed.draft()
                && DefinitionComparison.continues(last, next.schema()));
    boolean leavesGap = feeds.isBegunChangelog(table) && !table.phase().isFlowing();
    TableRead read = TableRead.due(cause, rows);
    String reason = feed == null ? null : need.reason;
    if (feeds.connect(table, next, mayContinue)) {
      table.topic().beginBackfill(requireNonNull(last).version());
    } else {
      read.startOffsets = table.topic().feed().firstOffsets();
      reason =
          reason == null
              ? null
              : reason + ". Readers keep its old lake table until the new one is whole";
    }
    if (leavesGap && !table.topic().isDraft()) {
      List<Header> headers = table.headers(Operation.GAP, cause, times.ofRead());
      table
          .topic()
          .send(
              0,
              null,
              null,
              RowHeaders.withBefore(
                  headers,
                  RowHeaders.gapCause(
                      "Changes are missing because " + Resyncs.reason(table.problem()) + ".")));
    }
    table.restart(read, reason);
  }

  /**
   * Takes a changelog through an online schema change, which keeps the table's rows, and says
   * whether it could. The server's definition is the one after the swap if no later DDL has touched
   * the table.
   */
  boolean followSwap(CapturedTable table, BinlogPosition swap) {
    table.pauseRead();
    try {
      Sighting now = sight(table.name());
      List<StatementEffect> ddl = new ArrayList<>();
      boolean scanned =
          BinlogScan.statements(
              config.requireMysql(),
              swap,
              now.position,
              LOOK_AHEAD,
              statement ->
                  Optional.of(StatementEffect.of(statement, catalog::fold))
                      .filter(
                          effect ->
                              effect.kind() != StatementEffect.Kind.WRITE
                                  && effect.touches().test(table.name()))
                      .ifPresent(ddl::add));
      if (!scanned || ddl.size() > 1 || now.definition.isEmpty()) {
        return false;
      }
      exposure.check(table.schema(), now.definition.get().schema(), true);
      TableSchema last = requireNonNull(table.schema());
      TableSchema next = now.definition.get().schema();
      feeds.define(table, table.history().versioned(now.definition.get(), name -> name));
      if (!DefinitionComparison.spellKeysAlike(last, next)
          || next.keyColumns().stream().anyMatch(column -> column.charset() != null)) {
        table.restartRunningRead();
      }
      return true;
    } catch (TableProblem problem) {
      table.block(problem.problem());
      return true;
    } catch (TableLocked locked) {
      return false;
    }
  }

  /** Has a flowing table read again, with no break in its changes. */
  void readAgain(CapturedTable table, BinlogPosition cause, String reason) {
    if (feeds.isBegunChangelog(table)) {
      table.block(Resyncs.gap(table.name(), cause, reason));
    } else if (table.topic().isDraft()) {
      table.pauseRead();
    } else {
      table.readAgain(
          cause,
          reason,
          () -> catalog.size(table.name()).rows(),
          config.requireMysql().autoResyncRows());
    }
  }

  /** Adds all rows to a changelog once more, if that can be done with no break in its changes. */
  boolean addRowsAgain(CapturedTable table, BinlogPosition cause, String reason) {
    if (!feeds.isBegunChangelog(table) || !table.phase().isFlowing()) {
      return false;
    }
    table.doubt(cause);
    table.readAgain(cause, reason, () -> catalog.size(table.name()).rows(), Long.MAX_VALUE);
    return true;
  }
}
