package io.lakehop.lake.consume;

import java.util.function.LongSupplier;

/** A token bucket for a stream's {@code max-rate}. It saves up a quarter of a second at most. */
final class RateLimiter {
  private static final double BURST_SECONDS = 0.25;

  private final long perSecond;
  private final LongSupplier nanoTime;
  private double allowance;
  private long refilledAt;

  /** A rate of 0 holds nothing back. */
  RateLimiter(long perSecond, LongSupplier nanoTime) {
    this.perSecond = perSecond;
    this.nanoTime = nanoTime;
    this.refilledAt = nanoTime.getAsLong();
  }

  /** How many of the wanted records may pass now. */
  int take(int wanted) {
    if (perSecond == 0) {
      return wanted;
    }
    long now = nanoTime.getAsLong();
    allowance =
        Math.min(1 + perSecond * BURST_SECONDS, allowance + (now - refilledAt) / 1e9 * perSecond);
    refilledAt = now;
    int taken = (int) Math.min(wanted, allowance);
    allowance -= taken;
    return taken;
  }
}
