package io.lakehop.model.process;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;

/** The rate at which a counter grows, over a sliding window. */
public final class Rate {
  private final long windowNanos;
  private final Deque<Sample> samples = new ArrayDeque<>();

  private record Sample(long at, long count) {}

  public Rate(Duration window) {
    this.windowNanos = window.toNanos();
  }

  /** Records the counter's present value, and returns its growth per second. */
  public long perSecond(long count) {
    Sample now = new Sample(System.nanoTime(), count);
    samples.add(now);
    while (samples.size() > 2 && now.at - samples.getFirst().at > windowNanos) {
      samples.removeFirst();
    }
    Sample first = samples.getFirst();
    return Math.round(Math.max(0, now.count - first.count) * 1e9 / Math.max(1, now.at - first.at));
  }
}
