package io.lakehop.bench;

import io.lakehop.bench.check.RunFailure;
import io.lakehop.stack.JavaProgram;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalInt;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A contender's process, timed from outside. The clock starts when the process prints that its job
 * is running, which leaves out JVM and framework start-up, and stops when the last row is visible.
 */
final class TimedProcess implements AutoCloseable {
  // The lines by which a contender's process tells the benchmark that its job has started or ended.
  static final String STARTED = "The job is running.";
  static final String ENDED = "The job has ended.";

  private static final Duration POLL_INTERVAL = Duration.ofMillis(50);
  private static final Duration STALL_TIMEOUT = Duration.ofMinutes(15);
  private static final Duration GRACE_AFTER_EXIT = Duration.ofSeconds(10);
  private static final Duration QUIET = Duration.ofMillis(250);
  private static final int MOST_WAITS_FOR_QUIET = 40;

  private final JavaProgram program;
  private final BooleanSupplier stop;
  private final long launchedAt = System.nanoTime();
  private final List<RunResult.Point> progress = new ArrayList<>();
  private long startedAt;
  private long movedAt = launchedAt;
  private Duration cpuAtStart = Duration.ZERO;
  private Duration cpu = Duration.ZERO;
  private @Nullable Long peakBytes;
  private long rows;
  private boolean hasEnded;
  private long endedAt;

  private TimedProcess(JavaProgram.Launch launch, Path folder, Path log, BooleanSupplier stop)
      throws IOException {
    this.program = new JavaProgram(launch, folder, log);
    this.stop = stop;
  }

  /** Returns once the job is running. */
  static TimedProcess start(JavaProgram.Launch launch, Path folder, Path log, BooleanSupplier stop)
      throws IOException {
    awaitQuiet();
    TimedProcess process = new TimedProcess(launch, folder, log, stop);
    try {
      while (!process.hasPrinted(STARTED)) {
        process.pause(POLL_INTERVAL.dividedBy(4));
      }
    } catch (IOException | RuntimeException e) {
      process.close();
      throw e;
    }
    process.startedAt = System.nanoTime();
    process.cpuAtStart = process.cpu;
    return process;
  }

  /** Waits until this process and its servers are idle after the previous run. */
  static void awaitQuiet() {
    for (int wait = 0; wait < MOST_WAITS_FOR_QUIET; wait++) {
      long before = cpuWithDescendants();
      LockSupport.parkNanos(QUIET.toNanos());
      if (cpuWithDescendants() - before < QUIET.toNanos() / 4) {
        return;
      }
    }
  }

  private static long cpuWithDescendants() {
    return Stream.concat(Stream.of(ProcessHandle.current()), ProcessHandle.current().descendants())
        .flatMap(process -> process.info().totalCpuDuration().stream())
        .mapToLong(Duration::toNanos)
        .sum();
  }

  boolean hasPrinted(String text) throws IOException {
    return program.output().contains(text);
  }

  /** Polls the gauge until it shows {@code all} rows. */
  void await(RowGauge gauge, long all) throws IOException {
    for (recordProgress(gauge.arrived(this)); rows < all; recordProgress(gauge.arrived(this))) {
      pause();
    }
  }

  void recordProgress(long arrived) {
    if (arrived > rows) {
      rows = arrived;
      movedAt = System.nanoTime();
      progress.add(new RunResult.Point(seconds(movedAt - startedAt), (double) rows));
    }
  }

  /** CPU time is counted until the exit, and so includes any compaction after the last row. */
  void awaitExit() throws IOException {
    while (!hasEnded) {
      pause();
    }
  }

  void pause() throws IOException {
    pause(POLL_INTERVAL);
  }

  private void pause(Duration wait) throws IOException {
    if (stop.getAsBoolean()) {
      throw new CancellationException();
    }
    long now = System.nanoTime();
    if (now - (hasEnded ? endedAt : movedAt)
        > (hasEnded ? GRACE_AFTER_EXIT : STALL_TIMEOUT).toNanos()) {
      throw new RunFailure(
          String.format(
              Locale.ROOT, "it %s after %,d rows", hasEnded ? "ended" : "stood still", rows));
    }
    if (hasEnded) {
      LockSupport.parkNanos(wait.toNanos());
      return;
    }
    OptionalInt exit = program.awaitExit(wait);
    if (exit.orElse(0) != 0) {
      throw new RunFailure("it ended with exit code " + exit.getAsInt());
    }
    hasEnded = exit.isPresent();
    endedAt = System.nanoTime();
    program.cpuTime().ifPresent(time -> cpu = time);
    program.peakBytes().ifPresent(bytes -> peakBytes = bytes);
  }

  RunResult result() {
    return new RunResult(
        rows,
        seconds(movedAt - startedAt),
        seconds(movedAt - launchedAt),
        seconds(cpu.minus(cpuAtStart).toNanos()),
        peakBytes,
        List.copyOf(progress),
        null,
        null);
  }

  private static double seconds(long nanos) {
    return Math.max(1, nanos / 1_000_000) / 1000.0;
  }

  @Override
  public void close() {
    program.close();
  }
}
