package io.lakehop.bench.check;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakehop.load.shop.ShopServer;
import io.lakehop.model.error.MySqlErrors;
import io.lakehop.model.schema.TableName;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Iterator;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Hashes the source data, which every run must reproduce. */
public final class SourceRows {
  private SourceRows() {}

  /** Each order's hash, indexed by id. MySQL itself converts the times to microseconds. */
  public static long[] ofMySql(ShopServer server, TableName orders, int highestId) {
    long[] hashes = new long[highestId + 1];
    try (Connection connection = server.connect();
        Statement statement = connection.createStatement()) {
      statement.setFetchSize(Integer.MIN_VALUE);
      ResultSet row =
          statement.executeQuery(
              "SELECT id, customer_id, product_id, status, quantity, amount, shipping_address, note, TIMESTAMPDIFF(MICROSECOND, '1970-01-01', created_at), TIMESTAMPDIFF(MICROSECOND, '1970-01-01', updated_at) FROM "
                  + orders.quoted());
      @Nullable Object[] cells = new Object[BenchSchemas.ORDERS.size()];
      while (row.next()) {
        for (int i = 0; i < cells.length; i++) {
          cells[i] = row.getObject(i + 1);
        }
        hashes[row.getInt(1)] = Digest.hash(cells.length, i -> cells[i]);
      }
      return hashes;
    } catch (SQLException e) {
      throw MySqlErrors.explain(e, server.address(), server.user());
    }
  }

  public static Digest ofClicks(Iterable<byte[]> records, BooleanSupplier stop) {
    Digest.Adder all = new Digest.Adder();
    for (Iterator<byte[]> rest = records.iterator(); rest.hasNext() && !stop.getAsBoolean(); ) {
      String[] cells = new String(rest.next(), UTF_8).split("\t", -1);
      all.add(
          Digest.hash(
              cells.length, i -> Long.parseLong(cells[i]) * (i == cells.length - 1 ? 1000 : 1)));
    }
    return all.digest();
  }
}
