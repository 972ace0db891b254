package io.lakehop.model.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StorageConfigTest {
  private static final String HIVE = "hive: {metastore: hms}, ";

  @TempDir Path folder;

  private LakeConfig read(String lake) throws IOException {
    return ConfigReader.read(
            Files.writeString(folder.resolve("lakehop.yaml"), "name: a\nlake: {" + lake + "}"),
            ConfigPart.LAKE)
        .requireLake();
  }

  @Test
  void s3KeysGetIcebergsNamesAndAreNeverPrinted() throws IOException {
    LakeConfig lake =
        read(
            HIVE
                + "S3: {Region: EU-West-1, access_key_id: id, secret-access-key: ' hush ', session-token: '', path-style-access: no, properties: {s3.sse.type: s3}}");
    assertThat(lake.s3().reveal())
        .isEqualTo(
            Map.of(
                "client.region",
                "eu-west-1",
                "s3.access-key-id",
                "id",
                "s3.secret-access-key",
                "hush",
                "s3.path-style-access",
                "false",
                "s3.sse.type",
                "s3"));
    assertThat(lake.toString()).doesNotContain("hush");
  }

  @Test
  void siteFilesTravelWithTheConfigAndAFolderStandsForItsJars() throws IOException {
    Files.writeString(folder.resolve("hdfs-site.xml"), "<configuration/>");
    new ZipOutputStream(Files.newOutputStream(folder.resolve("vendor.jar"))).close();
    LakeConfig lake = read(HIVE + "hadoop-conf-dir: ., jars: [., ./vendor.jar, './*.jar']");
    assertThat(lake.hadoop().files())
        .singleElement()
        .satisfies(file -> assertThat(file.content()).asString().isEqualTo("<configuration/>"));
    assertThat(lake.jars()).containsExactly(folder.resolve("vendor.jar").toString());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        HIVE + "s3: {access-key-id: hush} | give both",
        HIVE + "s3: {endpoint: 'http://me:hush@s3'} | with no login in it",
        HIVE + "s3: {endpoint: 'minio:9000'} | http://host:port",
        HIVE + "hadoop-conf-dir: ./none | is not a folder",
        HIVE + "hadoop-conf-dir: . | has no core-site.xml",
        "iceberg: {catalog: {type: hive, uri: hms, warehose: .}} | Did you mean warehouse?",
        "iceberg: {catalog: {type: hive, url: hms}} | Did you mean uri?",
        "iceberg: {catalog: {type: jdbc, uri: 'jdbc:x', warehouse: ., password: hush}} | Did you mean jdbc.password?",
        HIVE + "jars: [lakehop.yaml] | as a jar",
        HIVE
            + "iceberg: {catalog: {type: hive, uri: 'thrift://hms:9083'}} | one name can't be two tables",
        "iceberg: {catalog: {catalog-impl: a.B, uri: 'jdbc:oracle:thin:me/hush@h'}} | jdbc.password",
        "iceberg: {catalog: {type: rest}} | uri: this is missing",
        "iceberg: {catalog: {type: rest, uri: 'https://me:hush@host'}} | with no login in it",
        "iceberg: {catalog: {type: jdbc, uri: 'jdbc:mysql://h/db'}} | warehouse: this is missing",
        "iceberg: {catalog: {type: jdbc, warehouse: ., uri: 'jdbc:postgresql://h/db?Password=hush'}} | jdbc.password",
        "iceberg: {catalog: {type: jdbc, warehouse: ., uri: 'jdbc:mysql://me:hush@h/db'}} | jdbc.password"
      })
  void aMistakeIsNamedWithoutItsSecret(String lake, String message) {
    assertThatThrownBy(() -> read(lake))
        .hasMessageContaining(message)
        .hasMessageNotContaining("hush");
  }
}
