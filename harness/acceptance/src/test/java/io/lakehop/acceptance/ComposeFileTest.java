package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What holds of the Compose file without an engine. {@link FlinkClusterTest} runs its commands. */
class ComposeFileTest {
  private static final Set<String> WITHOUT_A_SERVER =
      Set.of("bucket", "fill", "generator", "lakehop");
  private static final String PINNED =
      "(mysql|flink|maven|apache/kafka|apache/hive|chrislusf/seaweedfs|trinodb/trino|prom/prometheus):v?(\\d+\\.\\d+.*|\\d{3})";
  private static final Pattern VARIABLE = Pattern.compile("\\$\\{(?:ENV:|env\\.)(\\w+)}");

  private final ComposeModel model;

  ComposeFileTest() throws IOException {
    model = ComposeModel.read(Map.of());
  }

  @Test
  void imagesArePinnedServersAreCheckedAndPortsOpenOnLoopback() throws IOException {
    assertThat(model.services())
        .containsKeys("mysql", "kafka", "s3", "metastore", "jobmanager", "taskmanager", "trino")
        .allSatisfy(
            (name, service) -> {
              if (!service.has("build")) {
                assertThat(service.get("image").asText()).matches(PINNED);
              }
              assertThat(service.has("healthcheck")).isEqualTo(!WITHOUT_A_SERVER.contains(name));
              assertThat(service.path("ports"))
                  .allMatch(port -> port.path("host_ip").asText().equals("127.0.0.1"));
              assertThat(service.path("depends_on").findValuesAsText("condition"))
                  .doesNotContain("service_started");
            });
    List<String> bases =
        Files.readAllLines(ComposeModel.FOLDER.resolve("Dockerfile")).stream()
            .filter(line -> line.startsWith("FROM "))
            .map(line -> line.split(" ")[1])
            .toList();
    assertThat(bases)
        .allMatch(image -> image.matches(PINNED))
        .endsWith(model.services().get("jobmanager").get("image").asText());
  }

  @Test
  void eachHopHasOnlyItsOwnSecrets() {
    assertThat(model.variables("cdc-to-kafka"))
        .containsKey("MYSQL_PASSWORD")
        .doesNotContainKey("AWS_SECRET_ACCESS_KEY");
    assertThat(model.variables("kafka-to-lake"))
        .containsKey("AWS_SECRET_ACCESS_KEY")
        .doesNotContainKey("MYSQL_PASSWORD");
  }

  @Test
  void everyMountedFileExistsAndGetsTheVariablesThatItNames() throws IOException {
    for (Map.Entry<String, JsonNode> service : model.services().entrySet()) {
      for (JsonNode volume : service.getValue().path("volumes")) {
        if (volume.get("type").asText().equals("bind")) {
          assertThat(model.variables(service.getKey()).keySet())
              .as(service.getKey())
              .containsAll(variablesIn(Path.of(volume.get("source").asText())));
        }
      }
    }
  }

  private static List<String> variablesIn(Path mounted) throws IOException {
    StringBuilder text = new StringBuilder();
    try (Stream<Path> files = Files.walk(mounted)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        text.append(Files.readString(file));
      }
    }
    return VARIABLE.matcher(text).results().map(found -> found.group(1)).toList();
  }
}
