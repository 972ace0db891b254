package io.lakehop.model.schema;

import java.util.Locale;

/** How a lake table's rows follow from its input. */
public enum Mode {
  /** The latest row of each key. */
  MIRROR,
  /** One row for each change in MySQL. */
  CHANGELOG,
  /** One row for each record of a topic that others write. */
  STREAM,
  /** The result of a query, with one row for each key. Such a table has no topic. */
  DERIVED;

  /** Whether rows are upserted by key, so that the table can be rebuilt from its source. */
  public boolean isKeyed() {
    return this == MIRROR || this == DERIVED;
  }

  /** As the config spells it. */
  public String key() {
    return name().toLowerCase(Locale.ROOT);
  }
}
