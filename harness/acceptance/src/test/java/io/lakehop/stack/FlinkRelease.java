package io.lakehop.stack;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The releases of Flink that the hops' jars are tested on. {@code -Dflink1=DIR} and {@code
 * -Dflink2=DIR} each name an unpacked distribution to run instead.
 */
public enum FlinkRelease {
  FLINK_1,
  FLINK_2;

  private static final String VERSION_2 = "2.3.0";
  private static final String LOG4J_VERSION = "2.24.3";

  /** The folder that has the distribution's {@code lib}. */
  public Path home(Consumer<String> progress) throws IOException {
    String given = System.getProperty(this == FLINK_1 ? "flink1" : "flink2");
    if (given != null) {
      return Path.of(given);
    }
    return this == FLINK_1 ? new CondaPrograms(progress).flink() : fromModules(progress);
  }

  /** Conda-forge lags behind, so this release is made of the modules that a distribution packs. */
  private static Path fromModules(Consumer<String> progress) throws IOException {
    List<String> modules = new ArrayList<>();
    Stream.of(
            "clients",
            "connector-files",
            "container",
            "runtime-web",
            "sql-client",
            "sql-gateway",
            "streaming-java",
            "table-planner-loader",
            "table-runtime")
        .forEach(name -> modules.add("org.apache.flink:flink-" + name + ":" + VERSION_2));
    Stream.of("1.2-api", "core", "slf4j-impl")
        .forEach(
            name -> modules.add("org.apache.logging.log4j:log4j-" + name + ":" + LOG4J_VERSION));
    Cache.Filler filler =
        (entry, scratch) -> {
          MavenArtifacts.copyWithDependencies(modules, entry.resolve("lib"), scratch, progress);
          // The SQL client does not start without it.
          MavenArtifacts.copy(
              "org.apache.flink:flink-python:" + VERSION_2, entry.resolve("opt"), progress);
        };
    return Machine.current().cache().get("flink-" + VERSION_2, filler);
  }
}
