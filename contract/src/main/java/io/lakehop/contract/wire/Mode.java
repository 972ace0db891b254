package io.lakehop.contract.wire;

import java.util.Locale;

/** What a lake table makes of its topic. */
public enum Mode {
  /** The latest row of each key. */
  MIRROR,
  /** One row for each change in MySQL. */
  CHANGELOG,
  /** One row for each record of a topic that others write. */
  STREAM;

  /** As the config spells it. */
  public String key() {
    return name().toLowerCase(Locale.ROOT);
  }
}
