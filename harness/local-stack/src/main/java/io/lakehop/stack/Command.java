package io.lakehop.stack;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.Stream;

/** A program with its arguments, the variables added to its environment, and its input file. */
record Command(List<String> words, Map<String, String> environment, Path input) {
  private static final Duration TOOL_TIMEOUT = Duration.ofMinutes(15);

  static Command of(Path program) {
    return new Command(List.of(program.toString()), Map.of(), Path.of("/dev/null"));
  }

  Command with(String... arguments) {
    return with(List.of(arguments));
  }

  Command with(List<String> arguments) {
    return new Command(
        Stream.concat(words.stream(), arguments.stream()).toList(), environment, input);
  }

  Command withVariable(String name, String value) {
    return withVariables(Map.of(name, value));
  }

  Command withVariables(Map<String, String> variables) {
    Map<String, String> extended = new HashMap<>(environment);
    extended.putAll(variables);
    return new Command(words, Map.copyOf(extended), input);
  }

  Command withInput(Path file) {
    return new Command(words, environment, file);
  }

  /** Runs the program and returns its output. On failure, the message has the output's tail. */
  String run() throws IOException {
    Path log = Files.createTempFile("lakehop-", ".log");
    try (ChildProcess child = ChildProcess.start(this, log.resolveSibling("."), log)) {
      String name = String.valueOf(Path.of(words.get(0)).getFileName());
      OptionalInt exit = child.exitCode(TOOL_TIMEOUT);
      if (exit.isEmpty()) {
        throw new IOException(
            "%s did not finish in %d minutes:%n%s"
                .formatted(name, TOOL_TIMEOUT.toMinutes(), child.outputTail()));
      }
      if (exit.getAsInt() != 0) {
        throw new IOException(
            "%s failed with exit code %d:%n%s"
                .formatted(name, exit.getAsInt(), child.outputTail()));
      }
      return child.output();
    } finally {
      Files.deleteIfExists(log);
    }
  }
}
