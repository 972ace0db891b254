package io.lakehop.cdc.conceal;

import io.lakehop.contract.wire.TableName;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;

/**
 * Finds the renames in a DDL statement. It goes by reserved words and not by a grammar, so that a
 * clause that a grammar lacks hides none.
 */
public final class RenameScanner {
  private static final Pattern TOKEN =
      Pattern.compile(
          "(/\\*M?!\\d*+|\\*/|/\\*.*?\\*/|(?:--\\s|#)[^\\n]*+)"
              + "|`(?:[^`]++|``)*+`|\"(?:[^\"\\\\]++|\"\"|\\\\.)*+\"|'(?:[^'\\\\]++|''|\\\\.)*+'"
              + "|[\\w$\\x{80}-\\x{10FFFF}]++|\\S",
          Pattern.DOTALL);

  private final String database;
  private final Deque<String> tokens = new ArrayDeque<>();

  private RenameScanner(String database, String sql) {
    this.database = database;
    TOKEN
        .matcher(sql)
        .results()
        .filter(token -> token.group(1) == null)
        .forEach(token -> tokens.add(token.group()));
  }

  /** In the order in which they take effect. */
  public static List<Rename> scan(String database, String sql) {
    RenameScanner scanner = new RenameScanner(database, sql);
    while (!scanner.tokens.isEmpty()) {
      if (scanner.take("RENAME")) {
        return scanner.take("TABLE") || scanner.take("TABLES") ? scanner.tables() : List.of();
      }
      if (scanner.take("ALTER")) {
        scanner.take("ONLINE");
        scanner.take("IGNORE");
        return scanner.take("TABLE") ? scanner.alterations() : List.of();
      }
      scanner.tokens.remove();
    }
    return List.of();
  }

  private List<Rename> tables() {
    List<Rename> renames = new ArrayList<>();
    do {
      TableName from = table();
      while (!tokens.isEmpty() && !take("TO")) {
        tokens.remove();
      }
      renames.add(new Rename(from, table(), Map.of()));
    } while (take(","));
    return renames;
  }

  private List<Rename> alterations() {
    TableName table = table();
    TableName target = table;
    Map<String, String> columns = new HashMap<>();
    List<Rename> renames = new ArrayList<>();
    while (!tokens.isEmpty()) {
      if (take("CHANGE")) {
        take("COLUMN");
        column(columns);
      } else if (take("RENAME")) {
        if (take("COLUMN")) {
          column(columns);
        } else if (!take("INDEX") && !take("KEY")) {
          take("TO");
          take("AS");
          take("=");
          target = table();
        }
      } else if (take("TABLE")) {
        // A partition trades its rows with that table.
        TableName other = table();
        renames.add(new Rename(table, other, Map.of()));
        renames.add(new Rename(other, table, Map.of()));
      } else {
        tokens.remove();
      }
    }
    if (!columns.isEmpty() || !target.equals(table)) {
      renames.add(new Rename(table, target, columns));
    }
    return renames;
  }

  private void column(Map<String, String> columns) {
    String from = name();
    take("TO");
    columns.put(Exposure.lower(from), Exposure.lower(name()));
  }

  private TableName table() {
    String first = name();
    return take(".") ? new TableName(first, name()) : new TableName(database, first);
  }

  private String name() {
    if (take("IF")) {
      take("EXISTS");
    }
    String token = Objects.requireNonNullElse(tokens.poll(), "");
    if (token.length() < 2 || !(token.startsWith("`") || token.startsWith("\""))) {
      return token;
    }
    String quote = token.substring(0, 1);
    return token.substring(1, token.length() - 1).replace(quote + quote, quote);
  }

  private boolean take(String word) {
    boolean found = word.equalsIgnoreCase(tokens.peek());
    if (found) {
      tokens.remove();
    }
    return found;
  }
}
