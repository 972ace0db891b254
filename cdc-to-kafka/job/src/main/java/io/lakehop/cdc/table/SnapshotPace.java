package io.lakehop.cdc.table;

import java.time.Duration;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Spaces the snapshots of one table, so that repeated causes can't swamp MySQL. */
final class SnapshotPace {
  private static final long LEAST_PAUSE = Duration.ofSeconds(2).toNanos();
  private static final int PAUSE_PER_READ_TIME = 10;
  private static final long MOST_PAUSE_PER_ROW = Duration.ofMillis(1).toNanos();

  private final LongSupplier nanoTime;
  private long restsUntil;

  SnapshotPace(LongSupplier nanoTime) {
    this.nanoTime = nanoTime;
    this.restsUntil = nanoTime.getAsLong();
  }

  long restsUntil() {
    return restsUntil;
  }

  /** Waives the rest, before and after the snapshot that is due. */
  void endRest(@Nullable Snapshot due) {
    restsUntil = nanoTime.getAsLong();
    if (due != null) {
      due.notBefore = restsUntil;
      due.earnsRest = false;
    }
  }

  /**
   * After any snapshot but the first, the table rests ten times as long as the snapshot took. A
   * slow snapshot of few rows was waiting for something else, so the rest is also bounded by the
   * rows.
   */
  void restAfter(Snapshot finished, boolean isFirst) {
    long now = nanoTime.getAsLong();
    long earned =
        Math.min(
            PAUSE_PER_READ_TIME * (now - finished.startedAt),
            MOST_PAUSE_PER_ROW * finished.rowsRead);
    restsUntil = now + LEAST_PAUSE + (finished.earnsRest && !isFirst ? earned : 0);
  }
}
