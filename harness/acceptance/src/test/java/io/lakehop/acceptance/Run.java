package io.lakehop.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.lakehop.stack.Processes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** One process of the real {@code lakehop} command, in a time zone that has daylight saving. */
final class Run implements AutoCloseable {
  /** The longest that a test waits for anything. {@code -Dpatience} sets it, in seconds. */
  static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("patience", 180));

  private final Process process;
  private final Path out;
  private final Path err;

  /** Starts the command with only the quick JIT compiler, which costs a short run less CPU. */
  Run(Path folder, List<String> arguments) {
    this(folder, arguments, "-XX:TieredStopAtLevel=1");
  }

  Run(Path folder, List<String> arguments, String javaOptions) {
    this(
        Servers.HOME.resolve("lakehop"),
        folder,
        arguments,
        Map.of("LAKEHOP_JAVA_OPTS", javaOptions + " " + ClassArchive.option()));
  }

  Run(Path launcher, Path folder, List<String> arguments, Map<String, String> environment) {
    try {
      this.out = Files.createTempFile(folder, arguments.get(0), ".out");
      this.err = Path.of(out + ".err");
      List<String> command = new ArrayList<>(List.of(launcher.toString()));
      command.addAll(arguments);
      ProcessBuilder builder =
          new ProcessBuilder(command)
              .directory(folder.toFile())
              .redirectOutput(out.toFile())
              .redirectError(err.toFile());
      builder.environment().put("TZ", "America/New_York");
      builder.environment().putAll(environment);
      this.process = builder.start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Waits for the process to end with this exit code. Its output must hold no stack trace and no
   * password.
   */
  Run exits(int code) {
    try {
      await().atMost(PATIENCE).pollInterval(Duration.ofMillis(50)).until(() -> !process.isAlive());
    } finally {
      close();
    }
    assertThat(process.exitValue()).as("exit code, after:%n%s%n%s", out(), err()).isEqualTo(code);
    assertThat(out() + err()).doesNotContain("\tat ", Servers.PASSWORD);
    return this;
  }

  /** Waits for a condition, and fails at once if the process ends first. */
  void until(Callable<Boolean> condition) {
    await()
        .atMost(PATIENCE)
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(50))
        .failFast(this::assertAlive)
        .until(condition);
  }

  void assertAlive() {
    if (!process.isAlive()) {
      throw new AssertionError(
          "It has ended with %d, after:%n%s".formatted(process.exitValue(), err()));
    }
  }

  void signal(String name) {
    assertAlive();
    execute("sh", "-c", "kill -" + name + " " + process.pid());
  }

  /** Makes the process's writes fail from now on, wherever a file would grow past this size. */
  void limitFiles(String bytes) {
    execute("prlimit", "--pid=" + process.pid(), "--fsize=" + bytes + ":");
  }

  private static void execute(String... command) {
    try {
      assertThat(Processes.awaitExit(new ProcessBuilder(command).start())).as(command[0]).isZero();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Types a line, and ends the input. */
  Run answer(String line) throws IOException {
    try (Writer input = process.outputWriter(UTF_8)) {
      input.write(line + "\n");
    }
    return this;
  }

  /** Asks the process to stop, with SIGTERM. */
  Run terminate() {
    process.destroy();
    return this;
  }

  List<ProcessHandle> descendants() {
    return process.descendants().toList();
  }

  String out() {
    return read(out);
  }

  String err() {
    return read(err);
  }

  JsonNode json() throws IOException {
    return new ObjectMapper().readTree(out());
  }

  private static String read(Path file) {
    try {
      return new String(Files.readAllBytes(file), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Kills the process, as {@code kill -9} does. */
  @Override
  public void close() {
    Processes.kill(process);
  }
}
