package io.lakehop.cdc.server;

import io.lakehop.contract.wire.TableName;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Tells the working tables of gh-ost and pt-online-schema-change by their names. Names that end in
 * {@code _new} or {@code _old} are common enough to count only beside the table that they are for.
 */
public final class Shadows {
  private static final Pattern NAME =
      Pattern.compile("_(.+?)(?:_\\d{14})?_(gho|ghc|ghk|del|new|old)");

  private Shadows() {}

  /** The table that this one is a shadow of, if it is one. */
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
