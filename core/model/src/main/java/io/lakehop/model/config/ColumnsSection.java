package io.lakehop.model.config;

import io.lakehop.model.schema.Mask;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads a table's {@code columns} setting. */
final class ColumnsSection {
  private ColumnsSection() {}

  static ColumnRules read(Section columns) {
    columns.allowing("include", "exclude", "mask", "allow", "zero-dates-as-text");
    Section mask = columns.get("mask");
    if (mask.isWritten() && (!mask.isMapping() || mask.entries().isEmpty())) {
      throw mask.error(
          "give each column its mask, for example `mask: {email: hash, phone: null}`.");
    }
    return new ColumnRules(
        columns.get("zero-dates-as-text").list(Function.identity()),
        names(columns.get("include")),
        Objects.requireNonNullElse(names(columns.get("exclude")), List.of()),
        mask.pairs((column, text) -> new ColumnRules.Masked(column, mask(text))),
        Objects.requireNonNullElse(names(columns.get("allow")), List.of()));
  }

  /** An empty rule is refused, since an empty variable would else send everything. */
  private static @Nullable List<String> names(Section rule) {
    List<String> names = rule.list(Function.identity());
    if (rule.isWritten() && (names == null || names.isEmpty())) {
      throw rule.error("this names no column. Name some, or remove it.");
    }
    return names;
  }

  private static Mask mask(String text) {
    return text.equals("~") ? Mask.NULL : ValueParsers.oneOf(List.of(Mask.values())).apply(text);
  }
}
