package io.lakehop.load.shop;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.lakehop.model.position.Operation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/**
 * Draws one thread's changes to the shop. They follow from the seed and from the tables' highest
 * ids.
 *
 * <p>A single-row statement takes the first row at or after a random id. So it finds a row however
 * many were deleted, without a list of ids in memory, and misses only past a table's end. A
 * multi-row UPDATE, and a DELETE in a run with several threads, name exact ids and miss deleted
 * rows.
 */
final class ChangePlanner {
  private static final int ORDERS_PERCENT = 80;
  private static final int CUSTOMERS_PERCENT = 15;

  /** One statement. Its values follow from {@code seed}, so a queued change stays small. */
  record Change(Operation operation, ShopTable table, List<Long> ids, long seed) {}

  private final ShopRows rows;
  private final Traffic traffic;
  private final List<ShopTable> orders;
  private final int statementRows;
  private final RandomGenerator random;
  private final ShopRows.References references;
  private final Map<ShopTable, IdRange> ids = new LinkedHashMap<>();

  ChangePlanner(ShopRows rows, Traffic traffic, int thread, Map<ShopTable, Long> highestIds) {
    this.rows = rows;
    this.traffic = traffic;
    this.orders = rows.shape().orderTables();
    this.statementRows = rows.shape().rowsAtOnce(traffic.statementRows());
    this.random = rows.random("changes " + thread, highestIds.getOrDefault(orders.get(0), 0L));
    this.references =
        new ShopRows.References(
            highestIds.getOrDefault(ShopTable.CUSTOMERS, 0L),
            highestIds.getOrDefault(ShopTable.PRODUCTS, 0L));
    for (ShopTable table : traffic.ordersOnly() ? orders : rows.shape().allTables()) {
      ids.put(table, new IdRange(thread, traffic.threads(), highestIds.getOrDefault(table, 0L)));
    }
  }

  IdRange ids(ShopTable table) {
    return requireNonNull(ids.get(table));
  }

  /** False once a mix without inserts has no row left to change. */
  boolean hasNext() {
    return traffic.mix().inserts() > 0 || ids.values().stream().anyMatch(range -> !range.isEmpty());
  }

  /** Plans the statements of a transaction that changes {@code size} rows. */
  List<Change> next(int size) {
    List<Change> changes = new ArrayList<>();
    Map<List<Object>, Change> open = new HashMap<>();
    for (int planned = 0; planned < size; ) {
      Operation operation = traffic.mix().draw(random);
      ShopTable table = drawTable();
      IdRange range = ids(table);
      if (operation == Operation.INSERT || !range.isEmpty()) {
        Change change = open.get(List.of(operation, table));
        if (change == null || operation == Operation.DELETE || change.ids.size() == statementRows) {
          change = new Change(operation, table, new ArrayList<>(1), random.nextLong());
          changes.add(change);
          open.put(List.of(operation, table), change);
        }
        change.ids.add(
            operation == Operation.INSERT ? range.add() : range.draw(traffic.keys(), random));
        planned++;
      }
    }
    return changes;
  }

  private ShopTable drawTable() {
    int percent = traffic.ordersOnly() ? 0 : random.nextInt(100);
    if (percent < ORDERS_PERCENT) {
      return orders.get(random.nextInt(orders.size()));
    }
    return percent < ORDERS_PERCENT + CUSTOMERS_PERCENT ? ShopTable.CUSTOMERS : ShopTable.PRODUCTS;
  }

  String sql(Change change) {
    ShopTable table = change.table;
    return switch (change.operation) {
      case INSERT -> {
        StringBuilder sql = new StringBuilder(table.insertInto());
        change.ids.forEach(id -> rows.appendRow(sql, table, id, references).append(','));
        yield sql.substring(0, sql.length() - 1);
      }
      case UPDATE ->
          "UPDATE "
              + table.sqlName()
              + " SET "
              + rows.assignments(table, new SplittableRandom(change.seed), traffic.onTheClock())
              + where(change);
      // Unlike an UPDATE, a DELETE of a range would wait for other threads' row locks.
      case DELETE ->
          "DELETE FROM "
              + table.sqlName()
              + (traffic.threads() == 1 ? where(change) : " WHERE id = " + change.ids.get(0));
      case READ, TRUNCATE, GAP -> throw new IllegalArgumentException("No SQL for " + change);
    };
  }

  private String where(Change change) {
    return change.ids.size() == 1
        ? " WHERE id >= "
            + change.ids.get(0)
            + " AND "
            + ids(change.table).condition()
            + " ORDER BY id LIMIT 1"
        : change.ids.stream().map(String::valueOf).collect(joining(",", " WHERE id IN (", ")"));
  }
}
