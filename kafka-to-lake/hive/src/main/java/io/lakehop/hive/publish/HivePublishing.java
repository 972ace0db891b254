package io.lakehop.hive.publish;

import io.lakehop.hive.files.HiveLayout;
import io.lakehop.hive.warehouse.HiveWarehouse;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.owner.AfterCommit;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.TableLayout;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.Input;
import io.lakehop.model.state.LakeState;
import io.lakehop.model.state.SourceSample;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Publishes a Hive table from its ledger, after its dead letters, off the committing thread. */
public final class HivePublishing implements AfterCommit {

  private final PartitionWatermark watermark;
  private final Duration interval;
  private volatile long passBegunAt = Long.MAX_VALUE;
  private final Object lock;
  private final TablePublisher rows;
  private final @Nullable TablePublisher deadLetters;

  /** What readers see: offsets, schema version and row count, and why the last pass failed. */
  public record Shown(List<Long> offsets, int version, long rows, @Nullable Problem problem) {
    Shown with(@Nullable Problem other) {
      return new Shown(offsets, version, rows, other);
    }
  }

  /**
   * The {@code watermark} tells when partitions are complete. The {@code lock} keeps a pass for an
   * earlier schema version from overlapping a pass for this version.
   */
  public HivePublishing(
      Lake lake,
      Destination table,
      @Nullable Destination deadLetterTable,
      Input input,
      PartitionWatermark watermark,
      Object lock) {
    this.lock = lock;
    this.interval = HiveWarehouse.of(lake).config().commitInterval();
    this.watermark = watermark;
    this.rows = new TablePublisher(lake, table, input);
    this.deadLetters =
        deadLetterTable == null ? null : new TablePublisher(lake, deadLetterTable, input);
  }

  /** Throws a {@link TableProblem} for a mirror that has too many rows to do without partitions. */
  public static void checkSize(Lake lake, Destination destination, long rows) {
    TablePublisher.checkSize(
        destination,
        HiveLayout.of(TableLayout.of(destination).schema(), destination.options().hive()),
        rows,
        HiveWarehouse.of(lake).config());
  }

  @Override
  public long needsSnapshotsSince() {
    return Math.min(System.currentTimeMillis(), passBegunAt) - interval.toMillis();
  }

  @Override
  public void observe(SourceSample sample) {
    watermark.add(sample);
  }

  @Override
  public LakeState shown(LakeState committed) {
    Shown shown = shown();
    return committed.showing(
        shown.offsets,
        Math.min(shown.version, committed.shownVersion()),
        shown.rows,
        shown.problem);
  }

  public Shown shown() {
    Shown shown = rows.shown();
    return shown.problem == null && deadLetters != null
        ? shown.with(deadLetters.shown().problem)
        : shown;
  }

  /** Re-registers dropped partitions, whose rows a replay must see. Call it before any pass. */
  public void restoreDropped() {
    rows.restoreDropped();
  }

  @Override
  public void publish(boolean atEnd) {
    synchronized (lock) {
      passBegunAt = System.currentTimeMillis();
      try {
        publishDeadLetters(atEnd);
        rows.pass(
            new TablePublisher.PassRequest(
                atEnd,
                (ledger, offsets) ->
                    watermark.read(ledger, offsets, atEnd, System.currentTimeMillis()),
                () -> publishDeadLetters(true)));
      } finally {
        passBegunAt = Long.MAX_VALUE;
      }
    }
  }

  private void publishDeadLetters(boolean urgent) {
    if (deadLetters != null) {
      deadLetters.pass(
          new TablePublisher.PassRequest(
              urgent, (ledger, offsets) -> PartitionWatermark.Reading.TIMELESS, () -> {}));
    }
  }
}
