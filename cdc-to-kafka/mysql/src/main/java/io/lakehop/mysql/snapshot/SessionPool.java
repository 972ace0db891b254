package io.lakehop.mysql.snapshot;

import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.mysql.connect.MySqlSession;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The snapshot workers' connections, which are reused across chunks until reading pauses. */
public final class SessionPool {
  private static final Logger LOG = LoggerFactory.getLogger(SessionPool.class);

  private final MySqlConfig config;
  private final String server;
  private final Queue<MySqlSession> idle = new ConcurrentLinkedQueue<>();
  private final Set<MySqlSession> all = ConcurrentHashMap.newKeySet();

  /** {@code server} is the identity of the server whose binlog is being read. */
  public SessionPool(MySqlConfig config, String server) {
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
    if (!found.equals(server)) {
      session.close();
      throw LakehopException.outage(
          ProblemCode.MYSQL_AWAY,
          "%s now leads to another server. It must lead to one at a time."
              .formatted(config.address()),
          new IllegalStateException(found + " is not " + server));
    }
    return session;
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
    idle.clear();
    for (MySqlSession session : List.copyOf(all)) {
      all.remove(session);
      session.close();
    }
  }
}
