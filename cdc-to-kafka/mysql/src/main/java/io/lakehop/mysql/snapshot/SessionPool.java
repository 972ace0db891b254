package io.lakehop.mysql.snapshot;

import static java.util.Objects.requireNonNull;

import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.mysql.connect.MySqlSession;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The snapshot workers' connections, which are reused across chunks until reading pauses. */
public final class SessionPool {
  private static final Logger LOG = LoggerFactory.getLogger(SessionPool.class);

  private final MySqlConfig config;
  private final @Nullable String server;
  private final @Nullable ReplicaSessions replica;
  private final Queue<MySqlSession> idle = new ConcurrentLinkedQueue<>();
  private final Set<MySqlSession> all = ConcurrentHashMap.newKeySet();

  /** {@code server} is the identity of the server whose binlog is being read, or null for any. */
  public SessionPool(MySqlConfig config, @Nullable String server) {
    this.replica = config.onReplica().map(ReplicaSessions::new).orElse(null);
    this.config = config;
    this.server = server;
  }

  /** After a failover, the host name can lead new connections to another server. */
  private MySqlSession open() {
    return onOurServer(MySqlSession.open(config));
  }

  /**
   * Gives a session a new connection, if one can be opened. Throws if the host now leads to another
   * server, since the old server may still answer but get no more writes.
   */
  public void renew(MySqlSession session) {
    MySqlSession fresh;
    try {
      fresh = MySqlSession.open(config);
    } catch (LakehopException e) {
      LOG.warn("Could not ask where the host leads: {}", e.getMessage());
      return;
    }
    session.replaceConnection(onOurServer(fresh.withNetworkTimeout()));
  }

  private MySqlSession onOurServer(MySqlSession session) {
    String found = session.identity();
    if (server != null && !found.equals(server)) {
      session.close();
      throw LakehopException.outage(
          ProblemCode.MYSQL_AWAY,
          "%s now leads to another server. It must lead to one at a time."
              .formatted(config.address()),
          new IllegalStateException(found + " is not " + server));
    }
    return session;
  }

  @Nullable ReplicaSessions replica() {
    return replica;
  }

  /** What snapshots are waiting for, as a clause, if a replica has kept them waiting for long. */
  public @Nullable String obstacle() {
    return replica == null ? null : replica.obstacle();
  }

  /** The end of the binlog. */
  BinlogPosition position() {
    AtomicReference<BinlogPosition> end = new AtomicReference<>();
    use(session -> end.set(session.position()));
    return requireNonNull(end.get());
  }

  /** Lends a connection. If the work fails it is dropped, as it may be halfway through a result. */
  public void use(Consumer<MySqlSession> work) {
    MySqlSession session = Objects.requireNonNullElseGet(idle.poll(), this::open);
    all.add(session);
    boolean succeeded = false;
    try {
      work.accept(session);
      succeeded = true;
    } finally {
      giveBack(session, succeeded);
    }
  }

  /** A connection that {@link #dropAll} closed while it was lent is not reused. */
  private synchronized void giveBack(MySqlSession session, boolean succeeded) {
    if (succeeded && all.contains(session)) {
      idle.add(session);
    } else {
      all.remove(session);
      session.close();
    }
  }

  /** Drops every connection, and so ends any query that is still running. */
  public synchronized void dropAll() {
    if (replica != null) {
      replica.dropAll();
    }
    idle.clear();
    for (MySqlSession session : List.copyOf(all)) {
      all.remove(session);
      session.close();
    }
  }
}
