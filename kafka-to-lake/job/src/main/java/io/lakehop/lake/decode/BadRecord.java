package io.lakehop.lake.decode;

import static java.util.Objects.requireNonNull;

/** A record that can't become a row. The message is a clause that says why, without any value. */
public final class BadRecord extends Exception {
  private static final long serialVersionUID = 1L;

  BadRecord(String reason) {
    super(reason, null, false, false);
  }

  public String reason() {
    return requireNonNull(getMessage());
  }
}
