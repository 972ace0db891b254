package io.lakehop.mysql.schema;

import io.lakehop.model.schema.TableName;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Recognizes the working tables of gh-ost and pt-online-schema-change by name. The endings {@code
 * _new} and {@code _old} are common, so they count only if the original table exists.
 */
public final class ShadowTables {
  private static final Pattern NAME =
      Pattern.compile("_(.+?)(?:_\\d{14})?_(gho|ghc|ghk|del|new|old)");

  private ShadowTables() {}

  /** The usual names under which a table's next version is built. */
  public static List<TableName> successorsOf(TableName table) {
    return Stream.of("_%s_gho", "_%s_new")
        .map(name -> new TableName(table.database(), name.formatted(table.table())))
        .toList();
  }

  /** Whether a shadow is a table's next version, as opposed to its replaced version. */
  public static boolean isSuccessor(TableName shadow) {
    return shadow.table().endsWith("_gho") || shadow.table().endsWith("_new");
  }

  /** The original of a shadow table. Empty for any other table. */
  public static Optional<TableName> originalOf(TableName table, Predicate<TableName> exists) {
    Matcher name = NAME.matcher(table.table());
    if (!name.matches()) {
      return Optional.empty();
    }
    // pt-online-schema-change puts more underscores in front until a name is free.
    TableName original = new TableName(table.database(), name.group(1));
    while (!exists.test(original) && original.table().startsWith("_")) {
      original = new TableName(table.database(), original.table().substring(1));
    }
    return Optional.of(original)
        .filter(found -> exists.test(found) || name.group(2).startsWith("gh"));
  }
}
