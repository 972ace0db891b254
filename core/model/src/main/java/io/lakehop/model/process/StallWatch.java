package io.lakehop.model.process;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/**
 * Tells a thread that waits for a server from one that is merely busy, by the thread's CPU time. A
 * timeout could not, since a large commit may rightly take minutes.
 */
public final class StallWatch {
  /** A thread that has waited this long counts as stalled. */
  public static final Duration STALL = Duration.ofSeconds(8);

  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  /** Polling for a lock takes less than 1/200 of a CPU, and any real work takes more. */
  private static final int WAIT_PER_WORK = 200;

  /** A longer gap between two polls means that the whole process was paused. */
  private static final long LONGEST_GAP = Duration.ofSeconds(2).toNanos();

  private static final int LONGEST_CHAIN = 3;

  private final Thread thread = Thread.currentThread();
  private long polledAt = System.nanoTime();
  private long watched = -1;
  private long cpuNanos;
  private long waited;

  /** What a thread can wait for, recognized by the packages in its stack trace. */
  public enum Server {
    METASTORE_LOCK("the metastore's lock on the table", "org.apache.iceberg.hive.MetastoreLock"),
    METASTORE("the metastore", "org.apache.hadoop.hive.metastore"),
    CATALOG(
        "the catalog",
        "org.apache.iceberg.rest",
        "org.apache.iceberg.jdbc",
        "org.apache.iceberg.aws.glue",
        "org.apache.iceberg.nessie"),
    MYSQL("MySQL", "com.mysql"),
    KAFKA("Kafka", "org.apache.kafka", "io.lakehop.kafka"),
    STORAGE("its storage");

    private final String title;

    @SuppressWarnings("ImmutableEnumChecker") // List.of returns an immutable list.
    private final List<String> packages;

    Server(String title, String... packages) {
      this.title = title;
      this.packages = List.of(packages);
    }

    public String title() {
      return title;
    }
  }

  /** Starts to watch the calling thread. */
  public StallWatch() {}

  /** How long the thread has been waiting. Another thread must poll at least once a second. */
  public synchronized Duration waited() {
    long now = System.nanoTime();
    long id = worker();
    long cpu = THREADS.getThreadCpuTime(id);
    if (id == watched && cpu >= 0 && !queuesForPermit()) {
      waited =
          Math.max(
              0, waited + Math.min(now - polledAt, LONGEST_GAP) - (cpu - cpuNanos) * WAIT_PER_WORK);
    }
    polledAt = now;
    watched = id;
    cpuNanos = cpu;
    return Duration.ofNanos(waited);
  }

  /** What the thread waits for, once the wait has lasted for {@link #STALL}. */
  public Optional<Server> stalledOn() {
    if (waited().compareTo(STALL) < 0) {
      return Optional.empty();
    }
    ThreadInfo info = THREADS.getThreadInfo(worker(), Integer.MAX_VALUE);
    List<String> classes =
        info == null
            ? List.of()
            : Stream.of(info.getStackTrace()).map(StackTraceElement::getClassName).toList();
    return Stream.of(Server.values())
        .filter(
            server ->
                server == Server.STORAGE
                    || classes.stream()
                        .anyMatch(name -> server.packages.stream().anyMatch(name::startsWith)))
        .findFirst();
  }

  /** Waiting for a permit is no stall: permits ration memory, and their holders are watched. */
  private boolean queuesForPermit() {
    Object blocker = LockSupport.getBlocker(thread);
    return blocker != null && blocker.getClass().getEnclosingClass() == Semaphore.class;
  }

  /**
   * The thread to measure: the watched one, or the last in a chain of monitors' holders that block
   * it.
   */
  private long worker() {
    long id = thread.getId();
    for (int step = 0; step < LONGEST_CHAIN && thread.getState() == Thread.State.BLOCKED; step++) {
      ThreadInfo info = THREADS.getThreadInfo(id);
      if (info == null
          || info.getThreadState() != Thread.State.BLOCKED
          || info.getLockOwnerId() < 0) {
        break;
      }
      id = info.getLockOwnerId();
    }
    return id;
  }
}
