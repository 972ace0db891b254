package io.lakehop.model.schema;

import java.util.Locale;

/** What a lake table makes of its topic. */
public enum Mode {
  /** The latest row of each key. */
  MIRROR,
  /** One row for each change in MySQL. */
  CHANGELOG,
  /** One row for each record of a topic that others write. */
  STREAM,
  /** The result of a query, with one row for each key. It has no topic. */
  DERIVED;

  /** Whether a row replaces another, so that the table can be made again from its source. */
  public boolean isKeyed() {
    return this == MIRROR || this == DERIVED;
  }

  /** As the config spells it. */
  public String key() {
    return name().toLowerCase(Locale.ROOT);
  }
}
