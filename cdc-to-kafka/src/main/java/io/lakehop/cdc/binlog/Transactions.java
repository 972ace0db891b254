package io.lakehop.cdc.binlog;

import io.lakehop.contract.wire.TableName;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Follows the binlog's transactions, and reports those whose logged rows can't be taken as they
 * are.
 *
 * <p>An XA transaction logs its rows when it is prepared, and may be rolled back after that. Its
 * rows are therefore never applied: its tables are read again once it commits.
 */
final class Transactions {
  private static final Pattern XA =
      Pattern.compile("XA (START|END|COMMIT|ROLLBACK) (\\S+).*", Pattern.DOTALL);
  private static final int MARIADB_STANDALONE = 1;
  private static final int MARIADB_PREPARED_XA = 64;

  private final BinlogListener listener;
  private final Set<TableName> touched = new HashSet<>();
  private final Map<String, Set<TableName>> prepared = new HashMap<>();
  private final AtomicLong count = new AtomicLong();
  private boolean open;
  private boolean manyStatements;
  private boolean xa;
  private String xid = "";

  Transactions(BinlogListener listener) {
    this.listener = listener;
  }

  boolean isOpen() {
    return open;
  }

  boolean isXa() {
    return xa;
  }

  long count() {
    return count.get();
  }

  void begin() {
    abandon();
    open = true;
  }

  /** MariaDB says in flags what MySQL says with BEGIN or XA START. */
  void beginMariaDb(int flags) {
    begin();
    manyStatements = (flags & MARIADB_STANDALONE) == 0;
    xa = (flags & MARIADB_PREPARED_XA) != 0;
  }

  void touch(TableName table) {
    touched.add(table);
  }

  boolean touchedNothing() {
    return touched.isEmpty();
  }

  void statement(String database, String sql) {
    if (sql.equals("BEGIN")) {
      open = true;
      manyStatements = true;
    } else if (sql.equals("COMMIT")) {
      commit();
    } else if (sql.equals("ROLLBACK")) {
      abandon();
    } else if (sql.startsWith("ROLLBACK TO ")) {
      distrust(touched, "a transaction went back to a savepoint after its rows were logged");
    } else if (!sql.startsWith("SAVEPOINT ")) {
      Matcher command = XA.matcher(sql);
      if (command.matches()) {
        xa(command.group(1), command.group(2));
      } else {
        listener.statement(database, sql);
        manyStatements |= sql.endsWith("START TRANSACTION");
      }
      if (!manyStatements) {
        commit();
      }
    }
  }

  private void xa(String verb, String id) {
    switch (verb) {
      case "START" -> {
        open = true;
        manyStatements = true;
        xa = true;
      }
      case "END" -> xid = id;
      case "COMMIT" -> commitXa(id);
      default -> prepared.remove(id);
    }
  }

  void prepareXa(boolean commitsAtOnce) {
    prepared.put(xid, Set.copyOf(touched));
    if (commitsAtOnce) {
      commitXa(xid);
    }
    end();
  }

  private void commitXa(String id) {
    Set<TableName> tables = prepared.remove(id);
    if (tables == null || tables.isEmpty()) {
      listener.allRowsUnknown("an XA transaction committed whose rows were not seen");
    } else {
      distrust(tables, "an XA transaction changed it");
    }
  }

  void commit() {
    if (xa) {
      distrust(touched, "an XA transaction changed it");
    }
    end();
  }

  /** Ends a transaction that was logged but not committed, if there is one. */
  void abandon() {
    if (open) {
      distrust(touched, "a transaction was logged but not committed");
      end();
    }
  }

  private void end() {
    open = false;
    manyStatements = false;
    xa = false;
    touched.clear();
    count.incrementAndGet();
  }

  private void distrust(Set<TableName> tables, String reason) {
    tables.forEach(table -> listener.rowsUnknown(table, reason));
  }
}
