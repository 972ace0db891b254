package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.net.httpserver.HttpServer;
import io.lakehop.hive.warehouse.HiveWarehouse;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.storage.S3Access;
import io.lakehop.lake.table.Lakes;
import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.config.ConfigReader;
import io.lakehop.model.config.Store;
import io.lakehop.model.error.LakehopException;
import io.lakehop.stack.ModuleServer;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What keeps a lake on remote storage safe, and what users are told when it can't be reached. */
class StorageChecksTest {
  private static final String METADATA_OFF = "aws.disableEc2Metadata";
  private static final String METADATA_ENDPOINT = "aws.ec2MetadataServiceEndpoint";

  private final AtomicInteger requests = new AtomicInteger();
  private HttpServer yesToAll;
  private String address;

  @BeforeEach
  void startAServerThatAgreesToEverything() throws IOException {
    yesToAll = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    yesToAll.createContext(
        "/",
        exchange -> {
          requests.incrementAndGet();
          exchange.getRequestBody().readAllBytes();
          exchange.sendResponseHeaders(200, -1);
          exchange.close();
        });
    yesToAll.start();
    address = "http://127.0.0.1:" + yesToAll.getAddress().getPort();
  }

  @AfterEach
  void stopIt() {
    yesToAll.stop(0);
    System.clearProperty(METADATA_OFF);
    System.clearProperty(METADATA_ENDPOINT);
  }

  private static Lake lake(String section) throws IOException {
    java.nio.file.Path file =
        Files.writeString(
            Servers.folder("storage").resolve("lakehop.yaml"),
            "name: storage\nlake: {" + section + "}");
    return Lakes.openReadOnly(ConfigReader.read(file, ConfigPart.LAKE));
  }

  private static void check(String section) throws IOException {
    try (Lake lake = lake(section)) {
      lake.check(section.startsWith("hive") ? Store.HIVE : Store.ICEBERG);
    }
  }

  private static String hiveOn(String warehouse) {
    return "hive: {metastore: '%s', warehouse: '%s'}"
        .formatted(Servers.metastore().uri(), warehouse);
  }

  @Test
  void theMetadataServiceIsAskedOnlyForAnInstanceRole() {
    assumeTrue(
        System.getenv().keySet().stream()
                .noneMatch(name -> name.matches("AWS_(ACCESS|CONTAINER|WEB|SHARED|CONFIG).*"))
            && !Files.exists(java.nio.file.Path.of(System.getProperty("user.home"), ".aws")),
        "this machine has AWS settings of its own");
    System.setProperty(METADATA_ENDPOINT, address);
    System.setProperty(METADATA_OFF, "false");
    String noKeys = hiveOn("s3a://lake/x") + ", s3: {endpoint: '" + Servers.s3().endpoint() + "'";
    assertThatThrownBy(() -> check(noKeys + "}"))
        .hasMessageContaining("There are no credentials for S3");
    assertThat(requests).hasValue(0);

    assertThatThrownBy(() -> check(noKeys + ", instance-role: true}"))
        .isInstanceOf(LakehopException.class);
    assertThat(requests).hasPositiveValue();
  }

  @Test
  void hadoopsS3SettingsAreTakenAndAMissingBucketIsNamed() throws IOException {
    String settings =
        Servers.s3().hadoopProperties().entrySet().stream()
            .map(setting -> setting.getKey() + ": '" + setting.getValue() + "'")
            .collect(Collectors.joining(", ", ", hadoop: {", "}"));
    check(hiveOn("s3a://lake/x") + settings);
    assertThatThrownBy(() -> check(hiveOn("s3://pond") + settings))
        .hasMessageContainingAll("s3://pond", "there is no such bucket", "lake.hive.warehouse");
  }

  @Test
  void whatIsAwayOrUnknownIsNamedWithItsSetting() {
    int closed = ModuleServer.choosePort();
    assertThatThrownBy(
            () ->
                check(
                    hiveOn("s3://lake")
                        + ", s3: {endpoint: 'http://127.0.0.1:%d', access-key-id: a, secret-access-key: b}"
                            .formatted(closed)))
        .hasMessageContainingAll(
            "Can't list s3://lake on S3 at http://127.0.0.1:" + closed, "lake.s3");
    assertThatThrownBy(() -> check(hiveOn("hdfs://127.0.0.1:" + closed + "/x")))
        .hasMessageContainingAll("Can't use the warehouse hdfs://", "lake.hive.warehouse");
    assertThatThrownBy(
            () ->
                check(
                    "iceberg: {catalog: {type: rest, uri: 'http://127.0.0.1:%d', rest.client.max-retries: 1}}"
                        .formatted(closed)))
        .hasMessageContainingAll(
            "Can't open the Iceberg catalog at http://127.0.0.1:" + closed, "lake.iceberg.catalog");
    assertThatThrownBy(
            () -> check("iceberg: {catalog: {type: hive, uri: '127.0.0.1:%d'}}".formatted(closed)))
        .hasMessageContainingAll("Can't reach a Hive metastore", "lake.iceberg.catalog.uri");
    assertThatThrownBy(
            () -> check("iceberg: {catalog: {type: jdbc, uri: 'jdbc:sqlite:x', warehouse: .}}"))
        .hasMessageContainingAll("No JDBC driver", "lake.jars");
  }

  @Test
  void lookingAtAJdbcCatalogCreatesNothingAndAWrongLoginIsNotQuoted() throws IOException {
    Database mysql = Servers.mysql();
    mysql.create("untouched", "");
    String catalog =
        "iceberg: {catalog: {type: jdbc, uri: 'jdbc:mysql://127.0.0.1:"
            + mysql.server().port()
            + "/untouched', warehouse: ., jdbc.user: root, jdbc.password: '%s'}}";
    check(catalog.formatted(mysql.server().rootPassword()));
    assertThat(mysql.tables("untouched")).isEmpty();
    assertThatThrownBy(() -> check(catalog.formatted("wr0ng-secret")))
        .hasMessageContaining("Access denied")
        .hasMessageNotContaining("wr0ng-secret");
  }

  @Test
  void onS3OfManyRenamesToOneNameExactlyOneSucceeds() throws IOException {
    try (S3Access access = new S3Access(Servers.s3().icebergProperties(), new Configuration())) {
      Path target = new Path("s3a://lake/race/v2.metadata.json");
      FileSystem bucket = target.getFileSystem(access.hadoop());
      List<Integer> winners = new ArrayList<>();
      for (int writer = 0; writer < 3; writer++) {
        if (bucket.rename(written(bucket, writer), target)) {
          winners.add(writer);
        }
      }
      assertThat(winners).containsExactly(0);
      assertThat(bucket.rename(written(bucket, 0), target))
          .as("the winner, whose answer was lost")
          .isTrue();
      try (InputStream in = bucket.open(target)) {
        assertThat(in).hasBinaryContent(new byte[] {0});
      }
    }
  }

  private static Path written(FileSystem bucket, int content) throws IOException {
    Path file = new Path("s3a://lake/race/" + UUID.randomUUID() + ".json");
    try (OutputStream out = bucket.create(file)) {
      out.write(content);
    }
    return file;
  }

  @Test
  void aServerWithoutConditionalWritesIsRefused() throws IOException {
    try (Lake lake =
        lake(
            hiveOn("s3://lake")
                + ", s3: {endpoint: '%s', access-key-id: a, secret-access-key: b}"
                    .formatted(address))) {
      assertThatThrownBy(
              HiveWarehouse.of(lake).folder(lake.place(Store.HIVE, "careless", "t"))
                  ::checkCommitsAreSafe)
          .hasMessageContaining("ignores If-None-Match");
    }
  }
}
