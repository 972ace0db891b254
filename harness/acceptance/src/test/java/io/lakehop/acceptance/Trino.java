package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.lakehop.stack.TrinoServer;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/**
 * Trino with the catalogs of the Compose stack, on the shared metastore and S3, and a third, {@code
 * rest}.
 */
final class Trino implements AutoCloseable {
  private static final String LOCAL_DISK = "fs.native-local.enabled=true\nlocal.location=/\n";
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final ObjectMapper JSON =
      new ObjectMapper(
          JsonFactory.builder()
              .streamReadConstraints(
                  StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
              .build());
  private static final Map<String, String> SPARKS_TYPES =
      Map.of(
          "integer", "int",
          "real", "float",
          "varchar", "string",
          "varbinary", "binary",
          "timestamp(6)", "timestamp_ntz",
          "timestamp(6) with time zone", "timestamp");

  private final TrinoServer server;

  Trino() throws IOException {
    Path catalogs = Servers.HOME.resolve("compose/trino");
    String iceberg = Files.readString(catalogs.resolve("iceberg.properties"));
    S3 s3 = Servers.s3();
    server =
        TrinoServer.start(
            Servers.folder("trino-server"),
            Map.of(
                "iceberg",
                iceberg + LOCAL_DISK,
                "hive",
                Files.readString(catalogs.resolve("hive.properties")),
                "rest",
                iceberg
                    .replace("hive_metastore", "rest")
                    .replaceAll(
                        "hive.metastore.uri=.*",
                        "iceberg.rest-catalog.uri=" + Servers.restCatalog().uri())),
            Map.of(
                "METASTORE_URI", Servers.metastore().uri(),
                "S3_ENDPOINT", s3.endpoint(),
                "AWS_ACCESS_KEY_ID", s3.accessKey(),
                "AWS_SECRET_ACCESS_KEY", s3.secretKey()),
            System.err::println);
  }

  /** The answer, with types and values spelled as {@link Spark} does. */
  Contents query(String sql) throws IOException, InterruptedException {
    List<String> columns = new ArrayList<>();
    List<String> types = new ArrayList<>();
    List<List<String>> rows = new ArrayList<>();
    HttpRequest.Builder request =
        HttpRequest.newBuilder(server.uri().resolve("/v1/statement"))
            .POST(HttpRequest.BodyPublishers.ofString(sql));
    while (true) {
      JsonNode page = send(request);
      assertThat(page.path("error").path("message").textValue())
          .as("Trino's error for %s", sql)
          .isNull();
      if (columns.isEmpty()) {
        for (JsonNode column : page.path("columns")) {
          String own = column.get("type").asText();
          String type = SPARKS_TYPES.getOrDefault(own, own.replace(", ", ","));
          types.add(type);
          columns.add(column.get("name").asText() + " " + type);
        }
      }
      for (JsonNode row : page.path("data")) {
        List<String> cells = new ArrayList<>();
        for (JsonNode cell : row) {
          cells.add(cell.isNull() ? null : text(types.get(cells.size()), cell));
        }
        rows.add(cells);
      }
      if (!page.has("nextUri")) {
        return new Contents(columns, rows);
      }
      request = HttpRequest.newBuilder(URI.create(page.get("nextUri").asText()));
    }
  }

  private static JsonNode send(HttpRequest.Builder request)
      throws IOException, InterruptedException {
    request
        .timeout(Run.PATIENCE)
        .header("X-Trino-User", "reader")
        .header("X-Trino-Time-Zone", "UTC")
        .header("X-Trino-Client-Capabilities", "PARAMETRIC_DATETIME");
    HttpResponse<String> answer = HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
    assertThat(answer.statusCode()).as(answer::body).isEqualTo(200);
    return JSON.readTree(answer.body());
  }

  private static String text(String type, JsonNode cell) throws IOException {
    return switch (type.replaceAll("\\(.*", "")) {
      case "binary" -> HexFormat.of().formatHex(cell.binaryValue());
      case "float" -> Float.toString(Float.parseFloat(cell.asText()));
      case "double" -> Double.toString(cell.asDouble());
      case "decimal" -> new BigDecimal(cell.asText()).toPlainString();
      case "timestamp_ntz" -> clock(cell).toString();
      case "timestamp" -> clock(cell).toInstant(ZoneOffset.UTC).toString();
      default -> cell.asText();
    };
  }

  private static LocalDateTime clock(JsonNode cell) {
    return LocalDateTime.parse(cell.asText().replace(" UTC", "").replace(' ', 'T'));
  }

  @Override
  public void close() {
    server.close();
  }
}
