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
 * The gauges of one of Flink's metric groups, which all show one reading. Flink takes no gauge
 * back, and a coordinator's group outlives a restart, so the gauges of a group are made once.
 */
final class Gauges {
  /** A reading that is older tells nothing. */
  private static final Duration FRESH = Duration.ofSeconds(10);

  private static final Map<MetricGroup, Gauges> OF_GROUPS = new WeakHashMap<>();

  private final Set<Name> registered = new HashSet<>();
  private volatile Map<Name, Double> values = Map.of();
  private volatile long readAt = System.nanoTime();
  private volatile Map<Name, Double> whenOld = Map.of();
  private volatile double otherwise = Double.NaN;

  /** The labels are keys and values in turn. */
  record Name(String metric, List<String> labels) {
    Name(String metric, String... labels) {
      this(metric, List.of(labels));
    }
  }

  static synchronized Gauges of(MetricGroup group) {
    return OF_GROUPS.computeIfAbsent(group, none -> new Gauges());
  }

  /** Sets what shows while the reading is old, and for a gauge that a reading lacks. */
  void fallBackTo(MetricGroup group, Map<Name, Double> old, double lacking) {
    whenOld = old;
    otherwise = lacking;
    register(group, old.keySet());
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
                (System.nanoTime() - readAt < FRESH.toNanos() ? values : whenOld)
                    .getOrDefault(name, otherwise));
      }
    }
  }
}
