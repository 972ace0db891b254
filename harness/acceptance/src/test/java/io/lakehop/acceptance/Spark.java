package io.lakehop.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.lakehop.stack.Metastore;
import io.lakehop.stack.Processes;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The Spark processes that tests read the lake with. Each starts on first use, and ends with the
 * test process.
 *
 * <p>One process serves Iceberg and the shared metastore. Any other metastore gets a process of its
 * own, because Hive's client keeps its connection in static state.
 */
final class Spark {
  private static final ObjectMapper JSON =
      new ObjectMapper(
          JsonFactory.builder()
              .streamReadConstraints(
                  StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
              .build());
  private static final Map<Metastore, Spark> OWN = new ConcurrentHashMap<>();
  private static Spark shared;

  private final Process process;
  private final Path log;

  private Spark(String name, List<String> options) {
    Path folder = Servers.folder(name);
    log = folder.resolve("spark.log");
    process = start(folder, log, options);
  }

  /**
   * Runs SQL in the Iceberg catalog that these properties describe. Spark knows the addresses of
   * the shared S3 and HDFS, which the caller must have started if the SQL touches them.
   */
  static Contents catalog(Map<String, String> properties, String sql) {
    Map<String, String> catalog = new HashMap<>(Storage.S3.icebergProperties());
    catalog.putAll(properties);
    return shared().ask(Map.of("catalog", catalog, "sql", sql));
  }

  /**
   * Runs SQL on a metastore in a new session, which remembers no table, file listing, USE or SET.
   */
  static Contents hive(Metastore metastore, String sql) {
    Spark spark =
        Servers.isShared(metastore) ? shared() : OWN.computeIfAbsent(metastore, Spark::own);
    return spark.ask(Map.of("metastore", metastore.uri(), "sql", sql));
  }

  /** Ends the process that this metastore has to itself, if there is one. */
  static void release(Metastore metastore) {
    Spark spark = OWN.remove(metastore);
    if (spark != null) {
      spark.process.destroy();
      Processes.awaitExit(spark.process);
    }
  }

  private static synchronized Spark shared() {
    if (shared == null) {
      shared = new Spark("spark", List.of());
    }
    return shared;
  }

  private static Spark own(Metastore metastore) {
    String name = "spark-" + URI.create(metastore.uri()).getPort();
    if (!metastore.moduleTarget().equals(Servers.METASTORE_4)) {
      return new Spark(name, List.of());
    }
    Path client = Servers.METASTORE_4.resolveSibling("spark-client/target");
    return new Spark(
        name,
        List.of(
            "-Dspark.sql.hive.metastore.version=3.1.3",
            "-Dspark.sql.hive.metastore.jars=" + Servers.jars(client)));
  }

  private synchronized Contents ask(Map<String, Object> request) {
    try {
      OutputStream requests = process.getOutputStream();
      requests.write(JSON.writeValueAsBytes(request));
      requests.write('\n');
      requests.flush();
      String line = process.inputReader(UTF_8).readLine();
      JsonNode answer = JSON.readTree(requireNonNull(line, "Spark died; see " + log));
      assertThat(answer.get("error")).as("Spark's error for %s", request.get("sql")).isNull();
      return JSON.treeToValue(answer, Contents.class);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Process start(Path folder, Path log, List<String> options) {
    Path build = Servers.HOME.resolve("harness/acceptance/spark-reader/target");
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx3g",
                "-XX:TieredStopAtLevel=1",
                "-Xverify:none",
                // The quick compiler's default is too small for all the code that Spark generates.
                "-XX:ReservedCodeCacheSize=256m",
                // Spark's answers go to stdout, where the JVM must not write.
                "-XX:+DisplayVMOutputToStderr",
                "-Xlog:disable",
                "-Xlog:all=warning:stderr",
                // Glue's client takes no keys from a catalog's properties.
                "-Daws.accessKeyId=" + Storage.S3.accessKey(),
                "-Daws.secretAccessKey=" + Storage.S3.secretKey(),
                "-XX:+UseParallelGC"));
    for (String name :
        List.of(
            "java.lang",
            "java.lang.invoke",
            "java.net",
            "java.nio",
            "java.util",
            "sun.nio.ch",
            "sun.util.calendar")) {
      command.add("--add-opens=java.base/" + name + "=ALL-UNNAMED");
    }
    command.addAll(options);
    command.add("io.lakehop.spark.SparkReader");
    ProcessBuilder builder =
        new ProcessBuilder(command).directory(folder.toFile()).redirectError(log.toFile());
    builder
        .environment()
        .put(
            "CLASSPATH",
            String.join(
                File.pathSeparator,
                build.resolve("classes").toString(),
                Storage.clientConfDir().toString(),
                Servers.jars(build)));
    builder.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
    builder.environment().put("LC_ALL", "C.UTF-8");
    try {
      return builder.start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
