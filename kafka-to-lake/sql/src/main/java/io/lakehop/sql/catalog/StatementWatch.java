package io.lakehop.sql.catalog;

import static io.lakehop.sql.check.SqlErrors.badQuery;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.table.catalog.ObjectPath;
import org.jspecify.annotations.Nullable;

/**
 * Notes what one statement does with the Iceberg catalog, to make up for where Flink or Iceberg
 * would give a wrong result in silence.
 */
public final class StatementWatch {
  private final Map<ObjectPath, String> times = new HashMap<>();
  private final Set<String> travelled = new HashSet<>();
  private final List<Runnable> afterWriting = new ArrayList<>();
  private final List<Runnable> afterFailure = new ArrayList<>();
  private boolean isOn;

  /** Until its first call it notes nothing, as where nobody tells it of statements. */
  public void begin() {
    isOn = true;
    times.clear();
    travelled.clear();
    afterWriting.clear();
    afterFailure.clear();
  }

  /**
   * Flink takes scans that differ only in their FOR SYSTEM_TIME for one, and drops the time of one
   * that has an alias.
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

  /**
   * Throws unless what has this name, which stands before FOR SYSTEM_TIME, was read in the past.
   * Flink reads a view as it is now.
   */
  public void checkTravelled(String name) {
    if (!travelled.contains(name)) {
      throw badQuery(
          "FOR SYSTEM_TIME must follow the name of an Iceberg table, which %s is not. Put it within the view or the subquery."
              .formatted(name));
    }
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

  /**
   * For a statement whose job has written all its rows. One that only plans, as EXPLAIN does, has
   * not.
   */
  public void hasWritten() {
    afterWriting.forEach(Runnable::run);
  }

  /** For a statement that has failed or was stopped. */
  public void failed() {
    afterFailure.forEach(Runnable::run);
  }
}
