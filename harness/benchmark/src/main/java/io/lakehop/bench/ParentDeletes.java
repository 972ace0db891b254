package io.lakehop.bench;

import io.lakehop.load.shop.ShopServer;
import io.lakehop.model.error.MySqlErrors;
import io.lakehop.model.schema.TableName;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Makes the orders children of their customers, and deletes customers at a steady rate. */
final class ParentDeletes {
  private static final int MOST_PER_SECOND = 1_000;
  private static final Duration PAUSE = Duration.ofMillis(10);

  private final BenchEnvironment env;
  private final String customers;
  private long perSecond;
  private long deleted;
  private long nanos;

  ParentDeletes(BenchEnvironment env) {
    this.env = env;
    this.customers = new TableName(env.names.database(), "customers").quoted();
  }

  /**
   * Adds the foreign key, and chooses a rate at which all runs together leave half of the
   * customers.
   */
  void addForeignKey() {
    ShopServer server = env.servers.requireWriter();
    try (Connection connection = server.connect();
        Statement statement = connection.createStatement()) {
      // Without checks, the server does not copy the table.
      statement.execute("SET foreign_key_checks = 0");
      statement.execute(
          "ALTER TABLE %s ADD FOREIGN KEY (customer_id) REFERENCES %s (id) ON DELETE CASCADE"
              .formatted(env.names.orders().quoted(), customers));
      ResultSet highest = statement.executeQuery("SELECT MAX(id) FROM " + customers);
      highest.next();
      long seconds = env.sizes.runs() * env.sizes.warmUp().plus(env.sizes.duration()).toSeconds();
      perSecond = Math.max(1, Math.min(MOST_PER_SECOND, highest.getLong(1) / 2 / seconds));
    } catch (SQLException e) {
      throw MySqlErrors.explain(e, server.address(), server.user());
    }
  }

  /** Deletes the next customers until it is told to stop. */
  void run(BooleanSupplier stop) {
    ShopServer server = env.servers.requireWriter();
    long began = System.nanoTime();
    long before = deleted;
    try (Connection connection = server.connect();
        Statement statement = connection.createStatement()) {
      connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
      while (!stop.getAsBoolean()) {
        long due = before + (System.nanoTime() - began) * perSecond / 1_000_000_000;
        if (due == deleted) {
          LockSupport.parkNanos(PAUSE.toNanos());
        } else {
          delete(statement, Math.min(due, deleted + MOST_PER_SECOND / 100));
        }
      }
    } catch (SQLException e) {
      throw MySqlErrors.explain(e, server.address(), server.user());
    }
    nanos += System.nanoTime() - began;
  }

  private void delete(Statement statement, long upTo) throws SQLException {
    try {
      statement.execute(
          "DELETE FROM %s WHERE id > %d AND id <= %d".formatted(customers, deleted, upTo));
      deleted = upTo;
    } catch (SQLTransactionRollbackException deadlock) {
      LockSupport.parkNanos(PAUSE.toNanos());
    }
  }

  /** The rate that MySQL took. Null if there was no run. */
  @Nullable Long measuredPerSecond() {
    return nanos == 0 ? null : (Long) Math.round(deleted * 1e9 / nanos);
  }
}
