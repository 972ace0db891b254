package io.lakehop.contract.config;

import java.util.function.Function;

/** Reads a table's {@code columns} setting. */
final class ColumnsSection {
  private ColumnsSection() {}

  static ColumnRules read(Section columns) {
    return new ColumnRules(
        columns.allowing("zero-dates-as-text").get("zero-dates-as-text").list(Function.identity()));
  }
}
