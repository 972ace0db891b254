package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.config.ConfigReader;
import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.error.LakehopException;
import io.lakehop.mysql.binlog.BinlogScan;
import io.lakehop.mysql.connect.MySqlSession;
import io.lakehop.stack.MySqlServer;
import io.lakehop.stack.MySqlServer.Flavor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** JDBC and the binlog connection are each tried alone, so neither can hide behind the other. */
class MySqlTlsTest {
  private static final String CLIENT = "cert: client.pem, key: client.key";

  private static MySqlServer server;

  @TempDir Path folder;

  @BeforeAll
  static void start() {
    server = Certificates.startMariaDb("tls-mariadb");
    server.createCaptureUser("certified", Servers.PASSWORD);
    new Database(server).run("ALTER USER certified REQUIRE X509");
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @BeforeEach
  void copyCertificates() throws IOException {
    for (String name :
        List.of("ca.pem", "client.pem", "client.key", "stranger.pem", "stranger.key")) {
      Files.copy(Certificates.file(name), folder.resolve(name));
    }
  }

  private MySqlConfig config(MySqlServer target, String host, String user, String ssl)
      throws IOException {
    String yaml =
        "name: tls\nmysql: {host: %s, port: %d, user: %s, password: %s, tables: [a.b], ssl: %s}"
            .formatted(host, target.port(), user, Servers.PASSWORD, ssl);
    return ConfigReader.read(
            Files.writeString(folder.resolve("lakehop.yaml"), yaml), ConfigPart.MYSQL)
        .requireMysql();
  }

  private MySqlConfig config(String user, String ssl) throws IOException {
    return config(server, "127.0.0.1", user, ssl);
  }

  private static void readBinlog(MySqlServer target, MySqlConfig config) {
    assertThat(BinlogScan.fileCreated(config, new Database(target).position().file())).isPositive();
  }

  private static void assertConnects(MySqlServer target, MySqlConfig config) {
    readBinlog(target, config);
    try (MySqlSession session = MySqlSession.open(config)) {
      assertThat(session.query("SHOW STATUS LIKE 'Ssl_version'").get(0).text(1)).startsWith("TLS");
    }
  }

  /** Only an outage is tried again. */
  private static void assertRefused(MySqlServer target, MySqlConfig config, String... phrases) {
    for (Runnable connect :
        List.<Runnable>of(
            () -> MySqlSession.open(config).close(), () -> readBinlog(target, config))) {
      assertThatThrownBy(connect::run)
          .hasMessageContainingAll(phrases)
          .isInstanceOfSatisfying(
              LakehopException.class,
              refusal -> assertThat(refusal.fault()).isEqualTo(LakehopException.Fault.SETUP));
    }
  }

  @Test
  void theConfigCarriesItsCertificatesToAMachineWithoutTheFiles() throws Exception {
    MySqlConfig config = config("certified", "{ca: ca.pem, " + CLIENT + "}");
    assertThat(config.toString()).doesNotContain("PRIVATE KEY");
    for (String name : List.of("ca.pem", "client.pem", "client.key")) {
      Files.delete(folder.resolve(name));
    }
    assertConnects(server, InstantiationUtil.clone(config));
  }

  @Test
  void eachModeTakesAServerThatIsGoodEnough() throws IOException {
    for (String ssl : List.of("{}", "required", "{ca: '${file:ca.pem}'}")) {
      assertConnects(server, config("cdc", ssl));
    }
    assertConnects(server, config(server, "localhost", "cdc", "{mode: verify-ca, ca: ca.pem}"));
  }

  @Test
  void aWrongAuthorityOrHostNameIsRefused() throws IOException {
    assertRefused(
        server, config("cdc", "{ca: stranger.pem}"), "is not trusted", "CN=ca", "mysql.ssl.ca");
    assertRefused(server, config("cdc", "{mode: verify-ca, ca: stranger.pem}"), "is not trusted");
    assertRefused(server, config("cdc", "verify-identity"), "is not trusted");
    assertRefused(
        server,
        config(server, "localhost", "cdc", "{ca: ca.pem}"),
        "is for 127.0.0.1, and not for localhost",
        "verify-ca");
  }

  @Test
  void theTwoSidesDisagreeOnTls() throws IOException {
    MySqlServer plain = Servers.mysql().server();
    assertRefused(plain, config(plain, "127.0.0.1", "cdc", "required"), "does not offer TLS");
    assertRefused(plain, config(plain, "127.0.0.1", "cdc", "{ca: ca.pem}"), "does not offer TLS");
    assertRefused(server, config("cdc", "disabled"), "mysql.ssl");
    assertRefused(server, config("certified", "{ca: ca.pem}"), "client certificate");
    MySqlConfig stranger = config("certified", "{cert: stranger.pem, key: stranger.key}");
    assertThatThrownBy(() -> MySqlSession.open(stranger)).hasMessageContaining("mysql.ssl.cert");
  }

  @Test
  void mySqlTakesAFirstSha2LoginAndItsOwnGeneratedCertificates() throws IOException {
    Database mysql = Servers.mysql(Flavor.MYSQL_8_4);
    MySqlServer target = mysql.server();
    target.createCaptureUser("sha2", Servers.PASSWORD);
    mysql.run("ALTER USER sha2 REQUIRE SSL");
    assertConnects(target, config(target, "127.0.0.1", "sha2", "{}"));
    mysql.run("ALTER USER sha2 REQUIRE X509");
    String files =
        "ca: %1$s/ca.pem, cert: %1$s/client-cert.pem, key: %1$s/client-key.pem}"
            .formatted(mysql.query("SELECT @@datadir").get(0).get(0));
    assertConnects(target, config(target, "127.0.0.1", "sha2", "{mode: verify-ca, " + files));
    assertRefused(target, config(target, "127.0.0.1", "sha2", "{" + files), "Auto_Generated");
  }

  @Test
  void aKeyInOpenSslsOlderFormIsRead() throws IOException {
    String[] lines = Files.readString(folder.resolve("client.key")).split("-----");
    byte[] pkcs8 = Base64.getMimeDecoder().decode(lines[2]);
    // After the version and the algorithm comes the older form, wrapped in two bytes.
    byte[] inner = Arrays.copyOfRange(pkcs8, 9 + pkcs8[6], pkcs8.length);
    Files.writeString(folder.resolve("client.key"), Certificates.pem("EC PRIVATE KEY", inner));
    assertConnects(server, config("certified", "{" + CLIENT + "}"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{ca: missing.pem} | mysql.ssl.ca: can't read the file",
        "{ca: client.key} | holds no certificate in PEM form",
        "{ca: damaged.pem} | certificate 1 in it is damaged",
        "{cert: client.pem} | `cert` and `key` go together",
        "{cert: client.pem, key: client.pem} | holds no private key",
        "{cert: client.pem, key: stranger.key} | not the key of the first certificate",
        "{cert: client.pem, key: locked.key} | the key is encrypted",
        "{mode: required, ca: ca.pem} | would ignore `ca`",
        "verify-ca | verify-ca needs `ca`",
        "requird | Did you mean required?"
      })
  void aBadSettingNamesItsLine(String ssl, String message) throws IOException {
    Files.writeString(folder.resolve("damaged.pem"), Certificates.pem("CERTIFICATE", new byte[9]));
    Files.writeString(
        folder.resolve("locked.key"), Certificates.pem("ENCRYPTED PRIVATE KEY", new byte[9]));
    assertThatThrownBy(() -> config("cdc", ssl)).hasMessageContainingAll("line 2", message);
  }
}
