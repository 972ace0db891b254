package io.lakehop.cdc.index;

import java.io.IOException;

/** The files of a row index are not as they were written. */
final class DamagedIndex extends IOException {
  private static final long serialVersionUID = 1L;

  DamagedIndex(String message) {
    super(message);
  }
}
