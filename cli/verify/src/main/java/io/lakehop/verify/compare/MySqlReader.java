package io.lakehop.verify.compare;

import io.lakehop.model.config.Config;
import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.process.Quietly;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.text.Output;
import io.lakehop.mysql.connect.Connections;
import io.lakehop.mysql.connect.MySqlSession;
import io.lakehop.mysql.schema.InformationSchema;
import io.lakehop.mysql.server.SnapshotReplica;
import io.lakehop.mysql.snapshot.RowRateLimiter;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Verify's connections to one server and its replica. All tables' rows share one rate limit. */
final class MySqlReader implements AutoCloseable {
  private static final Map<String, String> BINARY_PROTOCOL =
      Map.of(
          "useServerPrepStmts",
          "true",
          "emulateUnsupportedPstmts",
          "false",
          "characterSetResults",
          "UTF-8",
          "tinyInt1isBit",
          "false",
          "yearIsDateType",
          "false");
  private static final Duration PAUSE = Duration.ofMillis(100);

  private final MySqlConfig config;
  private final Duration patience;
  private final Link primary;
  private final InformationSchema catalog;
  private final RowRateLimiter limit;
  private final String committed;
  private final Set<String> warnings = new HashSet<>();
  private @Nullable Link replica;
  private @Nullable Instant deadline;

  /** A connection for rows, and a session for every other query. */
  record Link(MySqlSession session, Connection rows) implements AutoCloseable {
    static Link to(MySqlConfig server) {
      MySqlSession session = MySqlSession.open(server);
      try {
        Connection rows = Connections.open(server, BINARY_PROTOCOL);
        MySqlSession.neutralize(rows);
        return new Link(session, rows);
      } catch (SQLException e) {
        session.close();
        throw session.explain(e);
      }
    }

    @Override
    public void close() {
      Quietly.close(session, rows);
    }
  }

  /** {@code patience} is the longest wait for the replica. */
  MySqlReader(Config server, Duration patience) {
    this.config = server.requireMysql();
    this.patience = patience;
    this.primary = Link.to(config);
    this.catalog = new InformationSchema(primary.session, server);
    this.limit = new RowRateLimiter(config);
    this.committed = config.replica() == null ? "" : SnapshotReplica.committedOn(primary.session);
  }

  MySqlConfig config() {
    return config;
  }

  Link primary() {
    return primary;
  }

  MySqlSession session() {
    return primary.session;
  }

  InformationSchema catalog() {
    return catalog;
  }

  RowRateLimiter limit() {
    return limit;
  }

  /** Where to scan a table: the replica, once that has all that was committed when verify began. */
  Link forScan(TableName table) {
    MySqlConfig other = config.onReplica().orElse(null);
    if (other == null) {
      return primary;
    }
    replica = replica == null ? Link.to(other) : replica;
    SnapshotReplica there = new SnapshotReplica(replica.session, other);
    Optional<String> obstacle = there.obstacle(committed, List.of(table.on(null)));
    if (obstacle.isPresent()) {
      obstacle.filter(warnings::add).ifPresent(why -> System.err.println(Output.printable(why)));
      return primary;
    }
    while (!there.has(committed)) {
      if (deadline == null) {
        deadline = Instant.now().plus(patience);
        System.err.println("Waiting for the replica at " + other.address() + " to catch up.");
      }
      if (Instant.now().isAfter(deadline)) {
        throw new TableProblem(
            ProblemCode.NOT_COMPARABLE,
            "The replica at %s has not caught up within --wait. Give it longer, or remove mysql.snapshot.host."
                .formatted(other.address()));
      }
      LockSupport.parkNanos(PAUSE.toNanos());
    }
    return replica;
  }

  @Override
  public void close() {
    Quietly.close(primary, replica);
  }
}
