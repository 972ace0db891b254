package io.lakehop.model.config;

import io.lakehop.model.error.Problem;
import java.util.Locale;

/** A kind of lake table. The config calls these targets. */
public enum Store {
  ICEBERG("Iceberg"),
  HIVE("Hive");

  private final String title;

  Store(String title) {
    this.title = title;
  }

  /** Prefixes a Hive table's problem with the store's name. Iceberg's stay as they are. */
  public Problem explain(Problem problem) {
    return this == ICEBERG
        ? problem
        : problem.withMessage("In " + title + ": " + problem.message());
  }

  public String title() {
    return title;
  }

  /** As the config spells it. */
  public String key() {
    return name().toLowerCase(Locale.ROOT);
  }
}
