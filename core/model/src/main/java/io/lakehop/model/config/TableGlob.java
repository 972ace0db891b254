package io.lakehop.model.config;

import io.lakehop.model.schema.TableName;
import java.io.Serializable;

/** {@code database.table}, where {@code *} stands for any text and {@code ?} for one character. */
public record TableGlob(String database, String table) implements Serializable {
  /** Parses a glob, which is split at its first dot. SQL's backticks are dropped. */
  public static TableGlob parse(String text) {
    String bare = text.replace("`", "");
    int dot = bare.indexOf('.');
    if (dot <= 0 || dot == bare.length() - 1) {
      throw new IllegalArgumentException(
          "'"
              + text
              + "' is not a table name or glob. Write database.table, or database.* for all.");
    }
    return new TableGlob(bare.substring(0, dot), bare.substring(dot + 1));
  }

  public boolean matches(TableName name) {
    return matches(database, name.database()) && matches(table, name.table());
  }

  /** Backtracks only to the last star, so no glob takes more than quadratic time. */
  private static boolean matches(String glob, String text) {
    int inGlob = 0;
    int inText = 0;
    int star = -1;
    int starText = 0;
    while (inText < text.length()) {
      char wanted = inGlob < glob.length() ? glob.charAt(inGlob) : 0;
      if (wanted == '*') {
        star = inGlob++;
        starText = inText;
      } else if (wanted == '?' || wanted == text.charAt(inText)) {
        inGlob++;
        inText++;
      } else if (star >= 0) {
        inGlob = star + 1;
        inText = ++starText;
      } else {
        return false;
      }
    }
    return glob.substring(inGlob).chars().allMatch(rest -> rest == '*');
  }

  public boolean isExact() {
    return toString().chars().noneMatch(c -> c == '*' || c == '?');
  }

  @Override
  public String toString() {
    return database + "." + table;
  }

  /** Reads a name that must stand for one table. */
  static TableName parseOne(String text) {
    TableGlob name = parse(text);
    if (!name.isExact()) {
      throw new IllegalArgumentException(
          "this must be one table. Write database.table, without * or ?.");
    }
    return new TableName(name.database(), name.table());
  }
}
