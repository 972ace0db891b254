package io.lakehop.model.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakehop.model.config.PartitionField.Transform;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.schema.TableName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ConfigReaderTest {
  private static final String CLEAN =
      """
      name: shop
      mysql:
        host: db.example
        user: cdc
        password: ${PASSWORD}
        tables: ["shop.*", "crm.people"]
      kafka:
        bootstrap-servers: a:9092,b:9092
        properties:
          sasl.jaas.config: top-secret
      lake:
        commit-interval: 90s
        iceberg:
          catalog: {type: hadoop, warehouse: ./warehouse}
      tables:
        shop.orders:
          iceberg:
            partition-by: [day(created_at), bucket(16, id)]
        shop.*:
          key: [no]
          iceberg:
            partition-by: [region]
      """;

  @TempDir Path folder;

  private Config read(String yaml, ConfigPart... parts) throws IOException {
    Path file = Files.writeString(folder.resolve("lakehop.yaml"), yaml);
    return ConfigReader.read(
        file, Map.of("PASSWORD", "hunter2$1"), parts.length == 0 ? ConfigPart.values() : parts);
  }

  @Test
  void readsValuesAndResolvesPathsAgainstTheFile() throws IOException {
    Config config = read(CLEAN);
    assertThat(config.requireMysql().password().reveal()).isEqualTo("hunter2$1");
    assertThat(config.requireLake().commitInterval()).isEqualTo(Duration.ofSeconds(90));
    assertThat(config.requireLake().requireIceberg().catalog().reveal())
        .containsEntry("warehouse", "file:" + folder.resolve("warehouse"));
    assertThat(config.stateDir()).isEqualTo(folder.resolve("state").toString());
    assertThat(config.toString()).doesNotContain("hunter2", "top-secret");
  }

  @Test
  void anExactNameWinsOverAGlobAndInheritsTheRest() throws IOException {
    TableOptions orders = read(CLEAN).optionsFor(new TableName("shop", "orders"));
    assertThat(orders.key()).containsExactly("no");
    assertThat(orders.partitionBy())
        .containsExactly(
            new PartitionField(Transform.DAY, "created_at", 0),
            new PartitionField(Transform.BUCKET, "id", 16));
  }

  static Stream<String> spellings() {
    return Stream.of(
        "\uFEFF" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        "---\n" + CLEAN.replace("\n", "  \n\n"),
        CLEAN
            .replace("bootstrap-servers", "Bootstrap_Servers")
            .replace("type: hadoop", "Type: HADOOP"),
        CLEAN.replace("a:9092,b:9092", "[\"a:9092\", \"b:9092\"]"),
        CLEAN.replace("[\"shop.*\", \"crm.people\"]", "shop.*, `crm`.`people`"),
        CLEAN.replace("90s", "1.5 Min"),
        CLEAN.replace("[day(created_at), bucket(16, id)]", "DAYS( created_at ), bucket(id,16)"),
        CLEAN.replace("sasl.jaas.config: top-secret", "sasl: {jaas.config: top-secret}"));
  }

  @ParameterizedTest
  @MethodSource("spellings")
  void otherSpellingsMeanTheSame(String yaml) throws IOException {
    assertThat(read(yaml)).isEqualTo(read(CLEAN));
  }

  @Test
  void aPasswordIsTheTextThatWasTypedOrThatItsFileHolds() throws IOException {
    Files.writeString(folder.resolve("secret"), "\uFEFFfrom file \r\n");
    Map<String, String> meanings =
        Map.of("0123", "0123", "yes", "yes", "${file:secret}", "from file ", "a$${b}", "a${b}");
    for (var typed : meanings.entrySet()) {
      assertThat(
              read(CLEAN.replace("${PASSWORD}", typed.getKey())).requireMysql().password().reveal())
          .isEqualTo(typed.getValue());
    }
  }

  @Test
  void aHopNeedsNothingOfTheOthersSection() throws IOException {
    assertThat(
            read(CLEAN.replace("PASSWORD", "UNSET"), ConfigPart.KAFKA, ConfigPart.LAKE).servers())
        .isEmpty();
    assertThat(read(CLEAN.replaceAll("(?s)lake:.*", ""), ConfigPart.MYSQL, ConfigPart.KAFKA).lake())
        .isNull();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "user: cdc | usr: cdc | line 4, mysql.usr: unknown key. Did you mean user?",
        "user: cdc | host: other | line 4, mysql.host: this key appears twice",
        "PASSWORD | UNSET | line 5, mysql.password: the environment variable UNSET is not set",
        "${PASSWORD} | @hunter2 | line 5: this is not valid YAML",
        "${PASSWORD} | *hunter2 | line 5: this is not valid YAML",
        "${PASSWORD} | [hunter2] | line 5, mysql.password: expected a single value",
        "db.example | db.example:3306 | The port has its own key",
        "db.example | db/?allowLoadLocalInfile=true | write only the host's name",
        "90s | 90 | line 12, lake.commit-interval: '90' is not a duration",
        "crm.people | people | 'people' is not a table name or glob",
        "bucket(16, id) | bucket(id) | line 18, tables.shop.orders.iceberg.partition-by: 'bucket(id)' is not a partition field",
        "./warehouse | s3a://bucket/x | a hadoop catalog can lose commits on S3",
        "name: shop | name: my shop | 'my shop' is not a pipeline name",
        "name: shop | # nameless | name: this is missing"
      })
  void aMistakeIsNamedWithItsLineAndNoSecret(String right, String wrong, String message) {
    assertThatThrownBy(() -> read(CLEAN.replace(right, wrong)))
        .isInstanceOfSatisfying(
            LakehopException.class, failure -> assertThat(failure.exitCode()).isEqualTo(2))
        .hasMessageContaining(message)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void nestingPastTheLimitIsRefused() {
    assertThatThrownBy(() -> read(CLEAN + "flink: " + "[".repeat(100_000)))
        .isInstanceOf(LakehopException.class);
    assertThatThrownBy(() -> read(CLEAN + "flink: &loop {a: *loop}"))
        .isInstanceOf(LakehopException.class);
  }
}
