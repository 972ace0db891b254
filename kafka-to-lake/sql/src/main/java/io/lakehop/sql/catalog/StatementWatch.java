package io.lakehop.sql.catalog;

import static io.lakehop.sql.check.SqlErrors.badQuery;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.flink.table.catalog.ObjectPath;
import org.jspecify.annotations.Nullable;

/**
 * Records what one statement does with the Iceberg catalog, to catch or correct the cases where
 * Flink or Iceberg would silently give a wrong result.
 */
public final class StatementWatch {
  private final Map<ObjectPath, String> times = new HashMap<>();
  private final Set<String> travelled = new HashSet<>();
  private final List<Runnable> afterWriting = new ArrayList<>();
  private final List<Runnable> afterFailure = new ArrayList<>();
  private @Nullable StatementCut cut;
  private long statement;
  private boolean isOn;

  /** Starts a statement. Where nobody calls this, as in Flink's SQL client, nothing is recorded. */
  public void begin() {
    isOn = true;
    statement++;
    cut = null;
    times.clear();
    travelled.clear();
    afterWriting.clear();
    afterFailure.clear();
  }

  /**
   * Refuses a table that is read at two times. Flink merges scans that differ only in their FOR
   * SYSTEM_TIME, and drops the time of a scan that has an alias.
   */
  void reads(ObjectPath table, @Nullable String snapshotId) {
    String time = requireNonNullElse(snapshotId, "now");
    if (isOn && !times.computeIfAbsent(table, first -> time).equals(time)) {
      throw badQuery(
          "With FOR SYSTEM_TIME, Flink can't give %1$s an alias, or read it at two times in one statement. For an alias, write (SELECT * FROM %1$s FOR SYSTEM_TIME AS OF ...) AS name. For two times, write %1$s /*+ OPTIONS('as-of-timestamp'='EPOCH_MILLISECONDS') */."
              .formatted(table));
    }
    if (isOn && snapshotId != null) {
      travelled.add(table.getObjectName());
    }
  }

  /** Throws unless the name before a FOR SYSTEM_TIME was read in the past. A view never is. */
  public void checkTravelled(String name) {
    if (!travelled.contains(name)) {
      throw badQuery(
          "FOR SYSTEM_TIME must follow the name of an Iceberg table, which %s is not. Put it within the view or the subquery."
              .formatted(name));
    }
  }

  /** A number that changes with each statement. */
  public long statement() {
    return statement;
  }

  /** The statement's cut, which {@code first} makes. Empty where statements can't be told apart. */
  Optional<StatementCut> cut(Supplier<StatementCut> first) {
    if (isOn && cut == null) {
      cut = first.get();
    }
    return Optional.ofNullable(cut);
  }

  void onceWritten(Runnable step) {
    if (isOn) {
      afterWriting.add(step);
    }
  }

  void onFailure(Runnable step) {
    if (isOn) {
      afterFailure.add(step);
    }
  }

  /** Call this once the statement's job has written all rows, so never for an EXPLAIN. */
  public void hasWritten() {
    afterWriting.forEach(Runnable::run);
  }

  /** Call this if the statement has failed or was cancelled. */
  public void failed() {
    afterFailure.forEach(Runnable::run);
  }
}
