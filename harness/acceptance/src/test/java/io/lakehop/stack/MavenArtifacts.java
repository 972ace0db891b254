package io.lakehop.stack;

import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;

/** Fetches jars that only a slow test needs, so that no pom makes every build download them. */
public final class MavenArtifacts {
  private static final String COPY = "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy";

  private MavenArtifacts() {}

  /** The jar of {@code group:artifact:version}, without its dependencies. */
  public static Path jar(String coordinates, Consumer<String> progress) throws IOException {
    String name = coordinates.substring(coordinates.indexOf(':') + 1).replace(':', '-');
    Cache.Filler filler = (entry, scratch) -> copy(coordinates, entry, progress);
    return Machine.current().cache().get(name, filler).resolve(name + ".jar");
  }

  static void copy(String artifact, Path folder, Consumer<String> progress) throws IOException {
    Machine machine = Machine.current();
    Path maven = machine.program("mvn").orElseThrow(() -> new IOException("mvn is not on PATH"));

    progress.accept("Fetching %s into %s (once)".formatted(artifact, machine.cache().root()));
    Command.of(maven)
        .with("--batch-mode", "--quiet", COPY)
        .with("-Dartifact=" + artifact, "-DoutputDirectory=" + folder)
        .run();
  }
}
