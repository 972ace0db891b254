package io.lakehop.hive.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakehop.iceberg.metastore.HiveNames;
import io.lakehop.model.config.ConfigReader;
import io.lakehop.model.config.HiveOptions;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.schema.TableName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.DateTimeUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HiveLayoutTest {
  private static final List<Types.NestedField> COLUMNS =
      List.of(
          Types.NestedField.optional(1, "ts", Types.TimestampType.withZone()),
          Types.NestedField.optional(2, "at", Types.TimestampType.withoutZone()),
          Types.NestedField.optional(3, "Note", Types.StringType.get()));

  @TempDir private Path folder;

  private HiveOptions options(String yaml) throws IOException {
    return ConfigReader.read(
            Files.writeString(
                folder.resolve("lakehop.yaml"),
                "name: test\ntables: {a.b: {hive: {" + yaml + "}}}"))
        .optionsFor(new TableName("a", "b"))
        .hive();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          UTC               | dt: day(ts)              | 1969-12-31T23:59:59Z | dt=1969-12-31        | 1970-01-01T00:00:00Z
          Asia/Kolkata      | h: hour(ts)              | 2024-01-05T10:29:59Z | h=2024-01-05-15      | 2024-01-05T10:30:00Z
          Asia/Shanghai     | y: year(ts)              | 2023-12-31T16:00:00Z | y=2024               | 2024-12-31T16:00:00Z
          Asia/Shanghai     | m: month(at)             | 2024-02-29T23:00:00Z | m=2024-02            | 2024-02-29T16:00:00Z
          America/New_York  | dt: day(ts), h: hour(ts) | 2024-11-03T05:30:00Z | dt=2024-11-03/h=01   | 2024-11-03T07:00:00Z
          America/New_York  | dt: day(ts), h: hour(ts) | 2024-11-03T06:30:00Z | dt=2024-11-03/h=01   | 2024-11-03T07:00:00Z
          America/New_York  | h: hour(ts)              | 2024-11-03T04:30:00Z | h=2024-11-03-00      | 2024-11-03T05:00:00Z
          America/New_York  | h: hour(ts)              | 2024-03-10T06:30:00Z | h=2024-03-10-01      | 2024-03-10T07:00:00Z
          America/Sao_Paulo | dt: day(ts)              | 2018-02-18T02:30:00Z | dt=2018-02-17        | 2018-02-18T03:00:00Z
          UTC               | y: year(at), dt: day(ts) | 0045-06-07T00:00:00Z | y=0045/dt=0045-06-07 | 0046-01-01T00:00:00Z
          """)
  void aTimeFallsInAPartitionThatEndsAfterIt(
      String zone, String levels, Instant time, String home, Instant end) throws IOException {
    HiveOptions options = options("zone: " + zone + ", partition-by: {" + levels + "}");
    int count = options.partitionBy().size();
    List<Types.NestedField> fields = new ArrayList<>(COLUMNS);
    IntStream.range(0, count)
        .forEach(
            level ->
                fields.add(
                    Types.NestedField.optional(
                        9 + level, HiveLayout.levelField(level), Types.StringType.get())));
    Schema schema = new Schema(fields);
    HiveLayout layout = HiveLayout.of(schema, options);
    StructLike row = GenericRecord.create(schema);
    row.set(0, DateTimeUtil.microsFromInstant(time));
    row.set(1, DateTimeUtil.microsFromInstant(time));
    new Partitioner(schema, layout).fill(row);
    List<String> values =
        IntStream.range(0, count)
            .mapToObj(level -> row.get(COLUMNS.size() + level, String.class))
            .toList();
    assertThat(layout.home(values)).isEqualTo(home);
    assertThat(layout.end(values)).hasValue(end.toEpochMilli());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          partition-by: {ts: day(ts)}                                       | It already has a column `ts`
          partition-by: {dt: day(ts), DT: day(at)}                          | It already has a column `dt`
          partition-by: [at]                                                | for example to {dt: day(at)}
          partition-by: [notes]                                             | Did you mean note?
          partition-by: [note], partition-commit: {trigger: partition-time} | Set its hive.partition-commit.trigger to process-time
          """)
  void optionsThatDoNotFitAreRefused(String yaml, String message) {
    assertThatThrownBy(() -> HiveLayout.of(new Schema(COLUMNS), options(yaml)))
        .isInstanceOf(TableProblem.class)
        .hasMessageContaining(message);
  }

  @Test
  void namesAreSpelledForHiveAndMustStayApart() {
    assertThat(HiveNames.of("Order Items-2.名É€")).isEqualTo("order_items_2_u540du00e9_");
    Schema twins =
        new Schema(
            Types.NestedField.optional(1, "a b", Types.IntegerType.get()),
            Types.NestedField.optional(2, "A.b", Types.IntegerType.get()));
    assertThatThrownBy(() -> HiveLayout.of(twins, HiveOptions.NONE))
        .hasMessageContaining("Columns a b and A.b would both be a_b in Hive");
  }
}
