package io.lakehop.cdc.capture;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Spaces the reads of one table, so that repeated causes can't swamp MySQL. */
final class ReadPace {
  private static final long LEAST_PAUSE = Duration.ofSeconds(2).toNanos();
  private static final int PAUSE_PER_READ_TIME = 10;
  private static final long MOST_PAUSE_PER_ROW = Duration.ofMillis(1).toNanos();

  private long restsUntil = System.nanoTime();

  long restsUntil() {
    return restsUntil;
  }

  /** For a cause that does not come again and again. */
  void endRest(@Nullable TableRead due) {
    restsUntil = System.nanoTime();
    if (due != null) {
      due.notBefore = restsUntil;
      due.earnsRest = false;
    }
  }

  /**
   * After any read but the first, the table rests ten times as long as that took. A read of few
   * rows that took long was waiting for something else.
   */
  void restAfter(TableRead finished, boolean isFirst) {
    long now = System.nanoTime();
    long earned =
        Math.min(
            PAUSE_PER_READ_TIME * (now - finished.startedAt),
            MOST_PAUSE_PER_ROW * finished.rowsRead);
    restsUntil = now + LEAST_PAUSE + (finished.earnsRest && !isFirst ? earned : 0);
  }
}
