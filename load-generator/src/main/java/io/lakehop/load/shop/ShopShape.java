package io.lakehop.load.shop;

import io.lakehop.model.error.LakehopException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * How the orders are stored.
 *
 * @param tables how many tables the orders are spread over
 * @param rowBytes an order's approximate size, reached by padding its note; 0 for no padding
 * @param areShards whether the first table has a number too, so that one glob takes all
 */
public record ShopShape(int tables, int rowBytes, boolean areShards) {
  public static final ShopShape USUAL = new ShopShape(1, 0, false);

  private static final int NATURAL_BYTES = 150;
  private static final int BYTES_WITHOUT_NOTE = 130;
  private static final int MOST_TABLES = 10_000;
  private static final int MOST_BYTES = 1_000_000;

  public ShopShape {
    if (tables < 1 || tables > MOST_TABLES) {
      throw LakehopException.usage(
          "%s can't be %d. Give 1 to %d."
              .formatted(areShards ? "--shards" : "--tables", tables, MOST_TABLES));
    }
    if (rowBytes != 0 && (rowBytes < NATURAL_BYTES || rowBytes > MOST_BYTES)) {
      throw LakehopException.usage(
          "--row-bytes can't be %d. Give %d to %d.".formatted(rowBytes, NATURAL_BYTES, MOST_BYTES));
    }
  }

  boolean isWide() {
    return rowBytes > 0;
  }

  int noteLength() {
    return rowBytes - BYTES_WITHOUT_NOTE;
  }

  /** {@code most} rows, or fewer if they would take more than a megabyte. */
  int rowsAtOnce(int most) {
    return Math.min(most, MOST_BYTES / Math.max(NATURAL_BYTES, rowBytes));
  }

  List<ShopTable> orderTables() {
    return IntStream.rangeClosed(1, tables)
        .mapToObj(number -> new ShopTable(ShopTable.Kind.ORDERS, number, areShards))
        .toList();
  }

  /** All tables, each after the tables that it refers to. */
  List<ShopTable> allTables() {
    return Stream.concat(Stream.of(ShopTable.CUSTOMERS, ShopTable.PRODUCTS), orderTables().stream())
        .toList();
  }

  /** How many rows a table has in a shop with that many orders. */
  long rowsOf(ShopTable table, long orders) {
    return switch (table.kind()) {
      case CUSTOMERS -> Math.max(10, orders / 20);
      case PRODUCTS -> Math.max(10, orders / 200);
      case ORDERS -> orders / tables + (table.number() <= orders % tables ? 1 : 0);
    };
  }
}
