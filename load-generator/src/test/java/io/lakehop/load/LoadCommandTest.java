package io.lakehop.load;

import static io.lakehop.load.Outcome.assertFailsInOneLine;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.lakehop.stack.MySqlServer;
import io.lakehop.stack.MySqlServer.Flavor;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("servers")
class LoadCommandTest {
  @TempDir static Path dir;
  private static Sql sql;

  @BeforeAll
  static void startServer() {
    sql = new Sql(MySqlServer.start(Flavor.ANY, dir.resolve("mysql"), step -> {}));
    sql.mysql().createCaptureUser("cdc", "reads-only");
  }

  @AfterAll
  static void stopServer() {
    sql.mysql().close();
  }

  @Test
  void printsProgressToStderrAndTheResultToStdout() throws Exception {
    Outcome outcome = asRoot("--database=shop --rows=100 --rate=0 --changes=50 --mix=0:1:0 --json");

    assertThat(outcome.exitCode()).isZero();
    assertThat(outcome.err())
        .contains("Filling orders: 100 of 100 rows", "Changing: 50 of 50 rows");
    JsonNode result = new ObjectMapper().readTree(outcome.out());
    assertThat(result.get("filled").asLong()).isEqualTo(120);
    assertThat(result.get("updated").asLong()).isEqualTo(50);
  }

  @Test
  void aSignalStopsItCleanlyWithATrueReport() throws Exception {
    ProcessBuilder builder =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                LoadCommand.class.getName(),
                "--database=signalled",
                "--rows=10",
                "--duration=2m",
                "--user=root",
                "--json")
            .directory(Files.createTempDirectory(dir, "home").toFile());
    Files.move(config("cdc", "reads-only"), builder.directory().toPath().resolve("lakehop.yaml"));
    builder.environment().put("MYSQL_PASSWORD", sql.mysql().rootPassword());
    Process process = builder.start();
    try {
      assertThat(process.errorReader().lines().anyMatch(line -> line.startsWith("Changing")))
          .isTrue();
      process.toHandle().destroy();

      JsonNode result = new ObjectMapper().readTree(process.getInputStream());
      assertThat(process.waitFor()).isZero();
      assertThat(sql.dump("signalled"))
          .hasSize(30 + result.get("inserted").asInt() - result.get("deleted").asInt());
    } finally {
      process.destroyForcibly();
    }
  }

  @Test
  void aWrongPasswordIsNotRepeated() throws IOException {
    Outcome outcome = run(config("root", "hunter2"), "--database=denied");

    assertFailsInOneLine(outcome, 1, "refused the login of user 'root'");
    assertThat(outcome.err()).doesNotContain("hunter2");
    assertThat(sql.root().toString()).doesNotContain(sql.mysql().rootPassword());
  }

  @Test
  void aReadOnlyUserIsToldWhatToGrant() throws IOException {
    assertFailsInOneLine(
        run(config("cdc", "reads-only"), "--database=denied"),
        1,
        "grant CREATE, SELECT, INSERT, UPDATE and DELETE on `denied`.*");
  }

  @Test
  void aPortOnWhichNothingListensIsNamed() throws IOException {
    try (Socket notListening = new Socket()) {
      notListening.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      int port = notListening.getLocalPort();

      assertFailsInOneLine(
          asRoot("--database=away --port=" + port), 1, "Can't reach MySQL at 127.0.0.1:" + port);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "--database=untouched --rows=-1, number of orders can't be -1",
    "--database=untouched --rate=-5, rate can't be -5",
    "--database=untouched --changes=-2, number of changes can't be -2",
    "--database=untouched --duration=30, is not a duration",
    "--database=untouched --mix=1:2, is not a mix",
    "--database=untouched --mix=0:0:0, needs one share above 0",
    "--database=untouched --keys=hot, Give uniform",
    "--database=untouched --threads=0, Give 1 to 256",
    "--database=untouched --row-bytes=20, Give 150 to 1000000",
    "--database=untouched --tables=0, Give 1 to 1000",
    "--database=untouched --port=70000, from 1 to 65535",
    "--database=untouched --host=not/a/host, name or an IP address",
    "--database=untouched --password-env=NO_SUCH_VARIABLE, is not set",
    "--database=, can't be a database's name"
  })
  void wrongUsageExitsWithTwoBeforeAnythingIsWritten(String arguments, String message)
      throws Exception {
    assertFailsInOneLine(asRoot(arguments), 2, message);
    assertThat(sql.rows("SHOW DATABASES")).doesNotContain("untouched");
  }

  private static Outcome asRoot(String arguments) throws IOException {
    return run(config("root", sql.mysql().rootPassword()), arguments);
  }

  private static Outcome run(Path config, String arguments) {
    List<String> words = new ArrayList<>(List.of("-c", config.toString()));
    words.addAll(List.of(arguments.split(" ")));
    return Outcome.ofLoad(words);
  }

  private static Path config(String user, String password) throws IOException {
    return Files.writeString(
        Files.createTempFile(dir, "lakehop", ".yaml"),
        """
        name: shop
        mysql: {host: 127.0.0.1, port: %d, user: %s, password: "%s", tables: [shop.*]}
        """
            .formatted(sql.mysql().port(), user, password));
  }
}
