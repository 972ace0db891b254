package io.lakehop.stack;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/** Fetches jars that only a few tests need, so that no pom makes every build download them. */
public final class MavenArtifacts {
  private static final String PLUGIN = "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:";
  private static final String DEPENDENCY =
      "<dependency><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version></dependency>";
  private static final String POM =
      """
      <project>
        <modelVersion>4.0.0</modelVersion>
        <groupId>io.lakehop</groupId>
        <artifactId>fetched</artifactId>
        <version>0</version>
        <dependencies>%s</dependencies>
      </project>
      """;

  private MavenArtifacts() {}

  /** The jar of {@code group:artifact:version}, without its dependencies. */
  public static Path jar(String coordinates, Consumer<String> progress) throws IOException {
    String name = coordinates.substring(coordinates.indexOf(':') + 1).replace(':', '-');
    Cache.Filler filler = (entry, scratch) -> copy(coordinates, entry, progress);
    return Machine.current().cache().get(name, filler).resolve(name + ".jar");
  }

  static void copy(String artifact, Path folder, Consumer<String> progress) throws IOException {
    maven("copy", artifact, folder, progress).with("-Dartifact=" + artifact).run();
  }

  /** Copies the jars of several {@code group:artifact:version}, and all that they need to run. */
  static void copyWithDependencies(
      List<String> artifacts, Path folder, Path scratch, Consumer<String> progress)
      throws IOException {
    String dependencies =
        artifacts.stream()
            .map(artifact -> DEPENDENCY.formatted((Object[]) artifact.split(":")))
            .collect(joining());
    Path pom = Files.writeString(scratch.resolve("pom.xml"), POM.formatted(dependencies));
    maven("copy-dependencies", artifacts.get(0) + " and more", folder, progress)
        .with("--file", pom.toString(), "-DincludeScope=runtime")
        .run();
  }

  private static Command maven(String goal, String what, Path folder, Consumer<String> progress)
      throws IOException {
    Machine machine = Machine.current();
    Path maven = machine.program("mvn").orElseThrow(() -> new IOException("mvn is not on PATH"));

    progress.accept("Fetching %s into %s (once)".formatted(what, machine.cache().root()));
    return Command.of(maven)
        .with("--batch-mode", "--quiet", PLUGIN + goal, "-DoutputDirectory=" + folder);
  }
}
