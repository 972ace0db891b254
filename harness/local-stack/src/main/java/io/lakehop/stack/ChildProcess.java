package io.lakehop.stack;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * A child process that never outlives this JVM, and that Ctrl-C does not reach.
 *
 * <p>It runs under a guard shell that reads a pipe from this JVM: a line sends SIGTERM, and the
 * pipe's end sends SIGKILL. The kernel closes the pipe however the JVM dies, so no shutdown hook is
 * needed, and the JVM's own hooks can still use the servers. The shell ignores the terminal's
 * signals, and the program inherits that. Since a server may install its own handlers, both also
 * leave the terminal's session where {@code setsid} exists.
 */
record ChildProcess(Process guard, Path log, long logStart) implements AutoCloseable {
  private static final String GUARD =
      """
      trap '' INT HUP QUIT
      exec 3<&0
      input=$1; shift
      "$@" <"$input" 3<&- &
      program=$!
      { read -r _ && kill -TERM $program && read -r _; kill -KILL $program; } <&3 2>/dev/null &
      watcher=$!
      wait $program
      status=$?
      { kill -KILL $watcher; wait $watcher; } 2>/dev/null
      exit $status
      """;
  private static final Duration CLEAN_STOP = Duration.ofSeconds(60);
  private static final int TAIL_LINES = 15;

  /** Starts the command in {@code folder}, and appends all that it prints to {@code log}. */
  static ChildProcess start(Command command, Path folder, Path log) throws IOException {
    List<String> words = new ArrayList<>();
    Machine.current().program("setsid").ifPresent(setsid -> words.add(setsid.toString()));
    words.addAll(List.of("/bin/sh", "-c", GUARD, "lakehop-guard", command.input().toString()));
    words.addAll(command.words());
    ProcessBuilder builder =
        new ProcessBuilder(words)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
    // These variables can name a debugger or JMX port that is meant for this JVM alone.
    List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")
        .forEach(builder.environment()::remove);
    builder.environment().putAll(command.environment());
    long logStart = Files.exists(log) ? Files.size(log) : 0;
    return new ChildProcess(builder.start(), log, logStart);
  }

  boolean awaitExit(Duration timeout) throws InterruptedIOException {
    try {
      return guard.waitFor(timeout.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted");
    }
  }

  /** The program, and the shell that watches the pipe. */
  Stream<ProcessHandle> children() {
    return guard.children();
  }

  /** Waits for the program to end, and is empty if it still runs after the timeout. */
  OptionalInt exitCode(Duration timeout) throws InterruptedIOException {
    return awaitExit(timeout) ? OptionalInt.of(guard.exitValue()) : OptionalInt.empty();
  }

  /** What this process printed, without what earlier ones left in the same log. */
  String output() throws IOException {
    try (InputStream in = Files.newInputStream(log)) {
      in.skipNBytes(logStart);
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  /** The last lines of output, indented for a message and without Java's stack frames. */
  String outputTail() throws IOException {
    List<String> lines =
        output().lines().filter(line -> !line.isBlank() && !line.startsWith("\t")).toList();
    return lines.stream()
        .skip(Math.max(0, lines.size() - TAIL_LINES))
        .map(line -> "    " + line)
        .collect(joining("\n"));
  }

  /** Asks the program to stop, and kills it if it takes too long. It is gone on return. */
  void stop() {
    try {
      OutputStream pipe = guard.getOutputStream();
      pipe.write('\n');
      pipe.flush();
      awaitExit(CLEAN_STOP);
    } catch (IOException goneOrInterrupted) {
      // Either way there is no clean stop to wait for.
    }
    close();
  }

  /** Kills the program if it still runs. It is gone on return. */
  @Override
  public void close() {
    try {
      guard.getOutputStream().close();
    } catch (IOException alreadyGone) {
      // The pipe only breaks once the guard has exited.
    }
    Processes.awaitExit(guard);
  }
}
