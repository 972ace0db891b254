package io.lakehop.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.schema.ValueType;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A row of the orders. No text in it needs an escape, in SQL or in JSON. */
record Order(
    long customer,
    long product,
    String status,
    int quantity,
    BigDecimal amount,
    String address,
    @Nullable String note,
    String createdAt,
    String updatedAt) {
  /** An UPDATE's effect. */
  Order with(String newStatus, @Nullable String newNote) {
    return new Order(
        customer, product, newStatus, quantity, amount, address, newNote, createdAt, updatedAt);
  }

  /** All but the id, as literals. */
  List<Object> sql() {
    return List.of(
        customer,
        product,
        ShopRows.text(status),
        quantity,
        amount,
        ShopRows.text(address),
        ShopRows.text(note),
        ShopRows.text(createdAt),
        ShopRows.text(updatedAt));
  }

  /** As hop 1 would send it. */
  byte[] json(long id) {
    return ("{\"id\":"
            + id
            + ",\"customer_id\":"
            + customer
            + ",\"product_id\":"
            + product
            + ",\"status\":\""
            + status
            + "\",\"quantity\":"
            + quantity
            + ",\"amount\":"
            + amount
            + ",\"shipping_address\":\""
            + address
            + "\",\"note\":"
            + (note == null ? "null" : '"' + note + '"')
            + ",\"created_at\":\""
            + createdAt
            + "\",\"updated_at\":\""
            + updatedAt
            + "Z\"}")
        .getBytes(UTF_8);
  }

  /** As hop 1 would describe its table. */
  static TableSchema schema(TableName table) {
    List<Column> columns = new ArrayList<>();
    for (String name : List.of("id", "customer_id", "product_id")) {
      add(columns, name, ValueType.of(ValueType.Kind.LONG), "bigint");
    }
    add(columns, "status", ValueType.of(ValueType.Kind.STRING), "varchar(9)");
    add(columns, "quantity", ValueType.of(ValueType.Kind.INT), "smallint");
    add(columns, "amount", ValueType.decimal(10, 2), "decimal(10,2)");
    add(columns, "shipping_address", ValueType.of(ValueType.Kind.STRING), "varchar(160)");
    add(columns, "note", ValueType.of(ValueType.Kind.STRING), "mediumtext");
    add(columns, "created_at", ValueType.of(ValueType.Kind.TIMESTAMP), "datetime");
    add(columns, "updated_at", ValueType.of(ValueType.Kind.TIMESTAMPTZ), "timestamp(3)");
    return new TableSchema(table, 1, List.copyOf(columns), List.of("id"), 0);
  }

  private static void add(List<Column> columns, String name, ValueType type, String mysqlType) {
    columns.add(
        new Column(
            columns.size() + 1,
            name,
            type,
            mysqlType,
            type.kind() == ValueType.Kind.STRING ? "utf8mb4" : null,
            List.of()));
  }
}
