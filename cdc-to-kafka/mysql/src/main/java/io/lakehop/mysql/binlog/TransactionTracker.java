package io.lakehop.mysql.binlog;

import static java.util.Objects.requireNonNull;

import io.lakehop.model.schema.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Tracks transaction boundaries, and reports the tables whose logged rows may not have committed.
 *
 * <p>An XA transaction logs its rows when it is prepared, and may still be rolled back, so its rows
 * are buffered until it commits. If they exceed the buffer or were logged before a restart, its
 * tables are reported as unknown instead.
 */
final class TransactionTracker {
  private static final Pattern XA =
      Pattern.compile("XA (START|END|COMMIT|ROLLBACK) (\\S+).*", Pattern.DOTALL);
  private static final int MARIADB_STANDALONE = 1;
  private static final int MARIADB_PREPARED_XA = 64;
  private static final long MAX_HELD_BYTES = 64 << 20;
  private static final int BYTES_PER_EVENT = 1000;

  private final BinlogListener listener;
  private final Set<TableName> touched = new HashSet<>();
  private final Map<String, XaTransaction> prepared = new HashMap<>();
  private final AtomicLong count = new AtomicLong();
  private boolean open;
  private boolean manyStatements;
  private @Nullable XaTransaction xa;
  private String xid = "";
  private long heldBytes;

  private static final class XaTransaction {
    final Set<TableName> tables = new TreeSet<>();
    final List<RowsEvent> rows = new ArrayList<>();
    final List<LoggedStatement> statements = new ArrayList<>();
    long bytes;
    boolean isWhole = true;
  }

  TransactionTracker(BinlogListener listener, Map<String, List<TableName>> preparedXa) {
    this.listener = listener;
    preparedXa.forEach(
        (id, tables) -> {
          XaTransaction held = new XaTransaction();
          held.tables.addAll(tables);
          held.isWhole = false;
          prepared.put(id, held);
        });
  }

  boolean isOpen() {
    return open;
  }

  boolean isXa() {
    return xa != null;
  }

  long count() {
    return count.get();
  }

  /**
   * The tables of each prepared XA transaction, omitting any that logged a statement, since a
   * statement may have written any table.
   */
  Map<String, List<TableName>> preparedXa() {
    return prepared.entrySet().stream()
        .filter(entry -> entry.getValue().statements.isEmpty())
        .collect(
            Collectors.toMap(Map.Entry::getKey, entry -> List.copyOf(entry.getValue().tables)));
  }

  void begin() {
    abandon();
    open = true;
  }

  /** MariaDB's GTID event has flags where MySQL logs BEGIN or XA START. */
  void beginMariaDb(int flags) {
    begin();
    manyStatements = (flags & MARIADB_STANDALONE) == 0;
    xa = (flags & MARIADB_PREPARED_XA) == 0 ? null : new XaTransaction();
  }

  void touch(TableName table) {
    touched.add(table);
  }

  boolean touchedNothing() {
    return touched.isEmpty();
  }

  /** Buffers a rows event of the current XA transaction. */
  void hold(RowsEvent rows, int bytes) {
    XaTransaction held = requireNonNull(xa);
    if (heldBytes + bytes > MAX_HELD_BYTES) {
      release(held);
    } else if (held.isWhole) {
      held.rows.add(rows);
      held.bytes += bytes + BYTES_PER_EVENT;
      heldBytes += bytes + BYTES_PER_EVENT;
    }
  }

  private void release(@Nullable XaTransaction held) {
    if (held != null) {
      heldBytes -= held.bytes;
      held.bytes = 0;
      held.rows.clear();
      held.isWhole = false;
    }
  }

  /** {@code takesEffect} is false for the start or rollback of MariaDB's two-phase ALTER. */
  void statement(LoggedStatement statement, boolean takesEffect) {
    String sql = statement.sql();
    if (sql.equals("BEGIN")) {
      open = true;
      manyStatements = true;
    } else if (sql.equals("COMMIT")) {
      commit();
    } else if (sql.equals("ROLLBACK")) {
      abandon();
    } else if (sql.startsWith("ROLLBACK TO ")) {
      rollBackPart();
    } else if (!sql.startsWith("SAVEPOINT ") && !sql.startsWith("RELEASE SAVEPOINT ")) {
      Matcher command = XA.matcher(sql);
      if (command.matches()) {
        xa(command.group(1), command.group(2));
      } else if (xa != null) {
        xa.statements.add(statement);
      } else if (takesEffect) {
        listener.statement(statement);
        manyStatements |= sql.endsWith("START TRANSACTION");
      }
      if (!manyStatements) {
        commit();
      }
    }
  }

  private void rollBackPart() {
    if (xa == null) {
      reportUnknown(touched, "a transaction went back to a savepoint after its rows were logged");
    }
    release(xa);
  }

  private void xa(String verb, String id) {
    switch (verb) {
      case "START" -> {
        open = true;
        manyStatements = true;
        xa = new XaTransaction();
      }
      case "END" -> xid = id;
      case "COMMIT" -> commitXa(prepared.remove(id));
      default -> release(prepared.remove(id));
    }
  }

  void prepareXa(boolean commitsAtOnce) {
    if (!commitsAtOnce && xa != null) {
      xa.tables.addAll(touched);
      release(prepared.put(xid, xa));
      xa = null;
    }
    commit();
  }

  private void commitXa(@Nullable XaTransaction held) {
    if (held == null) {
      listener.allRowsUnknown("an XA transaction committed whose rows were not seen");
      return;
    }
    for (RowsEvent rows : held.rows) {
      if (listener.wants(rows.map().table())) {
        listener.rows(rows);
      }
    }
    held.statements.forEach(listener::statement);
    if (!held.isWhole) {
      reportUnknown(
          held.tables,
          "an XA transaction changed it, whose rows could not be held until its commit");
    }
    release(held);
  }

  void commit() {
    if (xa != null) {
      xa.tables.addAll(touched);
      commitXa(xa);
    }
    end();
  }

  /** Ends a transaction that was logged but not committed, if there is one. */
  void abandon() {
    if (open) {
      reportUnknown(touched, "a transaction was logged but not committed");
      end();
    }
  }

  private void end() {
    open = false;
    manyStatements = false;
    release(xa);
    xa = null;
    touched.clear();
    count.incrementAndGet();
  }

  private void reportUnknown(Set<TableName> tables, String reason) {
    tables.forEach(table -> listener.rowsUnknown(table, reason));
  }
}
