package io.lakehop.lake.consume;

/** Holds a stream to its {@code max-rate}. What it did not use is kept for a moment only. */
final class RateLimiter {
  private static final double BURST_SECONDS = 0.25;

  private final long perSecond;
  private double allowance;
  private long reckonedAt = System.nanoTime();

  /** A rate of 0 holds nothing back. */
  RateLimiter(long perSecond) {
    this.perSecond = perSecond;
  }

  /** How many of the wanted records may pass now. */
  int take(int wanted) {
    if (perSecond == 0) {
      return wanted;
    }
    long now = System.nanoTime();
    allowance =
        Math.min(1 + perSecond * BURST_SECONDS, allowance + (now - reckonedAt) / 1e9 * perSecond);
    reckonedAt = now;
    int taken = (int) Math.min(wanted, allowance);
    allowance -= taken;
    return taken;
  }
}
