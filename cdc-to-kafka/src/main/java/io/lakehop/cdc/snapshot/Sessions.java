package io.lakehop.cdc.snapshot;

import io.lakehop.cdc.server.MySqlSession;
import io.lakehop.contract.config.MySqlConfig;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;

/** The workers' connections. They are kept from chunk to chunk, and dropped when reading pauses. */
public final class Sessions {
  private final MySqlConfig config;
  private final Queue<MySqlSession> idle = new ConcurrentLinkedQueue<>();
  private final Set<MySqlSession> all = ConcurrentHashMap.newKeySet();

  public Sessions(MySqlConfig config) {
    this.config = config;
  }

  /** Lends a connection. One whose work fails may be halfway through a result, and is dropped. */
  void use(Consumer<MySqlSession> work) {
    MySqlSession session =
        Objects.requireNonNullElseGet(idle.poll(), () -> MySqlSession.open(config));
    all.add(session);
    boolean sound = false;
    try {
      work.accept(session);
      sound = true;
    } finally {
      giveBack(session, sound);
    }
  }

  /** One that was dropped while it was lent does not come back. */
  private synchronized void giveBack(MySqlSession session, boolean sound) {
    if (sound && all.contains(session)) {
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
