package io.lakehop.model.schema;

import java.util.Locale;

/** How a lake table's rows follow from its input. */
public enum Mode {
  /** The latest row of each key. */
  MIRROR,
  /** One row for each change in MySQL. */
  CHANGELOG,
  /** One row for each event or change in a topic that others write. */
  STREAM,
  /**
   * The latest row of each key in a topic that others write. The topic may no longer have them all.
   */
  STREAM_MIRROR,
  /** The result of a query, with one row for each key. Such a table has no topic. */
  DERIVED;

  /** Whether rows are upserted by key. */
  public boolean isKeyed() {
    return isRebuildable() || this == STREAM_MIRROR;
  }

  /** Whether the table's source is sure to have all of its rows. */
  public boolean isRebuildable() {
    return this == MIRROR || this == DERIVED;
  }

  public boolean isStream() {
    return this == STREAM || this == STREAM_MIRROR;
  }

  /** As the config spells it. */
  public String key() {
    return name().toLowerCase(Locale.ROOT);
  }
}
