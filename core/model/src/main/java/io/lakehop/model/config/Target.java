package io.lakehop.model.config;

import io.lakehop.model.error.Problem;
import java.io.Serializable;
import java.util.Comparator;

/** Which of a source table's lake tables is meant: the one in a store, or its history there. */
public record Target(Store store, boolean isHistory) implements Comparable<Target>, Serializable {
  public static Target of(Store store) {
    return new Target(store, false);
  }

  /** Its name in {@code status}, {@code verify} and the metrics. */
  public String key() {
    return store.key() + (isHistory ? "-history" : "");
  }

  public Problem explain(Problem problem) {
    return store.explain(
        isHistory ? problem.withMessage("Its history: " + problem.message()) : problem);
  }

  /** The tables themselves come first. */
  @Override
  public int compareTo(Target other) {
    return Comparator.comparing(Target::isHistory)
        .thenComparing(Target::store)
        .compare(this, other);
  }
}
