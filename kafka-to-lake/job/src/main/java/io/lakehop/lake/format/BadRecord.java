package io.lakehop.lake.format;

import static java.util.Objects.requireNonNull;

/** A record that can't become a row. The message is a clause that says why, without any value. */
public class BadRecord extends Exception {
  private static final long serialVersionUID = 1L;

  public BadRecord(String reason) {
    super(reason, null, false, false);
  }

  public String reason() {
    return requireNonNull(getMessage());
  }
}
