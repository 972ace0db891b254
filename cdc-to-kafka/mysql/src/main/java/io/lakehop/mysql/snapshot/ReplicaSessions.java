package io.lakehop.mysql.snapshot;

import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.schema.TableName;
import io.lakehop.mysql.connect.MySqlSession;
import io.lakehop.mysql.server.SnapshotReplica;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The snapshot workers' connections to {@code mysql.snapshot.host}. One is lent only once the
 * replica has all transactions that the binlog reader has passed, so its rows are no older than the
 * topic's.
 */
final class ReplicaSessions {
  private static final Logger LOG = LoggerFactory.getLogger(ReplicaSessions.class);
  private static final Duration PAUSE = Duration.ofMillis(20);
  private static final Duration PAUSE_WHEN_AWAY = Duration.ofSeconds(2);
  private static final Duration NOTABLE = Duration.ofSeconds(3);

  private final MySqlConfig config;
  private final SessionPool sessions;
  private final Set<String> warnings = ConcurrentHashMap.newKeySet();
  private volatile @Nullable String obstacle;

  ReplicaSessions(MySqlConfig config) {
    this.config = config;
    this.sessions = new SessionPool(config, null);
  }

  /**
   * Lends a connection, unless the replica can't serve the table at all.
   *
   * @param whileWaiting runs often, and may throw to end the wait
   */
  boolean use(TableName table, String gtids, Runnable whileWaiting, Consumer<MySqlSession> work) {
    AtomicBoolean serves = new AtomicBoolean();
    sessions.use(
        session -> {
          SnapshotReplica replica = new SnapshotReplica(session, config);
          String unfit = replica.obstacle(gtids, List.of(table)).orElse(null);
          if (unfit != null) {
            obstacle = null;
            if (warnings.add(unfit)) {
              LOG.warn("{}", unfit);
            }
            return;
          }
          for (long start = System.nanoTime();
              !replica.has(gtids);
              LockSupport.parkNanos(PAUSE.toNanos())) {
            whileWaiting.run();
            if (System.nanoTime() - start > NOTABLE.toNanos()) {
              obstacle =
                  "its read waits for the replica at %s, which is behind. Let that catch up, or remove mysql.snapshot.host"
                      .formatted(config.address());
            }
          }
          obstacle = null;
          serves.set(true);
          work.accept(session);
        });
    return serves.get();
  }

  /** Notes an outage, and pauses before the next try. */
  void isAway(LakehopException outage) {
    obstacle = "its read waits for mysql.snapshot.host. " + outage.getMessage();
    LockSupport.parkNanos(PAUSE_WHEN_AWAY.toNanos());
  }

  @Nullable String obstacle() {
    return obstacle;
  }

  void dropAll() {
    sessions.dropAll();
  }
}
