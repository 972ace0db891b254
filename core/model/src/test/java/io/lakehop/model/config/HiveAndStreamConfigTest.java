package io.lakehop.model.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakehop.model.error.LakehopException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HiveAndStreamConfigTest {
  private static final String CLEAN =
      """
      name: web
      kafka: {bootstrap-servers: "a:9092"}
      lake:
        hive:
          metastore: thrift://hms:9083
          zone: Asia/Shanghai
          target-file-size: 64MB
          partition-commit: {trigger: partition-time, delay: 1h, policies: [metastore, success-file, com.example.Mine]}
      streams:
        web.clicks:
          topic: clicks
          format: tsv
          start: 0:12,1:40
          columns: {uid: bigint, price: decimal(10,2), tax: decimal(4,2), ts: timestamp-millis}
          hive:
            partition-by: {dt: day(ts), b: bucket(16, uid)}
      """;

  @TempDir Path folder;

  private Config read(String yaml) throws IOException {
    return ConfigReader.read(
        Files.writeString(folder.resolve("lakehop.yaml"), yaml), ConfigPart.values());
  }

  @Test
  void streamsNeedNoMySqlAndHiveNoIceberg() throws IOException {
    Config config = read(CLEAN);
    StreamConfig stream = config.streams().get(0);
    assertThat(config.servers()).isEmpty();
    assertThat(config.storesFor(stream.options())).containsExactly(Store.HIVE);
    assertThat(config.requireLake().requireHive().commitInterval())
        .isEqualTo(Duration.ofMinutes(5));
    assertThat(config.requireLake().requireHive().defaults().targetFileBytes())
        .isEqualTo(64L << 20);
    assertThat(stream.start()).isEqualTo(new StartPoint.At(Map.of(0, 12L, 1, 40L)));
    assertThat(stream.columns())
        .extracting(StreamColumn::typeName)
        .containsExactly("bigint", "decimal(10,2)", "decimal(4,2)", "timestamp-millis");
    assertThat(stream.options().hive().partitionBy())
        .hasToString("[dt: day(ts), b: bucket(16, uid)]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "thrift://hms:9083 | hms",
        "Asia/Shanghai | asia/shanghai",
        "64MB | 65536 KiB",
        "partition-time | PARTITION_TIME",
        "success-file | Success_File",
        "format: tsv | Format: TSV",
        "0:12,1:40 | {1: 40, 0: 12}",
        "0:12,1:40 | 0:12; 1:40",
        "decimal(10,2) | \"DECIMAL(10, 2)\"",
        "uid: bigint | uid: LONG"
      })
  void otherSpellingsMeanTheSame(String usual, String other) throws IOException {
    assertThat(read(CLEAN.replace(usual, other))).isEqualTo(read(CLEAN));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "metastore: thrift://hms:9083 | database: x | line 4, lake.hive: name the metastore",
        "thrift://hms:9083 | jdbc:hive2://hms:10000 | Write thrift://host:port",
        "Asia/Shanghai | CST | 'CST' is not a time zone",
        "64MB | 64 | '64' is not a size",
        "success-file | sucess-file | 'sucess-file' is not a policy",
        "format: tsv | format: orc  | Use one of: json, tsv, csv,",
        "topic: clicks | targets: [iceberg] | topic: this is missing",
        "start: 0:12,1:40 | targets: [iceberg] | name targets that the `lake` section has: hive",
        "0:12,1:40 | 0:12,0:40 | names a partition twice",
        "0:12,1:40 | 01/02/2024 | is no place in a topic",
        "uid: bigint | uid: bigin | Did you mean bigint?",
        "tax: | UID: | is another column's but for letter case",
        "{dt: day(ts), b: bucket(16, uid)} | [day(ts)] | Write `partition-by: {dt: day(ts)}`",
        "web.clicks | web.* | must begin at its first record"
      })
  void aMistakeIsNamed(String right, String wrong, String message) {
    assertThatThrownBy(() -> read(CLEAN.replace(right, wrong)))
        .isInstanceOf(LakehopException.class)
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"2024-01-05", "2024/1/5 0:00", "2024-01-05T08:00:00+08:00", "1704412800000"})
  void aStartTimeIsInUtcUnlessItSaysOtherwise(String text) {
    assertThat(StartPoint.parse(text))
        .isEqualTo(new StartPoint.Time(Instant.parse("2024-01-05T00:00:00Z")));
  }
}
