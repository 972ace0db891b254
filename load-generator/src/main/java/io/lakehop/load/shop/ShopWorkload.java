package io.lakehop.load.shop;

import io.lakehop.load.run.Limits;
import io.lakehop.load.run.Progress;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.MySqlErrors;
import io.lakehop.model.schema.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * A sample shop with customers, products and orders, in a database that this workload creates. It
 * refuses any other that exists. The same seed and the same calls give the same data.
 *
 * <p>Each call connects anew and goes on from what the tables hold. Callbacks run on the caller's
 * thread, interrupting that thread stops a call as {@code stop} does, and every failure is a {@link
 * LakehopException}.
 */
public final class ShopWorkload {
  private static final int LONGEST_NAME = 64;
  private static final int TOO_MANY_CONNECTIONS = 1040;

  private final ShopServer server;
  private final String database;
  private final ShopRows rows;

  public ShopWorkload(ShopServer server, String database, long seed, ShopShape shape) {
    checkName(database);
    this.server = server;
    this.database = database;
    this.rows = new ShopRows(seed, shape);
  }

  public static void checkName(String database) {
    if (database.isEmpty()
        || database.length() > LONGEST_NAME
        || database.endsWith(" ")
        || database.chars().anyMatch(c -> c == 0 || Character.isSurrogate((char) c))) {
      throw LakehopException.usage(
          "'%s' can't be a database's name. Use 1 to %d characters, with no emoji and no space last."
              .formatted(database, LONGEST_NAME));
    }
  }

  /** Adds rows until there are that many orders, with customers and products in proportion. */
  public void fill(long orders, Consumer<Progress> progress) {
    fill(orders, () -> false, progress);
  }

  /** A fill that can be stopped. Returns how many rows it added to all tables. */
  public long fill(long orders, BooleanSupplier stop, Consumer<Progress> progress) {
    try (ShopDatabase shop = ShopDatabase.open(server, database, rows.shape());
        ShopFiller filler = new ShopFiller(shop, rows, orInterrupted(stop), progress)) {
      return filler.fill(orders);
    } catch (SQLException e) {
      throw explain(e);
    }
  }

  /**
   * Inserts, updates and deletes rows until a limit is reached, {@code stop} returns true, or a mix
   * without inserts has emptied the shop.
   */
  public Report change(
      Limits limits, Traffic traffic, BooleanSupplier stop, Consumer<Progress> progress) {
    try (ShopDatabase shop = ShopDatabase.open(server, database, rows.shape())) {
      Map<ShopTable, Long> highestIds = new HashMap<>();
      for (ShopTable table : rows.shape().allTables()) {
        highestIds.put(table, shop.highestId(table));
      }
      ChangeRun run = new ChangeRun();
      List<ShopWriter> writers = new ArrayList<>();
      while (writers.size() < traffic.threads()) {
        Connection connection = shop.connectWriter();
        if (traffic.threads() > 1) {
          // Locks on the gaps between rows would make the threads wait for each other.
          connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
        }
        ChangePlanner planner = new ChangePlanner(rows, traffic, writers.size(), highestIds);
        writers.add(new ShopWriter(connection, planner, run, this::explain));
      }
      return run.run(writers, limits, traffic, orInterrupted(stop), progress, () -> {}, () -> {});
    } catch (SQLException e) {
      throw explain(e);
    }
  }

  private static BooleanSupplier orInterrupted(BooleanSupplier stop) {
    return () -> stop.getAsBoolean() || Thread.currentThread().isInterrupted();
  }

  private LakehopException explain(SQLException failure) {
    if (failure.getErrorCode() == TOO_MANY_CONNECTIONS) {
      return LakehopException.setup(
          "MySQL at %s has no connection left. Give fewer --threads, or raise its max_connections."
              .formatted(server.address()),
          failure);
    }
    if (!MySqlErrors.isDenial(failure.getErrorCode())) {
      return MySqlErrors.explain(failure, server.address(), server.user());
    }
    return LakehopException.setup(
        ("User '%s' may not write to %s on MySQL at %s: %s. Choose another user with --user and"
                + " --password-env, or grant CREATE, SELECT, INSERT, UPDATE and DELETE on %2$s.*.")
            .formatted(
                server.user(), TableName.quote(database), server.address(), failure.getMessage()),
        failure);
  }
}
