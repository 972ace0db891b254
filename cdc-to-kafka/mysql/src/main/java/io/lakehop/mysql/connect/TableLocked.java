package io.lakehop.mysql.connect;

import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;

/** Another session holds or awaits a lock on a table, so its definition can't be read now. */
public final class TableLocked extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public static final Problem PROBLEM =
      new Problem(
          ProblemCode.TABLE_LOCKED,
          "Another session has it locked in MySQL. It goes on by itself once that lock is released.");

  TableLocked() {
    super(PROBLEM.message());
  }
}
