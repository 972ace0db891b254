package io.lakehop.lake.decode;

import io.lakehop.lake.format.BadRecord;

/** A record that needs a column, or a wider type, which its table is yet to get. */
public final class NewColumns extends BadRecord {
  private static final long serialVersionUID = 1L;

  NewColumns() {
    super("it has a column or a type that the table is yet to get");
  }
}
