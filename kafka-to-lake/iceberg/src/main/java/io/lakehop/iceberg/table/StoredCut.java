package io.lakehop.iceberg.table;

import static java.util.Objects.requireNonNull;

import io.lakehop.model.state.TableCut;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * The cut that a snapshot's rows stand at, as its summary says.
 *
 * @param position the binlog file and offset
 * @param time MySQL's clock at the cut, in epoch milliseconds
 * @param isExact whether the rows equal the MySQL table at that position
 * @param changedAfter the rows of the cut that the table stood at before held up to the cut of this
 *     number, at least
 */
public record StoredCut(
    long number, String position, long time, boolean isExact, long changedAfter) {
  private static final String NUMBER = "lakehop.cut";
  private static final String POSITION = "lakehop.source-position";
  private static final String TIME = "lakehop.source-time";
  private static final String EXACT = "lakehop.exact";
  private static final String CHANGED_AFTER = "lakehop.changed-after-cut";
  private static final DateTimeFormatter MILLIS =
      new DateTimeFormatterBuilder().appendInstant(3).toFormatter(Locale.ROOT);

  public static StoredCut of(TableCut cut, boolean isExact, long changedAfter) {
    return new StoredCut(
        cut.number(), cut.position().toString(), cut.time(), isExact, changedAfter);
  }

  /** Empty for a snapshot of a stream, of another engine, or of format 1. */
  public static Optional<StoredCut> of(Snapshot snapshot) {
    Map<String, String> summary = snapshot.summary();
    if (summary == null || !summary.containsKey(NUMBER)) {
      return Optional.empty();
    }
    return Optional.of(
        new StoredCut(
            Long.parseLong(summary.get(NUMBER)),
            requireNonNull(summary.get(POSITION)),
            Instant.parse(requireNonNull(summary.get(TIME))).toEpochMilli(),
            Boolean.parseBoolean(summary.get(EXACT)),
            PropertyUtil.propertyAsLong(summary, CHANGED_AFTER, 0)));
  }

  /** The cut of Lakehop's last commit to a table. */
  public static Optional<StoredCut> of(Table table) {
    return StoredOffsets.lastWithOffsets(table).flatMap(StoredCut::of);
  }

  /** The cut of the table's present rows. Empty if another engine has changed them. */
  public static Optional<StoredCut> ofRows(Table table) {
    for (Snapshot snapshot : SnapshotUtil.currentAncestors(table)) {
      if (!isForeignCompaction(snapshot)) {
        return of(snapshot);
      }
    }
    return Optional.empty();
  }

  public static boolean isForeignCompaction(Snapshot snapshot) {
    return DataOperations.REPLACE.equals(snapshot.operation()) && of(snapshot).isEmpty();
  }

  /** This cut as a table may state it. Rows whose columns are still hidden don't equal MySQL's. */
  public StoredCut statedBy(Table table) {
    return HiddenColumns.exist(table) ? inexact() : this;
  }

  /** This cut, for rows that differ from MySQL's there. */
  public StoredCut inexact() {
    return new StoredCut(number, position, time, false, changedAfter);
  }

  public void addTo(SnapshotUpdate<?> update) {
    update.set(NUMBER, Long.toString(number));
    update.set(POSITION, position);
    update.set(TIME, MILLIS.format(Instant.ofEpochMilli(time)));
    update.set(EXACT, Boolean.toString(isExact));
    update.set(CHANGED_AFTER, Long.toString(changedAfter));
  }
}
