package io.lakehop.load.run;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Locale;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;

/** Percentiles of a time, in milliseconds. */
public record Latency(double p50, double p95, double p99, double max) {
  public static final Latency NONE = new Latency(0, 0, 0, 0);

  /** Records times from any thread, to three significant digits. */
  public static final class Recorder {
    private final Histogram micros = new ConcurrentHistogram(3);

    public void add(long nanos) {
      micros.recordValue(Math.max(0, nanos) / 1000);
    }

    public Latency latency() {
      return new Latency(at(50), at(95), at(99), at(100));
    }

    private double at(double percentile) {
      return micros.getValueAtPercentile(percentile) / 1000.0;
    }
  }

  public String text() {
    return String.format(
        Locale.ROOT, "p50 %,.1f ms, p95 %,.1f ms, p99 %,.1f ms, max %,.1f ms", p50, p95, p99, max);
  }

  public void addTo(ObjectNode json) {
    json.putObject("latency_millis")
        .put("p50", p50)
        .put("p95", p95)
        .put("p99", p99)
        .put("max", max);
  }
}
