package io.lakehop.mysql.ddl;

import io.lakehop.model.schema.TableName;
import io.lakehop.mysql.binlog.LoggedStatement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Finds the renames in a DDL statement. It looks only at reserved words, so it also finds those
 * beside a clause that {@link AlterReader} does not know.
 */
public final class RenameScanner {
  private final Tokens tokens;

  private RenameScanner(LoggedStatement statement) {
    this.tokens = new Tokens(statement);
  }

  /** Returns the renames in the order in which they take effect. */
  public static List<Rename> scan(LoggedStatement statement) {
    try {
      return new RenameScanner(statement).scan();
    } catch (Tokens.Unreadable e) {
      return List.of();
    }
  }

  private List<Rename> scan() {
    if (tokens.take("RENAME")) {
      return tokens.takeAny("TABLE", "TABLES") ? tables() : List.of();
    }
    if (!tokens.take("ALTER")) {
      return List.of();
    }
    tokens.takeAny("ONLINE", "OFFLINE");
    tokens.take("IGNORE");
    return tokens.take("TABLE") ? alterations() : List.of();
  }

  private List<Rename> tables() {
    List<Rename> renames = new ArrayList<>();
    do {
      TableName from = tokens.table();
      tokens.skipPast("TO");
      renames.add(new Rename(from, tokens.table(), Map.of()));
    } while (tokens.take(","));
    return renames;
  }

  private List<Rename> alterations() {
    TableName table = tokens.table();
    TableName target = table;
    Map<String, String> columns = new HashMap<>();
    List<Rename> renames = new ArrayList<>();
    while (!tokens.atEnd()) {
      if (tokens.take("CHANGE")) {
        tokens.take("COLUMN");
        column(columns);
      } else if (tokens.take("RENAME")) {
        if (tokens.take("COLUMN")) {
          column(columns);
        } else if (!tokens.takeAny("INDEX", "KEY")) {
          tokens.takeAny("TO", "AS", "=");
          target = tokens.table();
        }
      } else if (tokens.take("TABLE")) {
        // EXCHANGE or CONVERT PARTITION may move rows in either direction.
        TableName other = tokens.table();
        renames.add(new Rename(table, other, Map.of()));
        renames.add(new Rename(other, table, Map.of()));
      } else {
        tokens.next();
      }
    }
    if (!columns.isEmpty() || !target.equals(table)) {
      renames.add(new Rename(table, target, columns));
    }
    return renames;
  }

  private void column(Map<String, String> columns) {
    tokens.take("IF", "EXISTS");
    String from = tokens.column().toLowerCase(Locale.ROOT);
    tokens.take("TO");
    columns.put(from, tokens.column().toLowerCase(Locale.ROOT));
  }
}
