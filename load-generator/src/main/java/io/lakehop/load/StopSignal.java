package io.lakehop.load;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.ToIntFunction;

/**
 * Turns Ctrl-C and SIGTERM into a request to stop, after which the process exits with the work's
 * own code. Java hears signals only as a shutdown, whose code only a halt can change.
 */
final class StopSignal {
  private static final Duration PATIENCE = Duration.ofSeconds(10);
  private static final int FAILED = 1;

  private StopSignal() {}

  /** Runs work that asks whether to stop, and returns its exit code. */
  static int during(ToIntFunction<BooleanSupplier> work) {
    AtomicBoolean requested = new AtomicBoolean();
    CompletableFuture<Integer> exitCode = new CompletableFuture<>();
    Thread hook =
        new Thread(
            () -> {
              requested.set(true);
              Runtime.getRuntime().halt(await(exitCode));
            },
            "stop-load");
    Runtime.getRuntime().addShutdownHook(hook);
    int code = FAILED;
    try {
      code = work.applyAsInt(requested::get);
      return code;
    } finally {
      exitCode.complete(code);
      try {
        Runtime.getRuntime().removeShutdownHook(hook);
      } catch (IllegalStateException shuttingDown) {
        // The hook is running, and ends the process.
      }
    }
  }

  private static int await(CompletableFuture<Integer> exitCode) {
    try {
      return exitCode.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
    } catch (ExecutionException | InterruptedException | TimeoutException e) {
      System.err.println(
          "Stopped without a report, because the server does not answer."
              + " It will roll back what was not committed.");
      return FAILED;
    }
  }
}
