package io.lakehop.model.position;

import java.util.List;

/** What happened to a row, with the code for that in the record's {@code op} header. */
public enum Operation {
  READ("r"),
  INSERT("c"),
  UPDATE("u"),
  DELETE("d"),
  /** Only in a changelog. */
  TRUNCATE("t"),
  /** Only in a changelog: changes are missing before this record. */
  GAP("g");

  private static final List<Operation> ALL = List.of(values());

  private final String code;

  Operation(String code) {
    this.code = code;
  }

  /** Throws an {@link IllegalArgumentException} for an unknown code. */
  public static Operation of(String code) {
    for (Operation operation : ALL) {
      if (operation.code.equals(code)) {
        return operation;
      }
    }
    throw new IllegalArgumentException("No operation has this code");
  }

  public String code() {
    return code;
  }
}
