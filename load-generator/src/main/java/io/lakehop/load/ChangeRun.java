package io.lakehop.load;

import io.lakehop.load.ChangePlanner.Change;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Applies changes in small transactions until a limit is reached.
 *
 * <p>One connection applies them all, and a transaction's size follows from the limits alone, so
 * the server's speed decides when a change happens but never what it is.
 */
final class ChangeRun {
  private static final int MOST_CHANGES_PER_TRANSACTION = 20;
  private static final int TRANSACTIONS_PER_SECOND = 100;

  private final Connection connection;
  private final ChangePlanner planner;
  private final Limits limits;
  private final ProgressMeter meter;
  private final Map<Operation, Long> changed = new EnumMap<>(Operation.class);

  ChangeRun(
      Connection connection, ChangePlanner planner, Limits limits, Consumer<Progress> progress) {
    this.connection = connection;
    this.planner = planner;
    this.limits = limits;
    this.meter = new ProgressMeter("Changing", limits.changes(), limits.duration(), progress);
  }

  Report run(BooleanSupplier stop) throws SQLException {
    Pacer pacer = new Pacer(limits.changesPerSecond());
    while (changesLeft() > 0 && meter.hasTimeLeft() && planner.hasNext() && !stop.getAsBoolean()) {
      Duration wait = pacer.waitAt(meter.elapsed());
      if (wait.isZero()) {
        long rows = commit((int) Math.min(transactionSize(), changesLeft()));
        pacer.did(rows, meter.elapsed());
        meter.add(rows);
      } else {
        Pacer.pause(wait);
      }
    }
    meter.finish();
    return new Report(
        changed.getOrDefault(Operation.INSERT, 0L),
        changed.getOrDefault(Operation.UPDATE, 0L),
        changed.getOrDefault(Operation.DELETE, 0L),
        meter.elapsed());
  }

  private long changesLeft() {
    return limits.changes().orElse(Long.MAX_VALUE) - meter.done();
  }

  private int transactionSize() {
    int rate = limits.changesPerSecond();
    return rate == 0
        ? MOST_CHANGES_PER_TRANSACTION
        : Math.max(1, Math.min(MOST_CHANGES_PER_TRANSACTION, rate / TRANSACTIONS_PER_SECOND));
  }

  /** Returns how many rows the transaction changed. */
  private long commit(int size) throws SQLException {
    List<Change> changes = new ArrayList<>();
    int[] counts;
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      while (changes.size() < size) {
        Change change = planner.next();
        changes.add(change);
        statement.addBatch(change.sql());
      }
      counts = statement.executeBatch();
    }
    connection.commit();
    long rows = 0;
    for (int i = 0; i < size; i++) {
      changed.merge(changes.get(i).operation(), (long) counts[i], Long::sum);
      rows += counts[i];
    }
    if (rows < size) {
      planner.findTableEnds();
    }
    return rows;
  }
}
