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
 * Tells a piece of work that waits for a server from one that is merely long, by the processor time
 * of its thread. No time limit could, since a large commit may rightly take minutes.
 */
public final class StallWatch {
  /** Work that has waited for so long is reported. */
  public static final Duration STALL = Duration.ofSeconds(8);

  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  /** Polling for a lock takes less than this share of a processor, and any real work more. */
  private static final int WAIT_PER_WORK = 200;

  /** A longer gap between two looks means that the whole process stood still. */
  private static final long LONGEST_GAP = Duration.ofSeconds(2).toNanos();

  private final Thread thread = Thread.currentThread();
  private long lookedAt = System.nanoTime();
  private long watched = -1;
  private long worked;
  private long waited;

  /** What a thread can wait for, by the packages that its stack has. */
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

    @SuppressWarnings("ImmutableEnumChecker") // List.of gives one that is.
    private final List<String> packages;

    Server(String title, String... packages) {
      this.title = title;
      this.packages = List.of(packages);
    }

    public String title() {
      return title;
    }
  }

  /** It watches the thread that makes it, from now on. */
  public StallWatch() {}

  /** For how long the work has been waiting. Another thread must ask at least once a second. */
  public synchronized Duration waited() {
    long now = System.nanoTime();
    long id = worker();
    long cpu = THREADS.getThreadCpuTime(id);
    if (id == watched && cpu >= 0 && !queuesForPermit()) {
      waited =
          Math.max(
              0, waited + Math.min(now - lookedAt, LONGEST_GAP) - (cpu - worked) * WAIT_PER_WORK);
    }
    lookedAt = now;
    watched = id;
    worked = cpu;
    return Duration.ofNanos(waited);
  }

  /** What it waits for, once that has lasted for {@link #STALL}. */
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

  /** Permits ration our own memory, and whoever holds one has a watch too. */
  private boolean queuesForPermit() {
    Object blocker = LockSupport.getBlocker(thread);
    return blocker != null && blocker.getClass().getEnclosingClass() == Semaphore.class;
  }

  /** A thread that queues for a monitor gets on as fast as the one that holds it. */
  private long worker() {
    ThreadInfo info =
        thread.getState() == Thread.State.BLOCKED ? THREADS.getThreadInfo(thread.getId()) : null;
    return info == null || info.getLockOwnerId() < 0 ? thread.getId() : info.getLockOwnerId();
  }
}
