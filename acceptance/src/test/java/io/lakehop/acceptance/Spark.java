package io.lakehop.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The one Spark process that all tests read with. It ends when the test process does. */
final class Spark {
  private static final ObjectMapper JSON =
      new ObjectMapper(
          JsonFactory.builder()
              .streamReadConstraints(
                  StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
              .build());
  private static Process process;
  private static BufferedReader answers;

  private Spark() {}

  static synchronized Contents sql(Path warehouse, String sql) {
    try {
      if (process == null) {
        start();
      }
      OutputStream requests = process.getOutputStream();
      requests.write(JSON.writeValueAsBytes(Map.of("warehouse", warehouse.toString(), "sql", sql)));
      requests.write('\n');
      requests.flush();
      JsonNode answer =
          JSON.readTree(requireNonNull(answers.readLine(), "Spark died; see spark.log"));
      assertThat(answer.get("error")).as("Spark's error for %s", sql).isNull();
      return JSON.treeToValue(answer, Contents.class);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void start() throws IOException {
    Path build = Servers.HOME.resolve("acceptance/spark-reader/target");
    Path folder = Servers.folder("spark");
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx3g",
                "-XX:TieredStopAtLevel=1",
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
    command.add("io.lakehop.spark.SparkReader");
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectError(folder.resolve("spark.log").toFile());
    builder
        .environment()
        .put(
            "CLASSPATH",
            build.resolve("classes")
                + File.pathSeparator
                + Files.readString(build.resolve("classpath")));
    builder.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
    builder.environment().put("LC_ALL", "C.UTF-8");
    process = builder.start();
    answers = process.inputReader(UTF_8);
  }
}
