package io.lakehop.model.config;

import io.lakehop.model.schema.Mask;
import java.io.Serializable;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a table's {@code columns} setting says. Names match in any letter case, as in MySQL.
 *
 * @param zeroDatesAsText date columns that are mirrored as text; null if it says nothing
 * @param include the only columns to send; null for all
 * @param allow columns that may be sent as they are, though they might carry a concealed one's
 *     values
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

  /** Of several masks, the one that hides most. */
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

  /** What either entry conceals stays concealed. */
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
}
