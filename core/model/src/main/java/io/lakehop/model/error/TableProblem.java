package io.lakehop.model.error;

import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;

/** Thrown with the {@link Problem} that blocks one table. The other tables go on. */
public final class TableProblem extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final Problem problem;

  public TableProblem(Problem problem) {
    super(problem.message());
    this.problem = problem;
  }

  public TableProblem(ProblemCode code, String message) {
    this(new Problem(code, message));
  }

  public static TableProblem nullKey(TableName table, String column) {
    return new TableProblem(
        ProblemCode.BAD_KEY_VALUE,
        "Key column %s holds NULL. Choose another `key`, or fill the column and run %s."
            .formatted(column, table.resyncCommand()));
  }

  public static TableProblem duplicateKey(TableSchema schema) {
    return new TableProblem(
        ProblemCode.BAD_KEY_VALUE,
        "Two rows have the same key (%s). Remove one of them and run %s, or name unique columns as its `key` in the config and restart."
            .formatted(String.join(", ", schema.key()), schema.table().resyncCommand()));
  }

  public Problem problem() {
    return problem;
  }

  public String text() {
    return problem.message();
  }
}
