package io.lakehop.flink;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;

/**
 * The gauges of a Flink metric group, which all show the latest reading. Flink can't unregister a
 * gauge, and a coordinator's group outlives a restart, so each gauge is registered only once.
 */
final class Gauges {
  /** An older reading is stale, and is not shown. */
  private static final Duration MAX_AGE = Duration.ofSeconds(10);

  private static final Map<MetricGroup, Gauges> OF_GROUPS = new WeakHashMap<>();

  private final Set<Name> registered = new HashSet<>();
  private volatile Map<Name, Double> values = Map.of();
  private volatile long readAt = System.nanoTime();
  private volatile Map<Name, Double> whenStale = Map.of();
  private volatile double whenMissing = Double.NaN;

  /** A gauge's name. The labels are alternating keys and values. */
  record Name(String metric, List<String> labels) {
    Name(String metric, String... labels) {
      this(metric, List.of(labels));
    }
  }

  static synchronized Gauges of(MetricGroup group) {
    return OF_GROUPS.computeIfAbsent(group, none -> new Gauges());
  }

  /** Sets the values to show while the reading is stale, and for a gauge that it lacks. */
  void fallBackTo(MetricGroup group, Map<Name, Double> stale, double missing) {
    whenStale = stale;
    whenMissing = missing;
    register(group, stale.keySet());
  }

  synchronized boolean isNew() {
    return registered.isEmpty();
  }

  void show(MetricGroup group, Map<Name, @Nullable Number> reading) {
    Map<Name, Double> known = new HashMap<>();
    reading.forEach(
        (name, value) -> {
          if (value != null) {
            known.put(name, value.doubleValue());
          }
        });
    values = known;
    readAt = System.nanoTime();
    register(group, known.keySet());
  }

  private synchronized void register(MetricGroup root, Set<Name> names) {
    for (Name name : names) {
      if (registered.add(name)) {
        MetricGroup group = root;
        for (int i = 0; i < name.labels.size(); i += 2) {
          group = group.addGroup(name.labels.get(i), name.labels.get(i + 1));
        }
        group.gauge(
            name.metric,
            () ->
                (System.nanoTime() - readAt < MAX_AGE.toNanos() ? values : whenStale)
                    .getOrDefault(name, whenMissing));
      }
    }
  }
}
