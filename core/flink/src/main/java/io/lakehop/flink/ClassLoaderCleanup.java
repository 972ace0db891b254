package io.lakehop.flink;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.lang.runtime.ObjectMethods;
import java.sql.Driver;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.util.FlinkUserCodeClassLoader;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Releases what libraries keep for the life of a JVM, once their job has left a cluster's JVM.
 *
 * <p>A JDBC driver, a shutdown hook or an idle thread keeps every class of its job loaded, and a
 * few submissions would fill a session cluster's metaspace. A restart within a job keeps the class
 * loader, and a JobManager has no release hook, so the cleanup starts when Flink has closed the
 * loader. No class of the job can be loaded after that, so this class must use no other.
 *
 * <p>Only objects of the job's loader are released, never a Hadoop on the cluster's class path. The
 * reflection needs {@code java.lang} and {@code java.util.concurrent} open, as in a stock Flink.
 */
final class ClassLoaderCleanup {
  private static final Logger LOG = LoggerFactory.getLogger(ClassLoaderCleanup.class);
  private static final ClassLoader OURS = ClassLoaderCleanup.class.getClassLoader();
  private static final String OWN_FILE =
      ClassLoaderCleanup.class.getName().replace('.', '/') + ".class";
  private static final String POOL_WORKER = ThreadPoolExecutor.class.getName() + "$Worker";
  private static final Duration POLL_INTERVAL = Duration.ofSeconds(1);
  private static final AtomicBoolean WATCHING = new AtomicBoolean();

  private ClassLoaderCleanup() {}

  /** Cleans up once the job ends. Does nothing off a cluster, where there is no job loader. */
  static void clearAfterJob() {
    if (OURS instanceof FlinkUserCodeClassLoader loader && !WATCHING.getAndSet(true)) {
      Thread watcher =
          new Thread(
              () -> {
                while (loader.findResource(OWN_FILE) != null) {
                  LockSupport.parkNanos(POLL_INTERVAL.toNanos());
                }
                clear();
              },
              "lakehop-leftovers");
      watcher.setDaemon(true);
      watcher.start();
    }
  }

  /** Cleans up now. Nothing else in this class loader may still be running or open. */
  static void clear() {
    if (!(OURS instanceof FlinkUserCodeClassLoader)) {
      return;
    }
    try {
      for (Driver driver : DriverManager.drivers().filter(ClassLoaderCleanup::isOurs).toList()) {
        DriverManager.deregisterDriver(driver);
      }
      for (Thread hook : shutdownHooks()) {
        if (isOurs(hook) || isOurs(task(hook))) {
          Runtime.getRuntime().removeShutdownHook(hook);
        } else if (hook.getContextClassLoader() == Thread.currentThread().getContextClassLoader()) {
          // The cluster's Hadoop made this hook on a job thread, so it would use a closed loader.
          hook.setContextClassLoader(OURS.getParent());
        }
      }
      for (Thread thread : Thread.getAllStackTraces().keySet()) {
        endIfOurs(thread);
      }
      displaceRecords();
    } catch (Throwable e) {
      LOG.warn("The classes of an ended job may stay loaded", e);
    }
  }

  /**
   * Java 17 caches the last types for which it generated a record's {@code equals}, {@code
   * hashCode} and {@code toString}, and each can pin a job's loader (JDK-8078641). This replaces
   * them with {@code String}.
   */
  private static void displaceRecords() throws Throwable {
    MethodHandle component = MethodHandles.identity(String.class);
    for (String method : List.of("equals", "hashCode", "toString")) {
      ObjectMethods.bootstrap(
          MethodHandles.lookup(), method, MethodHandle.class, String.class, "text", component);
    }
  }

  private static List<Thread> shutdownHooks() throws ReflectiveOperationException {
    Class<?> registry = Class.forName("java.lang.ApplicationShutdownHooks");
    synchronized (registry) {
      return field(registry, "hooks", null) instanceof Map<?, ?> hooks
          ? hooks.keySet().stream().map(Thread.class::cast).toList()
          : List.of();
    }
  }

  private static void endIfOurs(Thread thread) throws ReflectiveOperationException {
    Object task = task(thread);
    if (task != null && task.getClass().getName().equals(POOL_WORKER)) {
      if (field(task.getClass(), "this$0", task) instanceof ThreadPoolExecutor pool
          && isOurs(pool.getThreadFactory())) {
        ignoreFailureOf(thread);
        pool.shutdownNow();
      }
    } else if (isOurs(thread) || isOurs(task)) {
      ignoreFailureOf(thread);
      thread.interrupt();
    }
  }

  /** An ending thread may fail to load a class, which a cluster can treat as fatal. */
  private static void ignoreFailureOf(Thread thread) {
    thread.setUncaughtExceptionHandler((ended, failure) -> LOG.debug("{} ended", ended, failure));
  }

  private static boolean isOurs(@Nullable Object thing) {
    return thing != null && thing.getClass().getClassLoader() == OURS;
  }

  private static @Nullable Object task(Thread thread) throws ReflectiveOperationException {
    return field(Thread.class, "target", thread);
  }

  private static @Nullable Object field(Class<?> type, String name, @Nullable Object holder)
      throws ReflectiveOperationException {
    Field field = type.getDeclaredField(name);
    field.setAccessible(true);
    return field.get(holder);
  }
}
