package io.lakehop.iceberg.catalog;

import io.lakehop.iceberg.metastore.MetastoreClient;
import io.lakehop.iceberg.table.LakeTableId;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.api.ShowLocksRequest;
import org.apache.hadoop.hive.metastore.api.ShowLocksResponseElement;
import org.apache.hadoop.hive.metastore.api.UnlockRequest;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Releases the metastore locks that a killed writer left on Lakehop's tables, which would block
 * every later commit. Many metastores run without the housekeeping thread that does this. The rule
 * is the same as that thread's: no heartbeat for {@code hive.txn.timeout}.
 */
final class AbandonedLocks implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(AbandonedLocks.class);
  private static final int POLLS_PER_TIMEOUT = 20;

  private final MetastoreClient metastore;
  private final long timeoutMillis;
  private final Set<List<String>> tables = ConcurrentHashMap.newKeySet();
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private Map<Heartbeat, Long> firstSeen = Map.of();
  private @Nullable Future<?> polling;
  private boolean hasWarned;

  /** A lock's last heartbeat. Its age is measured locally, as the metastore's clock may differ. */
  private record Heartbeat(long lock, long at) {}

  AbandonedLocks(MetastoreClient metastore, Configuration hadoop) {
    this.metastore = metastore;
    this.timeoutMillis =
        MetastoreConf.getTimeVar(hadoop, MetastoreConf.ConfVars.TXN_TIMEOUT, TimeUnit.MILLISECONDS);
  }

  synchronized void watch(LakeTableId place) {
    tables.add(List.of(place.database(), place.name()));
    if (polling == null) {
      polling =
          timer.scheduleWithFixedDelay(
              this::poll,
              0,
              Math.max(100, timeoutMillis / POLLS_PER_TIMEOUT),
              TimeUnit.MILLISECONDS);
    }
  }

  private void poll() {
    try {
      long now = System.nanoTime();
      Map<Heartbeat, Long> seen = new HashMap<>();
      for (ShowLocksResponseElement lock :
          metastore.call(thrift -> thrift.show_locks(new ShowLocksRequest()).getLocks())) {
        if (String.valueOf(lock.getAgentInfo()).startsWith("Iceberg-")
            && tables.contains(Arrays.asList(lock.getDbname(), lock.getTablename()))) {
          Heartbeat beat = new Heartbeat(lock.getLockid(), lock.getLastheartbeat());
          long since = firstSeen.getOrDefault(beat, now);
          seen.put(beat, since);
          if (TimeUnit.NANOSECONDS.toMillis(now - since) > timeoutMillis) {
            LOG.warn(
                "Releasing the lock that {} left on {}.{}",
                lock.getHostname(),
                lock.getDbname(),
                lock.getTablename());
            metastore.run(thrift -> thrift.unlock(new UnlockRequest(beat.lock)));
          }
        }
      }
      firstSeen = seen;
      hasWarned = false;
    } catch (RuntimeException e) {
      if (!hasWarned && !timer.isShutdown()) {
        LOG.warn(
            "The metastore's locks can't be looked at, so one that a crash leaves will stay", e);
      }
      hasWarned = true;
    }
  }

  @Override
  public void close() {
    timer.shutdownNow();
  }
}
