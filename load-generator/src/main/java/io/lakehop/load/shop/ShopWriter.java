package io.lakehop.load.shop;

import io.lakehop.load.run.WorkerThreads;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/** One connection, which applies a planner's changes a transaction at a time. */
record ShopWriter(
    Connection connection,
    ChangePlanner planner,
    ChangeRun run,
    Function<SQLException, RuntimeException> explain)
    implements WorkerThreads.Worker {
  private static final int DEADLOCK = 1213;
  private static final int MOST_ATTEMPTS = 100;
  private static final int BATCH_CHARS = 1 << 20;

  @Override
  public boolean canGoOn() {
    return planner.hasNext();
  }

  @Override
  public long write(int size, long dueAt) {
    List<ChangePlanner.Change> changes = planner.next(size);
    try {
      List<Integer> counts = commit(changes);
      run.time(dueAt);
      Set<ShopTable> missed = new HashSet<>();
      long rows = 0;
      for (int i = 0; i < changes.size(); i++) {
        run.count(changes.get(i).operation(), counts.get(i));
        rows += counts.get(i);
        if (counts.get(i) == 0) {
          missed.add(changes.get(i).table());
        }
      }
      for (ShopTable table : missed) {
        findEnd(table);
      }
      return rows;
    } catch (SQLException e) {
      throw explain.apply(e);
    }
  }

  /** Retries after a deadlock: threads change different rows, but briefly lock each other's. */
  private List<Integer> commit(List<ChangePlanner.Change> changes) throws SQLException {
    for (int attempt = 1; ; attempt++) {
      try {
        List<Integer> counts = execute(changes);
        connection.commit();
        return counts;
      } catch (SQLException e) {
        if (e.getErrorCode() != DEADLOCK || attempt == MOST_ATTEMPTS) {
          throw e;
        }
        connection.rollback();
      }
    }
  }

  /** Returns how many rows each statement changed. */
  private List<Integer> execute(List<ChangePlanner.Change> changes) throws SQLException {
    List<Integer> counts = new ArrayList<>();
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      while (counts.size() < changes.size()) {
        for (int next = counts.size(), chars = 0;
            next < changes.size() && chars < BATCH_CHARS;
            next++) {
          String sql = planner.sql(changes.get(next));
          statement.addBatch(sql);
          chars += sql.length();
        }
        IntStream.of(statement.executeBatch()).forEach(counts::add);
      }
    }
    return counts;
  }

  /** Looks up the thread's highest id after a miss, which means the last rows may be gone. */
  private void findEnd(ShopTable table) throws SQLException {
    IdRange ids = planner.ids(table);
    try (Statement statement = connection.createStatement();
        ResultSet last =
            statement.executeQuery(
                "SELECT id FROM "
                    + table.sqlName()
                    + " WHERE "
                    + ids.condition()
                    + " ORDER BY id DESC LIMIT 1")) {
      ids.endAt(last.next() ? last.getLong(1) : 0);
    }
    connection.commit();
  }
}
