package io.lakehop.acceptance;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** A seeded load of bank transfers and DDL on the tables of a {@link MySqlHistory}. Thread-safe. */
final class Transfers {
  private static final int ACCOUNTS = 60;
  private static final int MOST_EXTRA_COLUMNS = 4;
  private static final List<String> TYPES = List.of("INT", "VARCHAR(20)", "DECIMAL(9,2)");

  private final MySqlHistory history;
  private final Random random;
  private int names;

  enum Ddl {
    ADD(false),
    DROP(false),
    RENAME(false),
    WIDEN(false),
    ADD_WITH_DEFAULT(true),
    CHANGE_TYPE(true),
    TRUNCATE(true);

    /** Whether Lakehop may read the table again, and so is not exact for a while. */
    final boolean reloads;

    Ddl(boolean reloads) {
      this.reloads = reloads;
    }
  }

  Transfers(MySqlHistory history, long seed) {
    this.history = history;
    this.random = new Random(seed);
    for (String table : history.tables) {
      alter(table, Ddl.ADD);
    }
    transfer(20);
  }

  void transfer(int transactions) {
    for (int i = 0; i < transactions; i++) {
      transfer();
    }
  }

  /** Runs a transaction that moves money between two tables, and changes more of their rows. */
  synchronized void transfer() {
    List<String> tables = new ArrayList<>(history.tables);
    Collections.shuffle(tables, random);
    List<String> statements = new ArrayList<>(List.of("BEGIN"));
    for (int left = 1 + random.nextInt(3); left > 0; left--) {
      int amount = 1 + random.nextInt(1_000);
      statements.add(book(tables.get(0), -amount));
      statements.add(otherChange(tables.get(random.nextInt(tables.size()))));
      statements.add(book(tables.get(1), amount));
    }
    statements.add(random.nextInt(10) == 0 ? "ROLLBACK" : "COMMIT");
    history.run(statements.toArray(String[]::new));
  }

  private String book(String table, int amount) {
    return "INSERT INTO @.%s (id, balance) VALUES (%d, %d) ON DUPLICATE KEY UPDATE balance = balance + %3$d"
        .formatted(table, account(), amount);
  }

  private String otherChange(String table) {
    int id = account();
    return switch (random.nextInt(4)) {
      case 0 -> "DELETE FROM @.%s WHERE id IN (%d, %d)".formatted(table, id, account());
      case 1 -> "UPDATE IGNORE @.%s SET id = %d WHERE id = %d".formatted(table, account(), id);
      case 2 -> "UPDATE @.%s SET balance = balance + 1 WHERE id >= %d".formatted(table, id);
      default ->
          "UPDATE @.%s SET %s = %d WHERE id %% 7 = %d"
              .formatted(table, pick(extraColumns(table)).split(" ")[0], account(), id % 7);
    };
  }

  private int account() {
    return random.nextInt(ACCOUNTS);
  }

  /** There is always one. */
  private List<String> extraColumns(String table) {
    List<String> columns = new ArrayList<>(history.columns(table));
    columns.removeAll(MySqlHistory.FIXED_COLUMNS);
    return columns;
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** Runs random DDL. A table that only gets DDL without {@code mayReload} must stay live. */
  synchronized void alter(String table, boolean mayReload) {
    alter(
        table,
        pick(List.of(Ddl.values()).stream().filter(ddl -> mayReload || !ddl.reloads).toList()));
  }

  /** Runs this kind of DDL, but first makes room for a new column, or adds a second one to drop. */
  synchronized void alter(String table, Ddl ddl) {
    int extras = extraColumns(table).size();
    if (extras == MOST_EXTRA_COLUMNS && (ddl == Ddl.ADD || ddl == Ddl.ADD_WITH_DEFAULT)) {
      alter(table, Ddl.DROP);
    } else if (extras == 1 && ddl == Ddl.DROP) {
      alter(table, Ddl.ADD);
    }
    String sql = statement("TABLE @." + table, ddl, extraColumns(table));
    if (ddl.reloads && !history.isChangelog(table)) {
      history.runReloading(table, sql);
    } else {
      history.run(sql);
    }
  }

  private String statement(String table, Ddl ddl, List<String> extras) {
    String fresh = "x" + ++names;
    String[] column = extras.isEmpty() ? null : pick(extras).split(" ", 2);
    String longerText = "VARCHAR(%d)".formatted(20 + names);
    String alter = "ALTER " + table;
    return switch (ddl) {
      case ADD -> alter + " ADD %s %s %s".formatted(fresh, pick(TYPES), pick(List.of("", "FIRST")));
      case ADD_WITH_DEFAULT ->
          alter + " ADD %s %s NOT NULL DEFAULT 7".formatted(fresh, pick(TYPES));
      case DROP -> alter + " DROP " + column[0];
      case RENAME -> alter + " RENAME COLUMN %s TO %s".formatted(column[0], fresh);
      case WIDEN ->
          alter
              + " MODIFY %s %s"
                  .formatted(
                      column[0],
                      switch (column[1]) {
                        case "int", "long" -> "BIGINT";
                        case "string" -> longerText;
                        default -> "DECIMAL(15,2)";
                      });
      case CHANGE_TYPE ->
          alter
              + " MODIFY %s %s"
                  .formatted(column[0], column[1].equals("string") ? "DECIMAL(9,2)" : longerText);
      case TRUNCATE -> "TRUNCATE " + table;
    };
  }
}
