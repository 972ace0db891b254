package io.lakehop.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/**
 * Answers SQL with Spark. Each line of input is a JSON request with {@code sql} and either the
 * properties of an Iceberg {@code catalog} or a Hive {@code metastore}, and each line of output its
 * answer. It ends with its input.
 */
public final class SparkReader {
  private SparkReader() {}

  public static void main(String[] arguments) throws IOException {
    PrintStream answers = System.out;
    System.setOut(System.err);
    SparkSession spark =
        SparkSession.builder()
            .master("local[2]")
            .config("spark.ui.enabled", false)
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.driver.bindAddress", "127.0.0.1")
            .config("spark.log.level", "WARN")
            .config("spark.sql.shuffle.partitions", 2)
            .config("spark.sql.session.timeZone", "UTC")
            .config("spark.sql.datetime.java8API.enabled", true)
            .config("spark.sql.codegen.wholeStage", false)
            .config("spark.sql.adaptive.enabled", false)
            .config("spark.broadcast.compress", false)
            .config("spark.broadcast.blockSize", "128k")
            .config("spark.sql.ui.retainedExecutions", 10)
            .config(
                "spark.sql.extensions",
                "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions")
            .getOrCreate();
    ObjectMapper json = new ObjectMapper();
    Sessions sessions = new Sessions(spark);
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = requests.readLine(); line != null; line = requests.readLine()) {
      JsonNode request = json.readTree(line);
      SparkSession session =
          request.has("metastore")
              ? sessions.hive(request.get("metastore").asText())
              : sessions.iceberg(
                  json.convertValue(request.get("catalog"), new TypeReference<>() {}));
      answers.write(json.writeValueAsBytes(answer(session, request.get("sql").asText())));
      answers.println();
    }
    spark.stop();
  }

  private static Map<String, Object> answer(SparkSession spark, String sql) {
    try {
      Dataset<Row> result = spark.sql(sql);
      List<String> columns = new ArrayList<>();
      for (StructField field : result.schema().fields()) {
        columns.add(field.name() + " " + field.dataType().simpleString());
      }
      List<List<@Nullable String>> rows = new ArrayList<>();
      for (Row row : result.collectAsList()) {
        List<@Nullable String> cells = new ArrayList<>();
        for (int i = 0; i < row.size(); i++) {
          cells.add(row.isNullAt(i) ? null : text(row.get(i)));
        }
        rows.add(cells);
      }
      return Map.of("columns", columns, "rows", rows);
    } catch (Exception e) {
      return Map.of("error", e.toString());
    }
  }

  private static String text(Object value) {
    if (value instanceof byte[] bytes) {
      return HexFormat.of().formatHex(bytes);
    }
    return value instanceof BigDecimal decimal ? decimal.toPlainString() : value.toString();
  }
}
