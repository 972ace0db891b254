package io.lakehop.bench;

import io.lakehop.load.run.Latency;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What one run measured. A run with no failure has had its output verified.
 *
 * @param seconds from the start of the job until the last row could be read
 * @param secondsWithStart the same from the launch of the JVM
 * @param cpuSeconds of the process, from the start of the job on
 * @param peakBytes peak resident memory; null on a system that does not report it
 * @param progress how many rows could be read at each time
 */
public record RunResult(
    long rows,
    double seconds,
    double secondsWithStart,
    double cpuSeconds,
    @Nullable Long peakBytes,
    List<Point> progress,
    @Nullable Lag lag,
    @Nullable String failure) {
  /** A value at a number of seconds into a run. */
  public record Point(double second, double value) {}

  /**
   * The lag from MySQL to a reader of the lake.
   *
   * @param millis the percentiles of all updates after the warm-up
   * @param worstSeconds for each second of the load, the longest lag of its updates
   */
  public record Lag(long updatesPerSecond, Latency millis, List<Point> worstSeconds) {}

  static RunResult failed(String why) {
    return new RunResult(0, 0, 0, 0, null, List.of(), null, why);
  }

  /** Scales a run that counted offsets, a few of which hold no row, to the true row count. */
  RunResult withRows(long count) {
    return new RunResult(
        count,
        seconds,
        secondsWithStart,
        cpuSeconds,
        peakBytes,
        progress.stream()
            .map(point -> new Point(point.second, Math.rint(point.value * count / rows)))
            .toList(),
        lag,
        failure);
  }

  RunResult withLag(Lag measured) {
    return new RunResult(
        rows, seconds, secondsWithStart, cpuSeconds, peakBytes, progress, measured, failure);
  }

  public long rowsPerSecond() {
    return lag == null ? Math.round(rows / seconds) : lag.updatesPerSecond;
  }

  String summary() {
    if (failure != null) {
      return "failed: " + failure;
    }
    return String.format(
        Locale.ROOT,
        "moved %,d rows/s%s, verified",
        rowsPerSecond(),
        lag == null
            ? ""
            : String.format(Locale.ROOT, " with a p99 of %.2f s", lag.millis.p99() / 1000));
  }
}
