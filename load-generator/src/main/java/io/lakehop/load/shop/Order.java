package io.lakehop.load.shop;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A row of an orders table. None of its text needs escaping in SQL or in JSON. */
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
  /** The order after an UPDATE. */
  Order with(String newStatus, @Nullable String newNote) {
    return new Order(
        customer, product, newStatus, quantity, amount, address, newNote, createdAt, updatedAt);
  }

  /** All values but the id, as SQL literals. */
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

  /** The row as hop 1 would encode it. */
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
}
