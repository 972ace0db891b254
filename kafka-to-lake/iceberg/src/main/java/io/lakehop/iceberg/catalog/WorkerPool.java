package io.lakehop.iceberg.catalog;

import org.apache.iceberg.SystemConfigs;
import org.apache.iceberg.util.ThreadPools;

/**
 * Sizes the pool on which Iceberg reads and writes the manifests of all tables. By default it has a
 * thread for each core, so two tables whose storage hangs would stop every commit. Iceberg lets no
 * commit use another pool for its writes.
 */
final class WorkerPool {
  private static final int THREADS = 128;

  private WorkerPool() {}

  /**
   * Iceberg reads the size once, from a system property, which is cleared again because other jobs
   * may share the JVM. A size that the user has set is kept.
   */
  static synchronized void widen() {
    SystemConfigs.ConfigEntry<Integer> size = SystemConfigs.WORKER_THREAD_POOL_SIZE;
    if (System.getProperty(size.propertyKey()) == null && System.getenv(size.envKey()) == null) {
      System.setProperty(
          size.propertyKey(), Integer.toString(Math.max(THREADS, size.defaultValue())));
      try {
        ThreadPools.getWorkerPool();
      } finally {
        System.clearProperty(size.propertyKey());
      }
    }
  }
}
