package io.lakehop.stack;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/** Has Maven fetch what only one slow test needs, and so no pom should name. */
public final class MavenArtifacts {
  private static final String COPY = "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy";

  private MavenArtifacts() {}

  /** The jar of {@code group:artifact:version}, without its dependencies. */
  public static Path jar(String coordinates, Consumer<String> progress) throws IOException {
    Machine machine = Machine.current();
    String name = coordinates.substring(coordinates.indexOf(':') + 1).replace(':', '-');
    return machine
        .cache()
        .get(name, (entry, scratch) -> copy(machine, List.of(coordinates), entry, progress))
        .resolve(name + ".jar");
  }

  static void copy(Machine machine, List<String> artifacts, Path folder, Consumer<String> progress)
      throws IOException {
    Path maven = machine.program("mvn").orElseThrow(() -> new IOException("mvn is not on PATH"));
    for (String artifact : artifacts) {
      progress.accept("Fetching %s into %s (once)".formatted(artifact, machine.cache().root()));
      Command.of(maven)
          .with("--batch-mode", "--quiet", COPY)
          .with("-Dartifact=" + artifact, "-DoutputDirectory=" + folder)
          .run();
    }
  }
}
