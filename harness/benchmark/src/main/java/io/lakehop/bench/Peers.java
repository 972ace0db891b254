package io.lakehop.bench;

import io.lakehop.model.config.Config;
import io.lakehop.model.config.LakeConfig;
import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.config.MySqlTls;
import io.lakehop.model.error.LakehopException;
import io.lakehop.stack.JavaProgram;
import io.lakehop.stack.Processes;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Builds and launches the peers. They need a checkout, since their libraries are not shipped. */
public final class Peers {
  private static final String MODULES = "benchmark/peers";
  private static final List<String> OPENED =
      List.of(
          "java.lang",
          "java.lang.invoke",
          "java.net",
          "java.nio",
          "java.util",
          "java.util.concurrent",
          "java.util.concurrent.atomic",
          "sun.nio.ch",
          "sun.util.calendar");

  private Peers() {}

  private static Path pom() {
    return Path.of(System.getProperty("lakehop.home", ""), "harness", MODULES, "pom.xml");
  }

  /** Throws unless the peers can be built, and support the settings of the user's config. */
  static void check(@Nullable Config own) {
    if (!Files.exists(pom())) {
      throw LakehopException.usage(
          "--baselines builds the peers from source. Run it in a checkout of Lakehop, with Maven.");
    }
    if (own == null) {
      return;
    }
    MySqlConfig mysql = own.servers().stream().findFirst().orElse(null);
    LakeConfig lake = own.lake();
    refuse(mysql != null && mysql.tls().level().isAtLeast(MySqlTls.Level.REQUIRED), "mysql.ssl");
    refuse(mysql != null && mysql.rowsPerSecond() > 0, "mysql.snapshot.rows-per-second");
    refuse(lake != null && (lake.s3() != null || !lake.jars().isEmpty()), "lake.s3 or lake.jars");
    refuse(
        lake != null
            && !(lake.hadoop().files().isEmpty() && lake.hadoop().properties().reveal().isEmpty()),
        "settings for Hadoop or Hive");
    refuse(
        lake != null
            && lake.iceberg() != null
            && !Set.of("hadoop", "rest").contains(lake.iceberg().type()),
        "a catalog of another type than hadoop or rest");
  }

  private static void refuse(boolean present, String what) {
    if (present) {
      throw LakehopException.usage(
          "The peers are not set up for %s. Leave --baselines out, or use a config without it."
              .formatted(what));
    }
  }

  public static void build(Path logs) {
    System.err.println("Building the peers. The first time, Maven downloads their libraries.");
    Path log = logs.resolve("peers-build.log");
    try {
      Process maven =
          new ProcessBuilder("mvn", "-B", "-f", pom().toString(), "process-classes")
              .redirectErrorStream(true)
              .redirectOutput(log.toFile())
              .start();
      if (Processes.awaitExit(maven) != 0) {
        throw LakehopException.setup(
            "Building the peers failed. It needs a JDK 17 and Maven Central. See " + log);
      }
    } catch (IOException e) {
      throw LakehopException.setup(
          "Maven is missing, and --baselines needs it. Install Maven 3.8 or later.", e);
    }
  }

  /**
   * Each peer gets Lakehop's JVM tuning and twice its heap, since Flink SQL keeps every row there.
   */
  public static JavaProgram.Launch launch(Contender peer, Properties task, Path folder)
      throws IOException {
    List<String> words = new ArrayList<>(JvmOptions.tuning());
    words.add("-Xmx" + 2 * JvmOptions.heapBytes());
    words.addAll(
        List.of(
            "-Dfile.encoding=UTF-8",
            "-Duser.timezone=UTC",
            "-Djava.io.tmpdir=" + folder,
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"));
    OPENED.forEach(name -> words.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
    words.add(
        "io.lakehop.peer."
            + switch (peer) {
              case FLINK_SQL -> "flink.FlinkSql";
              case DEBEZIUM -> "connect.Debezium";
              case ICEBERG_SINK -> "connect.IcebergSink";
              case SPARK ->
                  Scenario.CLICKS.key().equals(task.get("work"))
                      ? "spark.SparkClicks"
                      : "spark.SparkScans";
              case LOOPS -> "loop.Loops";
              case LAKEHOP -> throw new IllegalArgumentException();
            });
    StringWriter settings = new StringWriter();
    task.store(settings, null);
    return new JavaProgram.Launch(
        JavaProgram.classPathOf(MODULES + "/" + peer.key().replace('_', '-')),
        words,
        Map.of("LAKEHOP_TASK", settings.toString()));
  }
}
