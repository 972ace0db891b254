package io.lakehop.contract.wire;

import java.util.Locale;

/** A kind of lake table. The config calls these targets. */
public enum Store {
  ICEBERG("Iceberg"),
  HIVE("Hive");

  private final String title;

  Store(String title) {
    this.title = title;
  }

  /** A table's problem, with a word on the store where it is not the usual one. */
  public String explain(String problem) {
    return this == ICEBERG ? problem : "In " + title + ": " + problem;
  }

  public String title() {
    return title;
  }

  /** As the config spells it. */
  public String key() {
    return name().toLowerCase(Locale.ROOT);
  }
}
