package io.lakehop.cdc.capture;

import io.lakehop.cdc.binlog.BinlogListener;
import io.lakehop.cdc.binlog.LoggedStatement;
import io.lakehop.cdc.binlog.RowsEvent;
import io.lakehop.cdc.ddl.StatementEffect;
import io.lakehop.cdc.encode.BinlogEncoder;
import io.lakehop.cdc.encode.EncodedRow;
import io.lakehop.cdc.encode.ServerText;
import io.lakehop.cdc.encode.StaleSchema;
import io.lakehop.cdc.encode.UnreadableRow;
import io.lakehop.cdc.server.Cascades;
import io.lakehop.cdc.server.Shadows;
import io.lakehop.contract.config.Config;
import io.lakehop.contract.error.TableProblem;
import io.lakehop.contract.wire.BinlogPosition;
import io.lakehop.contract.wire.Mode;
import io.lakehop.contract.wire.RowHeaders.Operation;
import io.lakehop.contract.wire.TableName;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.common.header.Header;

/**
 * Sends the binlog's changes to their topics, and has tables read again for those it leaves out.
 */
final class Changes implements BinlogListener {
  private final Config config;
  private final KeyClashes clashes = new KeyClashes();
  private final Map<TableName, Boolean> hasConfiguredKey = new HashMap<>();
  private final Set<TableName> updatedUnderLaterKeys = new HashSet<>();
  private final boolean wasBehind;
  private final Tables tables;
  private final ServerText server;
  private final Supplier<BinlogPosition> position;

  /**
   * Makes the listener.
   *
   * @param position gives the start of the transaction being heard
   * @param wasBehind whether the last run ended with binlog left to read
   */
  Changes(
      Config config,
      Tables tables,
      ServerText server,
      Supplier<BinlogPosition> position,
      boolean wasBehind) {
    this.wasBehind = wasBehind;
    this.config = config;
    this.tables = tables;
    this.server = server;
    this.position = position;
  }

  @Override
  public boolean wants(TableName name) {
    return tables.get(name) != null || tables.cascades().from(name).isSomething();
  }

  @Override
  public void rows(RowsEvent event, long sourceTime) {
    TableName name = event.map().table();
    followCascades(event, tables.cascades().from(name));
    CapturedTable table = tables.get(name);
    if (table == null || !table.followsAt(position.get()) || !table.takesChangeAt(position.get())) {
      return;
    }
    try {
      BinlogEncoder encoder = table.encoder(event.map(), server, config.requireMysql());
      if (!event.isComplete(encoder.width())) {
        tables.rowsUnknown(name, position.get(), "a session logged only part of a row");
      } else if (table.topic().mode() == Mode.CHANGELOG) {
        log(event, table, encoder, sourceTime);
      } else {
        send(event, table, encoder, sourceTime);
      }
    } catch (UnreadableRow unreadable) {
      tables.rowsUnknown(name, position.get(), String.valueOf(unreadable.getMessage()));
    } catch (StaleSchema stale) {
      tables.misfit(table, position.get(), String.valueOf(stale.getMessage()));
    } catch (TableProblem problem) {
      tables.refuse(table, position.get(), problem);
    }
  }

  private void send(RowsEvent event, CapturedTable table, BinlogEncoder encoder, long sourceTime) {
    List<Header> headers = table.headers(event.operation(), position.get(), sourceTime);
    event.forEachRow(
        (before, after) -> {
          if (event.operation() == Operation.DELETE) {
            giveUp(table, encoder.key(before), headers);
            return;
          }
          EncodedRow row = encoder.row(after);
          if (event.operation() == Operation.UPDATE && encoder.keyMayDiffer(before, after)) {
            byte[] oldKey = encoder.key(before);
            if (!Arrays.equals(oldKey, row.key())) {
              giveUp(table, oldKey, table.headers(Operation.DELETE, position.get(), sourceTime));
              take(table, row, table.headers(Operation.INSERT, position.get(), sourceTime));
              return;
            }
          }
          if (event.operation() == Operation.INSERT) {
            take(table, row, headers);
          } else {
            table.sendChange(row, headers);
          }
        });
  }

  private void log(RowsEvent event, CapturedTable table, BinlogEncoder encoder, long sourceTime) {
    List<Header> headers = table.headers(event.operation(), position.get(), sourceTime);
    event.forEachRow(
        (before, after) -> {
          if (event.operation() == Operation.INSERT) {
            table.sendChange(encoder.row(after), headers);
            return;
          }
          EncodedRow old = encoder.row(before);
          EncodedRow row = event.operation() == Operation.DELETE ? null : encoder.row(after);
          if (row == null || Arrays.equals(old.key(), row.key())) {
            table.sendWithBefore(old, row, headers);
          } else {
            table.sendWithBefore(
                old, null, table.headers(Operation.DELETE, position.get(), sourceTime));
            table.sendChange(row, table.headers(Operation.INSERT, position.get(), sourceTime));
          }
        });
  }

  private void take(CapturedTable table, EncodedRow row, List<Header> headers) {
    if (hasConfiguredKey.computeIfAbsent(
        table.name(), name -> config.optionsFor(name).key() != null)) {
      clashes.taken(table.name(), row.key(), position.get());
    }
    table.sendChange(row, headers);
  }

  private void giveUp(CapturedTable table, byte[] key, List<Header> headers) {
    if (hasConfiguredKey.getOrDefault(table.name(), false)
        && clashes.mayBeShared(table.name(), key, position.get())) {
      tables.rowsUnknown(
          table.name(), position.get(), "two rows may have shared its configured key for a moment");
    } else {
      table.sendDelete(key, headers);
    }
  }

  private void followCascades(RowsEvent event, Cascades.Reach reach) {
    if (!reach.isSomething() || event.operation() == Operation.INSERT) {
      return;
    }
    Set<TableName> reached = new HashSet<>();
    if (event.operation() == Operation.DELETE) {
      reached.addAll(reach.onDelete());
    } else {
      if (tables.cascadesWereAheadOf(position.get())) {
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
  public void statement(LoggedStatement statement, long sourceTime) {
    StatementEffect effect = tables.effectOf(statement);
    switch (effect.kind()) {
      case NONE -> {}
      case ALTER, TRUNCATE, REPLACE, UNKNOWN -> {
        boolean keysWereAhead = tables.cascadesWereAheadOf(position.get());
        tables.follow(statement, effect, position.get(), sourceTime);
        if (keysWereAhead) {
          catchUpOnCascades(effect);
        }
      }
      case WRITE -> {
        tables.rowsUnknown(
            effect.touches(), position.get(), "a session logged a statement in place of its rows");
        cascadeAnyChange(effect);
      }
    }
  }

  @Override
  public void rowsUnknown(TableName table, String reason) {
    tables.rowsUnknown(table, position.get(), reason);
    cascadeAnyChange(table);
  }

  /** Rows before this DDL were judged by the foreign keys, and the places of columns, after it. */
  private void catchUpOnCascades(StatementEffect ddl) {
    if (ddl.dropsConstraint()) {
      tables.rowsUnknown(
          ddl.touches().or(table -> Shadows.successorsOf(table).stream().anyMatch(ddl.touches())),
          position.get(),
          "it lost a constraint, which may have been a foreign key that cascaded");
    }
    if (ddl.mayChangeForeignKeys()) {
      cascadeAnyChange(ddl);
    } else if (ddl.movesColumns()
        && (wasBehind || updatedUnderLaterKeys.stream().anyMatch(ddl.touches()))) {
      Cascades cascades = tables.cascades();
      for (TableName parent : cascades.parents().stream().filter(ddl.touches()).toList()) {
        cascades.from(parent).onUpdate().values().forEach(children -> cascaded(parent, children));
      }
    }
  }

  private void cascadeAnyChange(StatementEffect effect) {
    tables.cascades().parents().stream().filter(effect.touches()).forEach(this::cascadeAnyChange);
  }

  private void cascadeAnyChange(TableName parent) {
    cascaded(parent, tables.cascades().from(parent).onAnyChange());
  }

  @Override
  public void allRowsUnknown(String reason) {
    tables.rowsUnknown(table -> true, position.get(), reason);
  }
}
