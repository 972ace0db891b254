package io.lakehop.mysql.snapshot;

import io.lakehop.model.config.MySqlConfig;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Limits all the threads that share it to {@code mysql.snapshot.rows-per-second} in total. */
public final class RowRateLimiter {
  /** How much unused time can be made up for, to compensate for sleeps that end late. */
  private static final long SLACK = Duration.ofMillis(20).toNanos();

  private static final long SHORTEST_SLEEP = Duration.ofMillis(1).toNanos();

  private final long nanosPerRow;
  private final AtomicLong due = new AtomicLong(System.nanoTime());

  public RowRateLimiter(MySqlConfig config) {
    long rate = config.rowsPerSecond();
    this.nanosPerRow = rate == 0 ? 0 : (Duration.ofSeconds(1).toNanos() + rate - 1) / rate;
  }

  /** Waits for one row's turn. {@code whileWaiting} runs often, and may throw to end the wait. */
  public void take(Runnable whileWaiting) {
    if (nanosPerRow == 0) {
      return;
    }
    long earliest = System.nanoTime() - SLACK;
    long turn = due.updateAndGet(last -> (last - earliest < 0 ? earliest : last) + nanosPerRow);
    while (turn - System.nanoTime() > SHORTEST_SLEEP) {
      whileWaiting.run();
      LockSupport.parkNanos(Math.min(SLACK, turn - System.nanoTime()));
    }
  }
}
