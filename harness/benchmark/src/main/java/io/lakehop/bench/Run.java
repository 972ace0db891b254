package io.lakehop.bench;

import io.lakehop.load.Latency;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What one run measured. If it has no failure, its result was verified.
 *
 * @param seconds from the start of its job until the last row could be read
 * @param secondsWithStart the same from the launch of its JVM
 * @param cpuSeconds of its process, from the start of its job on
 * @param peakBytes resident; null on a system that does not tell
 * @param progress how many rows could be read at each time
 */
public record Run(
    long rows,
    double seconds,
    double secondsWithStart,
    double cpuSeconds,
    @Nullable Long peakBytes,
    List<Point> progress,
    @Nullable Lag lag,
    @Nullable String failure) {
  /** A value, so many seconds into a run. */
  public record Point(double second, double value) {}

  /**
   * From MySQL to a reader of the lake.
   *
   * @param millis of all updates after the warm-up
   * @param worstSeconds of the updates that were made in each second of the load
   */
  public record Lag(long updatesPerSecond, Latency millis, List<Point> worstSeconds) {}

  static Run failed(String why) {
    return new Run(0, 0, 0, 0, null, List.of(), null, why);
  }

  /** For a run that has counted offsets, a few of which hold no row. */
  Run withRows(long count) {
    return new Run(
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

  Run withLag(Lag measured) {
    return new Run(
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
