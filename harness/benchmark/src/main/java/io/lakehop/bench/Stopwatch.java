package io.lakehop.bench;

import io.lakehop.bench.check.Failure;
import io.lakehop.stack.JavaProgram;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalInt;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Times one contender's process from outside. The clock starts when the process says that its job
 * is running, which leaves out the start of the JVM and the framework, and stops when the last row
 * can be read.
 */
final class Stopwatch implements AutoCloseable {
  private static final String RUNNING = " is running.";
  private static final Duration LOOKS = Duration.ofMillis(50);
  private static final Duration PATIENCE = Duration.ofMinutes(15);
  private static final Duration LAST_REPORT = Duration.ofSeconds(10);
  private static final Duration QUIET = Duration.ofMillis(250);
  private static final int MOST_WAITS_FOR_QUIET = 40;

  private final JavaProgram program;
  private final BooleanSupplier stop;
  private final long launchedAt = System.nanoTime();
  private final List<Run.Point> progress = new ArrayList<>();
  private long startedAt;
  private long movedAt = launchedAt;
  private Duration cpuAtStart = Duration.ZERO;
  private Duration cpu = Duration.ZERO;
  private @Nullable Long peakBytes;
  private long rows;
  private boolean hasEnded;
  private long endedAt;

  private Stopwatch(JavaProgram.Launch launch, Path folder, Path log, BooleanSupplier stop)
      throws IOException {
    this.program = new JavaProgram(launch, folder, log);
    this.stop = stop;
  }

  /** Returns once the job is running. */
  static Stopwatch start(JavaProgram.Launch launch, Path folder, Path log, BooleanSupplier stop)
      throws IOException {
    awaitQuiet();
    Stopwatch watch = new Stopwatch(launch, folder, log, stop);
    try {
      while (!watch.hasPrinted(RUNNING)) {
        watch.pause(LOOKS.dividedBy(4));
      }
    } catch (IOException | RuntimeException e) {
      watch.close();
      throw e;
    }
    watch.startedAt = System.nanoTime();
    watch.cpuAtStart = watch.cpu;
    return watch;
  }

  /** Lets this process and its servers finish what the last run has left them to do. */
  private static void awaitQuiet() {
    for (int wait = 0; wait < MOST_WAITS_FOR_QUIET; wait++) {
      long before = familyCpu();
      LockSupport.parkNanos(QUIET.toNanos());
      if (familyCpu() - before < QUIET.toNanos() / 4) {
        return;
      }
    }
  }

  private static long familyCpu() {
    return Stream.concat(Stream.of(ProcessHandle.current()), ProcessHandle.current().descendants())
        .flatMap(process -> process.info().totalCpuDuration().stream())
        .mapToLong(Duration::toNanos)
        .sum();
  }

  boolean hasPrinted(String text) {
    try {
      return program.output().contains(text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Watches until the gauge shows so many rows. */
  void await(LongSupplier gauge, long all) throws IOException {
    for (note(gauge.getAsLong()); rows < all; note(gauge.getAsLong())) {
      pause();
    }
  }

  void note(long arrived) {
    if (arrived > rows) {
      rows = arrived;
      movedAt = System.nanoTime();
      progress.add(new Run.Point(seconds(movedAt - startedAt), (double) rows));
    }
  }

  /** Its CPU time counts until then, with any compaction that follows the last row. */
  void awaitExit() throws IOException {
    while (!hasEnded) {
      pause();
    }
  }

  void pause() throws IOException {
    pause(LOOKS);
  }

  private void pause(Duration wait) throws IOException {
    if (stop.getAsBoolean()) {
      throw new CancellationException();
    }
    long now = System.nanoTime();
    if (now - (hasEnded ? endedAt : movedAt) > (hasEnded ? LAST_REPORT : PATIENCE).toNanos()) {
      throw new Failure(
          String.format(
              Locale.ROOT, "it %s after %,d rows", hasEnded ? "ended" : "stood still", rows));
    }
    if (hasEnded) {
      LockSupport.parkNanos(wait.toNanos());
      return;
    }
    OptionalInt exit = program.awaitExit(wait);
    if (exit.orElse(0) != 0) {
      throw new Failure("it ended with exit code " + exit.getAsInt());
    }
    hasEnded = exit.isPresent();
    endedAt = System.nanoTime();
    program.cpuTime().ifPresent(time -> cpu = time);
    program.peakBytes().ifPresent(bytes -> peakBytes = bytes);
  }

  Run run() {
    return new Run(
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
