package io.lakehop.load.shop;

import static java.util.Objects.requireNonNull;

import io.lakehop.load.run.Latency;
import io.lakehop.load.run.Limits;
import io.lakehop.load.run.Progress;
import io.lakehop.load.run.ProgressMeter;
import io.lakehop.load.run.WorkerThreads;
import io.lakehop.model.position.Operation;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Runs the threads that change the shop, in MySQL or in Kafka, and counts what they commit. */
final class ChangeRun {
  private static final int DEFAULT_TRANSACTION_ROWS = 20;

  private final Latency.Recorder latency = new Latency.Recorder();
  private final Map<Operation, AtomicLong> rows = new EnumMap<>(Operation.class);

  ChangeRun() {
    for (Operation operation : Operation.values()) {
      rows.put(operation, new AtomicLong());
    }
  }

  /** Counts changed rows, from any thread. */
  void count(Operation operation, long changed) {
    rows(operation).addAndGet(changed);
  }

  /** Records the latency of a transaction that was due at a {@link System#nanoTime}. */
  void time(long dueAt) {
    latency.add(System.nanoTime() - dueAt);
  }

  /**
   * Returns once a limit is reached, or {@code stop} returns true.
   *
   * @param tick runs on the caller's thread every few milliseconds
   * @param finish runs after the writers have ended, and counts towards the elapsed time
   */
  Report run(
      List<? extends WorkerThreads.Worker> writers,
      Limits limits,
      Traffic traffic,
      BooleanSupplier stop,
      Consumer<Progress> progress,
      Runnable tick,
      Runnable finish) {
    WorkerThreads threads = new WorkerThreads(limits);
    ProgressMeter meter = threads.meter("Changing", progress);
    int batch =
        traffic.transactionRows() > 0
            ? traffic.transactionRows()
            : threads.smoothBatch(DEFAULT_TRANSACTION_ROWS, writers.size());
    threads.run(
        writers,
        batch,
        stop,
        () -> {
          tick.run();
          meter.reach(total());
        });
    finish.run();
    meter.reach(total());
    meter.finish();
    return new Report(
        rows(Operation.INSERT).get(),
        rows(Operation.UPDATE).get(),
        rows(Operation.DELETE).get(),
        meter.elapsed(),
        latency.latency());
  }

  private AtomicLong rows(Operation operation) {
    return requireNonNull(rows.get(operation));
  }

  private long total() {
    return rows.values().stream().mapToLong(AtomicLong::get).sum();
  }
}
