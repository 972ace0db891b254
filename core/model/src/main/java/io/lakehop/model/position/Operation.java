package io.lakehop.model.position;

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

  private final String code;

  Operation(String code) {
    this.code = code;
  }

  public String code() {
    return code;
  }
}
