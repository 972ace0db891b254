package io.lakehop.lake.publish;

import io.lakehop.contract.error.Problem;
import io.lakehop.contract.error.TableProblem;
import io.lakehop.lake.catalog.Destination;
import io.lakehop.lake.catalog.Lake;
import io.lakehop.lake.catalog.Layout;
import io.lakehop.lake.consume.Sample;
import io.lakehop.lake.consume.Target;
import io.lakehop.lake.hive.HiveLayout;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Publishes a target's Hive table, and before it that of its dead letters, off the thread that
 * commits.
 */
public final class HiveTables {
  private final Target target;
  private final SourceClock clock;
  private final Duration interval;
  private volatile long passBegunAt = Long.MAX_VALUE;
  private final Object lock;
  private final Publisher rows;
  private final @Nullable Publisher deadLetters;

  /**
   * What readers see.
   *
   * @param version of the schema
   * @param problem why the last pass failed, and the fix
   */
  public record Shown(List<Long> offsets, int version, long rows, @Nullable Problem problem) {}

  /**
   * Makes its publishers.
   *
   * @param pace the time between samples
   * @param lock keeps a pass for an earlier schema version from overlapping one for this
   */
  public HiveTables(Lake lake, Target target, Duration pace, Object lock) {
    this.lock = lock;
    this.interval = lake.hive().commitInterval();
    Destination aside = target.deadLetters();
    this.target = target;
    this.clock = new SourceClock(target, pace);
    this.rows = new Publisher(lake, target.rows(), target.feed());
    this.deadLetters = aside == null ? null : new Publisher(lake, aside, target.feed());
  }

  /** Throws a {@link TableProblem} for a mirror that has too many rows to do without partitions. */
  public static void checkSize(Lake lake, Destination destination, long rows) {
    Publisher.checkSize(
        destination,
        HiveLayout.of(Layout.of(destination).schema(), destination.options().hive()),
        rows,
        lake.hive());
  }

  public Target target() {
    return target;
  }

  /**
   * The epoch millisecond from which the ledgers' snapshots may still be published, or be compared
   * with what is.
   */
  public long needsSnapshotsSince() {
    return Math.min(System.currentTimeMillis(), passBegunAt) - interval.toMillis();
  }

  public void add(Sample sample) {
    clock.add(sample);
  }

  public Shown shown() {
    Shown shown = rows.shown();
    return shown.problem == null && deadLetters != null
        ? new Shown(shown.offsets, shown.version, shown.rows, deadLetters.shown().problem)
        : shown;
  }

  /**
   * For a replay, which must see the rows that dropped partitions still have. It must come before
   * any pass.
   */
  public void restoreDropped() {
    rows.restoreDropped();
  }

  /** Makes a pass. At the end of a bounded run, that publishes all that is committed. */
  public void publish(boolean atEnd) {
    synchronized (lock) {
      passBegunAt = System.currentTimeMillis();
      try {
        publishDeadLetters(atEnd);
        rows.pass(
            new Publisher.Occasion(
                atEnd,
                (ledger, offsets) -> clock.read(ledger, offsets, atEnd),
                () -> publishDeadLetters(true)));
      } finally {
        passBegunAt = Long.MAX_VALUE;
      }
    }
  }

  private void publishDeadLetters(boolean urgent) {
    if (deadLetters != null) {
      deadLetters.pass(
          new Publisher.Occasion(
              urgent, (ledger, offsets) -> SourceClock.Reading.TIMELESS, () -> {}));
    }
  }
}
