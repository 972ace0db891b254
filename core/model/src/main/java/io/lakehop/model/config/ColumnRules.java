package io.lakehop.model.config;

import io.lakehop.model.schema.Mask;
import java.io.Serializable;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a table's {@code columns} setting says. Names match in any letter case, as in MySQL.
 *
 * @param zeroDatesAsText date columns that are mirrored as text; null if not set
 * @param include the only columns to send; null for all
 * @param allow columns that may be sent unmasked, though they might hold the values of an excluded
 *     or masked column
 */
public record ColumnRules(
    @Nullable List<String> zeroDatesAsText,
    @Nullable List<String> include,
    List<String> exclude,
    List<Masked> mask,
    List<String> allow)
    implements Serializable {
  public static final ColumnRules NONE =
      new ColumnRules(null, null, List.of(), List.of(), List.of());

  /** An entry under {@code mask}. */
  public record Masked(String column, Mask mask) implements Serializable {}

  public boolean excludes(String column) {
    return has(exclude, column) || (include != null && !has(include, column));
  }

  /** The column's mask. If several entries name the column, the mask that hides most wins. */
  public Optional<Mask> maskOf(String column) {
    return mask.stream()
        .filter(entry -> entry.column.equalsIgnoreCase(column))
        .map(Masked::mask)
        .max(Comparator.naturalOrder());
  }

  public boolean conceals(String column) {
    return excludes(column) || maskOf(column).isPresent();
  }

  public boolean allows(String column) {
    return has(allow, column);
  }

  /** The names under each of {@code include}, {@code exclude}, {@code mask} and {@code allow}. */
  public SortedMap<String, List<String>> namesByRule() {
    SortedMap<String, List<String>> names = new TreeMap<>();
    names.put("include", include == null ? List.of() : include);
    names.put("exclude", exclude);
    names.put("mask", mask.stream().map(Masked::column).toList());
    names.put("allow", allow);
    names.values().removeIf(List::isEmpty);
    return names;
  }

  /** Merges two entries. A column that either one excludes or masks stays so. */
  ColumnRules overriddenBy(ColumnRules other) {
    List<String> theirs = other.include;
    return new ColumnRules(
        other.zeroDatesAsText == null ? zeroDatesAsText : other.zeroDatesAsText,
        include == null
            ? theirs
            : include.stream().filter(name -> theirs == null || has(theirs, name)).toList(),
        both(exclude, other.exclude),
        both(mask, other.mask),
        both(allow, other.allow));
  }

  private static <T> List<T> both(List<T> some, List<T> others) {
    return Stream.concat(some.stream(), others.stream()).toList();
  }

  private static boolean has(List<String> names, String column) {
    return names.stream().anyMatch(column::equalsIgnoreCase);
  }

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
        mask.pairs((column, text) -> new Masked(column, parseMask(text))),
        Objects.requireNonNullElse(names(columns.get("allow")), List.of()));
  }

  /** Refuses an empty rule, since an empty variable would otherwise send every column. */
  private static @Nullable List<String> names(Section rule) {
    List<String> names = rule.list(Function.identity());
    if (rule.isWritten() && (names == null || names.isEmpty())) {
      throw rule.error("this names no column. Name some, or remove it.");
    }
    return names;
  }

  private static Mask parseMask(String text) {
    return text.equals("~") ? Mask.NULL : ValueParsers.oneOf(Mask.values()).apply(text);
  }
}
