package io.lakehop.stack;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The programs from conda-forge that only the acceptance tests run. */
record CondaPrograms(CondaForge conda) {
  private static final String FLINK_VERSION = "1.20.1";
  private static final String COMPOSE_VERSION = "5.5.1";
  private static final String MOTO_VERSION = "5.1.22";

  CondaPrograms(Consumer<String> progress) {
    this(new CondaForge(Machine.current(), progress));
  }

  Command compose() throws IOException {
    Path prefix = conda.program("compose", "Docker Compose", "docker-compose", COMPOSE_VERSION);
    return conda.command(prefix, prefix.resolve("bin/docker-compose"));
  }

  Command pythonWithMoto() throws IOException {
    Path prefix = conda.program("moto", "Moto", "moto", MOTO_VERSION);
    return conda.command(prefix, prefix.resolve("bin/python"));
  }

  /** The folder that has a distribution's {@code lib} and {@code plugins}, but not its scripts. */
  Path flink() throws IOException {
    Cache.Filler filler =
        (entry, scratch) ->
            conda.install(
                "Flink " + FLINK_VERSION,
                entry,
                scratch,
                create -> create.with("--no-deps", "apache-flink-libraries=" + FLINK_VERSION));
    Path prefix = conda.machine().cache().get("flink-" + FLINK_VERSION, filler);
    // Where a Python package lands in an environment without Python depends on the installer.
    try (Stream<Path> found = Files.find(prefix, 4, (path, any) -> path.endsWith("pyflink"))) {
      return found.findFirst().orElseThrow(() -> new IOException(prefix + " holds no Flink"));
    }
  }
}
