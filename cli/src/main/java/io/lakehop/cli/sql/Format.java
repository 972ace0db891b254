package io.lakehop.cli.sql;

import java.util.Locale;

/** How {@code lakehop sql} prints rows. */
public enum Format {
  TABLE,
  /** With an apostrophe before text that a spreadsheet would run as a formula. */
  CSV,
  RAW_CSV,
  JSON;

  /** As {@code --format} takes it. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
