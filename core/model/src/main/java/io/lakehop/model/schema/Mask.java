package io.lakehop.model.schema;

import java.util.Locale;

/** What replaces a masked column's values. A later constant hides more. */
public enum Mask {
  /** The keyed hash of the value, as a string. */
  HASH,
  NULL;

  /** As the config spells it. */
  public String key() {
    return name().toLowerCase(Locale.ROOT);
  }
}
