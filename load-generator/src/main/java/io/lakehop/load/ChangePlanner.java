package io.lakehop.load;

import io.lakehop.load.ShopRows.References;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.Map;
import java.util.random.RandomGenerator;

/**
 * Draws the shop's changes, each a statement for one row. They follow from the seed and from the
 * tables' highest ids, never from the clock.
 *
 * <p>An update or a delete takes the first row at or after a random id. So it finds a row however
 * many were deleted, without a list of ids in memory, and misses only past a table's end.
 */
final class ChangePlanner {
  private static final int ORDERS_PERCENT = 80;
  private static final int CUSTOMERS_PERCENT = 15;

  record Change(Operation operation, String sql) {}

  private final ShopDatabase database;
  private final ShopRows rows;
  private final Mix mix;
  private final RandomGenerator random;
  private final Map<ShopTable, Long> lastInserted = new EnumMap<>(ShopTable.class);
  private final Map<ShopTable, Long> highestLive = new EnumMap<>(ShopTable.class);

  ChangePlanner(ShopDatabase database, ShopRows rows, Mix mix) throws SQLException {
    this.database = database;
    this.rows = rows;
    this.mix = mix;
    findTableEnds();
    lastInserted.putAll(highestLive);
    this.random = rows.random("changes", end(ShopTable.ORDERS));
  }

  /** To be called after a miss, which shows that a table's last rows are gone. */
  void findTableEnds() throws SQLException {
    for (ShopTable table : ShopTable.values()) {
      highestLive.put(table, database.highestId(table));
    }
  }

  /** False once a mix without inserts has no row left to change. */
  boolean hasNext() {
    return mix.inserts() > 0 || highestLive.values().stream().anyMatch(id -> id > 0);
  }

  Change next() {
    while (true) {
      Operation operation = mix.draw(random);
      ShopTable table = drawTable();
      if (operation == Operation.INSERT || end(table) > 0) {
        return new Change(operation, statement(operation, table));
      }
    }
  }

  private ShopTable drawTable() {
    int percent = random.nextInt(100);
    if (percent < ORDERS_PERCENT) {
      return ShopTable.ORDERS;
    }
    return percent < ORDERS_PERCENT + CUSTOMERS_PERCENT ? ShopTable.CUSTOMERS : ShopTable.PRODUCTS;
  }

  private String statement(Operation operation, ShopTable table) {
    return switch (operation) {
      case INSERT -> insert(table);
      case UPDATE ->
          "UPDATE "
              + table.sqlName()
              + " SET "
              + ShopRows.assignments(table, random)
              + oneRow(table);
      case DELETE -> "DELETE FROM " + table.sqlName() + oneRow(table);
    };
  }

  private String insert(ShopTable table) {
    long id = lastInserted.merge(table, 1L, Long::sum);
    highestLive.put(table, id);
    StringBuilder sql = new StringBuilder(table.insertInto());
    rows.appendRow(
        sql, table, id, new References(end(ShopTable.CUSTOMERS), end(ShopTable.PRODUCTS)));
    return sql.toString();
  }

  private String oneRow(ShopTable table) {
    return " WHERE id >= " + (1 + random.nextLong(end(table))) + " ORDER BY id LIMIT 1";
  }

  private long end(ShopTable table) {
    return highestLive.getOrDefault(table, 0L);
  }
}
