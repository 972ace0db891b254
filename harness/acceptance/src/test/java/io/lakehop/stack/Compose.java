package io.lakehop.stack;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;

/** Runs Docker Compose's {@code config} command, which needs no Docker engine. */
public final class Compose {
  private Compose() {}

  /** Validates a file, and gives its model as JSON, with every profile and variable resolved. */
  public static String model(Path file, Map<String, String> variables, Consumer<String> progress)
      throws IOException {
    Path json = Files.createTempFile("lakehop-", ".json");
    try {
      new CondaPrograms(progress)
          .compose()
          .withVariables(variables)
          .with("--file", file.toAbsolutePath().toString(), "--profile", "*")
          .with("config", "--format", "json", "--output", json.toString())
          .run();
      return Files.readString(json);
    } finally {
      Files.deleteIfExists(json);
    }
  }
}
