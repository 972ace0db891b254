package io.lakehop.load.shop;

import io.lakehop.load.run.Progress;
import io.lakehop.load.run.ProgressMeter;
import io.lakehop.load.shop.ShopRows.References;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Adds rows until the shop has its size.
 *
 * <p>Batches are inserted side by side, but committed in the order of their ids, by the calling
 * thread. So however a fill ends, it leaves no gap, and the next goes on after the highest id to
 * the same data that one run would have written.
 */
final class ShopFiller implements AutoCloseable {
  private static final int CONNECTIONS = 3;
  private static final int BATCH_ROWS = 2_000;

  private final ShopDatabase database;
  private final ShopRows rows;
  private final BooleanSupplier stop;
  private final Consumer<Progress> progress;
  private final List<Connection> connections = new ArrayList<>();
  private final ExecutorService threads = Executors.newFixedThreadPool(CONNECTIONS);

  /** Rows that are inserted and not yet committed. */
  private record Batch(Connection connection, int size) {}

  ShopFiller(
      ShopDatabase database, ShopRows rows, BooleanSupplier stop, Consumer<Progress> progress) {
    this.database = database;
    this.rows = rows;
    this.stop = stop;
    this.progress = progress;
  }

  /** Returns how many rows it added to all tables. */
  long fill(long orders) throws SQLException {
    long added = 0;
    for (List<ShopTable> tables :
        List.of(
            List.of(ShopTable.CUSTOMERS),
            List.of(ShopTable.PRODUCTS),
            rows.shape().orderTables())) {
      Map<ShopTable, Long> missing = new LinkedHashMap<>();
      for (ShopTable table : tables) {
        missing.put(table, rows.shape().rowsOf(table, orders) - database.rowCount(table));
      }
      missing.values().removeIf(count -> count <= 0);
      if (!missing.isEmpty() && !stop.getAsBoolean()) {
        ProgressMeter meter =
            new ProgressMeter(
                "Filling " + tables.get(0).kind().name().toLowerCase(Locale.ROOT),
                OptionalLong.of(missing.values().stream().mapToLong(count -> count).sum()),
                Optional.empty(),
                progress);
        for (var table : missing.entrySet()) {
          add(table.getKey(), table.getValue(), meter);
        }
        meter.finish();
        added += meter.done();
      }
    }
    return added;
  }

  private void add(ShopTable table, long count, ProgressMeter meter) throws SQLException {
    while (connections.size() < CONNECTIONS) {
      connections.add(database.connectWriter());
    }
    References references =
        new References(
            database.highestId(ShopTable.CUSTOMERS), database.highestId(ShopTable.PRODUCTS));

    int batchRows = rows.shape().rowsAtOnce(BATCH_ROWS);
    long firstId = database.highestId(table) + 1;
    Queue<Connection> idle = new ArrayDeque<>(connections);
    Queue<CompletableFuture<Batch>> inFlight = new ArrayDeque<>();
    for (long sent = 0; sent < count && !stop.getAsBoolean(); sent += batchRows) {
      Connection connection = idle.isEmpty() ? commit(inFlight.remove(), meter) : idle.remove();
      Batch batch = new Batch(connection, (int) Math.min(batchRows, count - sent));
      long fromId = firstId + sent;
      inFlight.add(
          CompletableFuture.supplyAsync(() -> insert(batch, table, fromId, references), threads));
    }
    while (!inFlight.isEmpty()) {
      commit(inFlight.remove(), meter);
    }
  }

  private Batch insert(Batch batch, ShopTable table, long fromId, References references) {
    StringBuilder sql = new StringBuilder(table.insertInto());
    for (int i = 0; i < batch.size(); i++) {
      rows.appendRow(i == 0 ? sql : sql.append(','), table, fromId + i, references);
    }
    try (Statement statement = batch.connection().createStatement()) {
      statement.setEscapeProcessing(false);
      statement.executeUpdate(sql.toString());
      return batch;
    } catch (SQLException e) {
      throw new CompletionException(e);
    }
  }

  /** Returns the connection that is free again. */
  private static Connection commit(CompletableFuture<Batch> inserted, ProgressMeter meter)
      throws SQLException {
    Batch batch;
    try {
      batch = inserted.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof SQLException refused) {
        throw refused;
      }
      throw e;
    }
    batch.connection().commit();
    meter.add(batch.size());
    return batch.connection();
  }

  @Override
  public void close() {
    threads.shutdown();
  }
}
