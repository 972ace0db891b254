package io.lakehop.cdc.capture;

import static java.util.Objects.requireNonNull;

import io.lakehop.cdc.lifecycle.Event;
import io.lakehop.cdc.progress.MarkTracker;
import io.lakehop.cdc.table.CapturedTable;
import io.lakehop.cdc.table.ForeignKeyCache;
import io.lakehop.kafka.protocol.RowHeaders;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.position.Operation;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.mysql.binlog.BinlogListener;
import io.lakehop.mysql.binlog.LoggedStatement;
import io.lakehop.mysql.binlog.RowsEvent;
import io.lakehop.mysql.binlog.TableMap;
import io.lakehop.mysql.connect.MySqlSession;
import io.lakehop.mysql.ddl.StatementEffect;
import io.lakehop.mysql.ddl.TableSet;
import io.lakehop.mysql.encode.BinlogEncoder;
import io.lakehop.mysql.encode.EncodedRow;
import io.lakehop.mysql.encode.ServerText;
import io.lakehop.mysql.encode.StaleSchema;
import io.lakehop.mysql.encode.UnreadableRow;
import io.lakehop.mysql.schema.CascadeGraph;
import io.lakehop.mysql.schema.InformationSchema;
import io.lakehop.mysql.schema.ShadowTables;
import io.lakehop.mysql.schema.StorageEngines;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * Sends the binlog's row changes to their topics. Rows that are sent never go through the
 * lifecycle, which hears only of changes that can't be sent or that the binlog leaves out.
 */
final class ChangePublisher implements BinlogListener {
  private static final String THROUGH_MERGE = "it may have been written through a MERGE table";

  private final Config config;
  private final InformationSchema catalog;
  private final MarkTracker marks;
  private final CutSchedule cuts;
  private final ForeignKeyCache foreignKeys;
  private final IndirectWrites indirectWrites;
  private final Set<TableName> updatedUnderLaterKeys = new HashSet<>();
  private final boolean wasBehind;
  private final TableRegistry tables;
  private final DdlHandler ddlHandler;
  private final ServerText server;
  private final Supplier<BinlogPosition> position;

  /**
   * Makes the listener.
   *
   * @param position gives the start of the transaction that is being decoded
   * @param wasBehind whether the last run ended with binlog left to read
   */
  ChangePublisher(
      Config config,
      MySqlSession session,
      TableRegistry tables,
      DdlHandler ddlHandler,
      MarkTracker marks,
      CutSchedule cuts,
      Supplier<BinlogPosition> position,
      boolean wasBehind) {
    this.wasBehind = wasBehind;
    this.config = config;
    this.tables = tables;
    this.ddlHandler = ddlHandler;
    this.server = new ServerText(session);
    this.catalog = ddlHandler.catalog();
    this.marks = marks;
    this.cuts = cuts;
    this.foreignKeys = tables.foreignKeys();
    this.indirectWrites = new IndirectWrites(catalog, tables);
    this.position = position;
  }

  @Override
  public void begin(Commit commit) {
    cuts.begin(commit, position.get());
  }

  @Override
  public void openedTogether(List<TableMap> opened) {
    indirectWrites.partsAmong(opened).forEach(part -> rowsUnknown(part, THROUGH_MERGE));
  }

  @Override
  public boolean wants(TableName name) {
    return tables.get(name) != null || foreignKeys.cascades().from(name).isSomething();
  }

  @Override
  public void rows(RowsEvent event) {
    cuts.beforeChange();
    TableName name = event.map().table();
    followCascades(event, foreignKeys.cascades().from(name));
    CapturedTable table = tables.get(name);
    if (table == null || !table.followsAt(position.get()) || !table.takesChangeAt(position.get())) {
      return;
    }
    try {
      BinlogEncoder encoder = table.encoder(event.map(), server, config.requireMysql());
      if (!event.isComplete(encoder.width())) {
        tables.rowsUnknown(name, position.get(), "a session logged only part of a row");
      } else if (table.topic().mode() == Mode.CHANGELOG) {
        sendToChangelog(event, table, encoder, marks.times().ofChange());
      } else {
        sendToMirror(event, table, encoder, marks.times().ofChange());
      }
    } catch (UnreadableRow unreadable) {
      tables.rowsUnknown(name, position.get(), String.valueOf(unreadable.getMessage()));
    } catch (StaleSchema stale) {
      int version = requireNonNull(table.schema()).version();
      tables
          .lifecycle()
          .fire(
              table,
              new Event.RowMisfit(position.get(), version, String.valueOf(stale.getMessage())));
    } catch (TableProblem problem) {
      tables.lifecycle().fire(table, new Event.RowRejected(position.get(), problem.problem()));
    }
  }

  private void sendToMirror(
      RowsEvent event, CapturedTable table, BinlogEncoder encoder, long micros) {
    BinlogPosition at = position.get();
    List<Header> headers = table.headers(event.operation(), at, micros);
    event.forEachRow(
        (before, after) -> {
          if (event.operation() == Operation.DELETE) {
            table.sendDelete(encoder.key(before), at, micros, headers);
            return;
          }
          EncodedRow row = encoder.row(before, after);
          if (event.operation() == Operation.UPDATE && encoder.keyMayDiffer(before, after)) {
            byte[] oldKey = encoder.key(before);
            if (!Arrays.equals(oldKey, row.key())) {
              table.sendDelete(oldKey, at, micros, table.headers(Operation.DELETE, at, micros));
              table.sendInsert(row, at, micros, table.headers(Operation.INSERT, at, micros));
              return;
            }
          }
          if (event.operation() == Operation.INSERT) {
            table.sendInsert(row, at, micros, headers);
          } else {
            table.sendChange(row, headers);
          }
        });
  }

  private void sendToChangelog(
      RowsEvent event, CapturedTable table, BinlogEncoder encoder, long micros) {
    BinlogPosition at = position.get();
    List<Header> headers = table.headers(event.operation(), at, micros);
    event.forEachRow(
        (before, after) -> {
          if (event.operation() == Operation.INSERT) {
            table.sendChange(encoder.row(after), headers);
            return;
          }
          EncodedRow old = encoder.row(before);
          EncodedRow row =
              event.operation() == Operation.DELETE ? null : encoder.row(before, after);
          if (row == null || Arrays.equals(old.key(), row.key())) {
            sendWithBefore(table, old, row, headers);
          } else {
            sendWithBefore(table, old, null, table.headers(Operation.DELETE, at, micros));
            table.sendChange(row, table.headers(Operation.INSERT, at, micros));
          }
        });
  }

  /** Sends a changelog's update, or its delete if {@code after} is null. */
  private static void sendWithBefore(
      CapturedTable table, EncodedRow before, @Nullable EncodedRow after, List<Header> headers) {
    long bytes =
        (long) before.key().length
            + before.value().length
            + (after == null ? 0 : after.value().length);
    if (bytes > table.topic().maxRowBytes()) {
      throw new TableProblem(
          ProblemCode.ROW_TOO_LARGE,
          "An update takes %,d bytes as JSON, with the row before it, and its topic takes %,d. Shrink or delete the row, then run %s."
              .formatted(bytes, table.topic().maxRowBytes(), table.name().resyncCommand()));
    }
    List<Header> all = RowHeaders.withBefore(headers, before.value());
    if (after == null) {
      table.sendDelete(before.key(), all);
    } else {
      table.sendChange(after, all);
    }
  }

  private void followCascades(RowsEvent event, CascadeGraph.Reach reach) {
    if (!reach.isSomething() || event.operation() == Operation.INSERT) {
      return;
    }
    Set<TableName> reached = new HashSet<>();
    if (event.operation() == Operation.DELETE) {
      reached.addAll(reach.onDelete());
    } else {
      if (foreignKeys.wereAheadOf(position.get())) {
        updatedUnderLaterKeys.add(event.map().table());
      }
      reach
          .onUpdate()
          .forEach(
              (column, children) -> {
                if (column < 0 || column >= event.map().columns().size() || !event.isReadable()) {
                  reached.addAll(children);
                } else {
                  event.forEachRow(
                      (before, after) -> {
                        if (after.mayDiffer(before, column)) {
                          reached.addAll(children);
                        }
                      });
                }
              });
    }
    cascaded(event.map().table(), reached);
  }

  private void cascaded(TableName parent, Set<TableName> children) {
    for (TableName child : children) {
      tables.rowsUnknown(
          child, position.get(), "a foreign key may have passed on a change to " + parent);
    }
  }

  @Override
  public void statement(LoggedStatement statement) {
    StatementEffect effect = StatementEffect.of(statement, catalog::fold);
    if (effect.kind() != StatementEffect.Kind.WRITE) {
      indirectWrites.forget();
    }
    if (effect.kind() != StatementEffect.Kind.NONE
        && tables.all().stream().map(CapturedTable::name).anyMatch(effect.touches())) {
      cuts.beforeChange();
      // A statement may send no record, but a cut that shows it must not have an earlier time.
      marks.times().ofChange();
    }
    switch (effect.kind()) {
      case NONE -> {}
      case GRANT -> tables.granted();
      case ALTER, TRUNCATE, REPLACE, UNKNOWN -> follow(statement, effect);
      case WRITE -> {
        TableSet written =
            indirectWrites.mayReachFurther(statement, effect.touches())
                ? TableSet.ALL
                : effect.touches();
        tables.rowsUnknown(
            written,
            position.get(),
            "a session logged a statement in place of its rows (if that is how a tool keeps its own table, add that table to mysql.exclude)");
        cascadeAnyChange(written);
      }
    }
  }

  private void follow(LoggedStatement statement, StatementEffect ddl) {
    boolean keysWereAhead = foreignKeys.wereAheadOf(position.get());
    if (ddl.kind() == StatementEffect.Kind.TRUNCATE) {
      ddl.touches()
          .names()
          .orElse(List.of())
          .forEach(
              name ->
                  tables.rowsUnknown(indirectWrites.partsOf(name), position.get(), THROUGH_MERGE));
    }

    ddlHandler.follow(statement, ddl, position.get());
    if (keysWereAhead) {
      catchUpOnCascades(ddl);
    }
  }

  /** A table without transactions keeps a write that the crash cut off before it was logged. */
  @Override
  public void serverCrashed() {
    String lapses = marks.lapses();
    if (!lapses.isEmpty()) {
      allRowsUnknown("MySQL crashed with " + lapses + ", so its binlog may differ from its tables");
      return;
    }
    tables.rowsUnknown(
        table ->
            catalog
                .engine(table)
                .filter(engine -> !StorageEngines.isTransactional(engine))
                .isPresent(),
        position.get(),
        "MySQL crashed, and its engine has no transactions");
  }

  @Override
  public void rowsUnknown(TableName table, String reason) {
    tables.rowsUnknown(table, position.get(), reason);
    cascadeAnyChange(table);
  }

  /**
   * Makes up for cascades that may have been missed, because rows before this DDL were checked
   * against the foreign keys and column positions as they are after it.
   */
  private void catchUpOnCascades(StatementEffect ddl) {
    if (ddl.dropsConstraint()) {
      tables.rowsUnknown(
          ddl.touches()
              .or(table -> ShadowTables.successorsOf(table).stream().anyMatch(ddl.touches())),
          position.get(),
          "it lost a constraint, which may have been a foreign key that cascaded");
    }
    if (ddl.mayChangeForeignKeys()) {
      cascadeAnyChange(ddl.touches());
    } else if (ddl.movesColumns()
        && (wasBehind || updatedUnderLaterKeys.stream().anyMatch(ddl.touches()))) {
      CascadeGraph cascades = foreignKeys.cascades();
      for (TableName parent : cascades.parents().stream().filter(ddl.touches()).toList()) {
        cascades.from(parent).onUpdate().values().forEach(children -> cascaded(parent, children));
      }
    }
  }

  private void cascadeAnyChange(TableSet changed) {
    foreignKeys.cascades().parents().stream().filter(changed).forEach(this::cascadeAnyChange);
  }

  private void cascadeAnyChange(TableName parent) {
    cascaded(parent, foreignKeys.cascades().from(parent).onAnyChange());
  }

  @Override
  public void allRowsUnknown(String reason) {
    tables.rowsUnknown(table -> true, position.get(), reason);
  }
}
