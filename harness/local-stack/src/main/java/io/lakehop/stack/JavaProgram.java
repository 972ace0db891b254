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

/** Runs a main class in a child JVM that ends with this one, and reads its CPU and memory use. */
public final class JavaProgram implements AutoCloseable {
  private final ChildProcess process;
  private @Nullable ProcessHandle java;

  /** A class path, the JVM's options and arguments, and extra environment variables. */
  public record Launch(String classPath, List<String> words, Map<String, String> environment) {}

  /** Starts it in {@code folder}, and appends all that it prints to {@code log}. */
  public JavaProgram(Launch launch, Path folder, Path log) throws IOException {
    Command command = OwnJvm.java().with(launch.words).withVariables(launch.environment);
    this.process =
        ChildProcess.start(command.withVariable("CLASSPATH", launch.classPath), folder, log);
  }

  /** The class path of a module of the checkout, which has been built. */
  public static String classPathOf(String module) throws IOException {
    return OwnJvm.classPath(module, OwnJvm.target(module), List.of());
  }

  /** The CPU time so far. Empty once the process has ended. */
  public Optional<Duration> cpuTime() {
    return java().flatMap(found -> found.info().totalCpuDuration());
  }

  /** The peak resident memory. Empty once the process has ended, or where there is no /proc. */
  public OptionalLong peakBytes() {
    return java().map(JavaProgram::peakBytes).orElse(OptionalLong.empty());
  }

  public static OptionalLong peakBytes(ProcessHandle process) {
    try {
      return Files.readAllLines(Path.of("/proc", Long.toString(process.pid()), "status")).stream()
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

  /** The exit code, or empty if the process still runs after the timeout. */
  public OptionalInt awaitExit(Duration timeout) throws IOException {
    return process.exitCode(timeout);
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
