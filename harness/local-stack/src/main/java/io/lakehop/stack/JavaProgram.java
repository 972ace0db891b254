package io.lakehop.stack;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A main class in a JVM of its own, which lives no longer than this one, and what it costs. */
public final class JavaProgram implements AutoCloseable {
  private final ChildProcess process;
  private @Nullable ProcessHandle java;

  /** What the launcher needs to run a class. */
  public record Launch(String classPath, List<String> words, Map<String, String> environment) {}

  /** Starts it in {@code folder}, and appends all that it prints to {@code log}. */
  public JavaProgram(Launch launch, Path folder, Path log) throws IOException {
    this.process =
        ChildProcess.start(
            OwnJvm.java()
                .with(launch.words)
                .withVariables(launch.environment)
                .withVariable("CLASSPATH", launch.classPath),
            folder,
            log);
  }

  /** The class path of a module of the checkout, which has been built. */
  public static String classPathOf(String module) throws IOException {
    return OwnJvm.classPath(module, OwnJvm.target(module), List.of());
  }

  /** Empty once it has ended. */
  public Optional<Duration> cpuTime() {
    return java().flatMap(found -> found.info().totalCpuDuration());
  }

  /**
   * The most memory that it has had resident. Empty once it has ended, and on a system without
   * /proc.
   */
  public OptionalLong peakBytes() {
    Optional<ProcessHandle> found = java();
    if (found.isEmpty()) {
      return OptionalLong.empty();
    }
    try {
      return Files.readAllLines(Path.of("/proc", Long.toString(found.get().pid()), "status"))
          .stream()
          .filter(line -> line.startsWith("VmHWM:"))
          .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) << 10)
          .findFirst();
    } catch (IOException gone) {
      return OptionalLong.empty();
    }
  }

  private Optional<ProcessHandle> java() {
    if (java == null) {
      java =
          process
              .children()
              .filter(child -> child.info().command().orElse("").endsWith("/java"))
              .findFirst()
              .orElse(null);
    }
    return Optional.ofNullable(java);
  }

  /** Waits a moment for its end, and gives its exit code if that has come. */
  public OptionalInt awaitExit(Duration timeout) throws IOException {
    return process.awaitExit(timeout) ? OptionalInt.of(process.exitCode()) : OptionalInt.empty();
  }

  public String output() throws IOException {
    return process.output();
  }

  /** Asks it to stop, and kills it if it takes too long. */
  @Override
  public void close() {
    process.stop();
  }
}
