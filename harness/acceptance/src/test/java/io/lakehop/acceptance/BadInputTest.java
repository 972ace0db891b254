package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.config.ConfigReader;
import io.lakehop.model.error.LakehopException;
import io.lakehop.stack.MySqlServer;
import io.lakehop.stack.MySqlServer.Flavor;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each mistake ends in one message that names it and its fix. */
class BadInputTest {
  private static final AtomicInteger COUNT = new AtomicInteger();

  private Mirror mirror;

  @BeforeAll
  static void createTables() {
    Servers.mysql()
        .create(
            "bad",
            "CREATE TABLE t (id INT PRIMARY KEY, note TEXT); CREATE TABLE u (id INT PRIMARY KEY)");
  }

  @BeforeEach
  void writeAGoodConfig() {
    mirror = new Mirror("bad" + COUNT.incrementAndGet(), Servers.mysql(), "bad");
  }

  @AfterEach
  void close() {
    mirror.close();
  }

  /** Asks the checks that every run begins with. */
  private void assertRefused(int exitCode, String... phrases) {
    LakehopException refusal =
        catchThrowableOfType(LakehopException.class, () -> mirror.plan().refuseConfigMistakes());
    assertThat(refusal).hasMessageContainingAll(phrases).hasMessageNotContaining("\n");
    assertThat(refusal.exitCode()).isEqualTo(exitCode);
  }

  private void assertCommandRefuses(int exitCode, String... phrases) {
    Run run = mirror.start("run").exits(exitCode);
    assertThat(run.err().lines())
        .singleElement()
        .asString()
        .startsWith("error: ")
        .contains(phrases);
    assertThat(run.out()).isEmpty();
    assertThat(mirror.log().own().mark()).isEmpty();
  }

  private static int closedPort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  @Test
  void checkPrintsThePlanAndChangesNothing() {
    assertThat(mirror.start("check").exits(0).out())
        .containsPattern("bad.t +mirror +0 +id +bad\\d+.bad.t +iceberg +bad.t +- +load");
    assertThat(mirror.log().own().mark()).isEmpty();
    assertThat(mirror.folder.resolve("warehouse")).doesNotExist();
  }

  @Test
  void aWrongPasswordIsInNoMessageAndNoLog() {
    mirror.replace(Servers.PASSWORD, "wr0ng-secret");
    assertCommandRefuses(1, "refused the login of user 'cdc'", "Check the user and the password");
    assertThat(mirror.folder.resolve("state/logs/run.log"))
        .content()
        .contains("Access denied")
        .doesNotContain("wr0ng-secret");
  }

  @Test
  void mySqlIsAway() throws IOException {
    mirror.replace("port: " + Servers.mysql().server().port(), "port: " + closedPort());
    assertRefused(1, "Can't reach MySQL at 127.0.0.1:", "Check the host and the port");
  }

  @Test
  void theBrokerIsAway() throws IOException {
    mirror.replace(Servers.kafka().bootstrapServers(), "127.0.0.1:" + closedPort());
    assertRefused(1, "Can't reach Kafka at 127.0.0.1:", "kafka.bootstrap-servers");
  }

  @Test
  void theBrokersAddressLeadsToMySql() {
    mirror.replace(
        Servers.kafka().bootstrapServers(), "127.0.0.1:" + Servers.mysql().server().port());
    assertCommandRefuses(1, "does not answer as a Kafka broker");
  }

  @Test
  void theMetastoreIsAwayOrIsAnotherServer() throws IOException {
    mirror.withHive();
    String config = mirror.config();
    for (int port : List.of(closedPort(), Servers.mysql().server().port())) {
      mirror.write(config).replace(Servers.metastore().uri(), "thrift://127.0.0.1:" + port);
      assertRefused(1, "Can't reach a Hive metastore at thrift://127.0.0.1:" + port);
    }
  }

  @Test
  void aFlinkOptionIsUnreadable() {
    mirror.append("flink: {parallelism.default: two}");
    assertRefused(2, "flink: ", "parallelism.default");
  }

  @Test
  void losingSelectLaterFailsCheckAndVerify() {
    Servers.mysql().server().createCaptureUser("rotated", Servers.PASSWORD);
    mirror.replace("user: cdc", "user: rotated").sync();
    Servers.mysql().run("REVOKE SELECT ON *.* FROM rotated");
    for (String command : List.of("check", "verify")) {
      assertThat(mirror.start(command).exits(1).out())
          .contains("GRANT SELECT ON `bad`.`t` TO `rotated`@`%`;");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "MARIADB, REPLICATION SLAVE",
    "MARIADB, REPLICATION CLIENT",
    "MYSQL_8_4, REPLICATION SLAVE",
    "MYSQL_8_4, REPLICATION CLIENT"
  })
  void aPrivilegeIsMissing(Flavor flavor, String privilege) {
    Database mysql = Servers.mysql(flavor);
    String user = "weak" + COUNT.get();
    mysql.server().createCaptureUser(user, Servers.PASSWORD);
    mysql.run("REVOKE " + privilege + " ON *.* FROM " + user);
    mirror
        .replace("port: " + Servers.mysql().server().port(), "port: " + mysql.server().port())
        .replace("user: cdc", "user: " + user);
    assertRefused(
        1,
        "lacks the " + privilege,
        "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO `" + user + "`@`%`;");
  }

  @Test
  void theUserMaySeeNoTable() {
    Servers.mysql().server().createCaptureUser("blind", Servers.PASSWORD);
    Servers.mysql().run("REVOKE SELECT ON *.* FROM blind");
    mirror.replace("user: cdc", "user: blind");
    assertRefused(2, "GRANT SELECT ON `bad`.* TO `blind`@`%`;");
  }

  @ParameterizedTest
  @CsvSource({
    "--skip-log-bin, log_bin = OFF, restart it",
    "--binlog-format=MIXED, binlog_format = MIXED, SET GLOBAL binlog_format = ROW"
  })
  void theBinlogIsUnfit(String option, String found, String fix) {
    try (MySqlServer server = Servers.start(Flavor.MARIADB, "unfit" + COUNT.get(), option)) {
      mirror.replace("port: " + Servers.mysql().server().port(), "port: " + server.port());
      assertRefused(1, found, fix);
    }
  }

  @Test
  void aGlobMatchesNothing() {
    mirror.replace("bad.*", "Bad.*");
    assertRefused(2, "mysql.tables: Bad.* matches no table", "Did you mean bad.*?");
  }

  @Test
  void aKeyIsMistyped() {
    mirror.replace("bootstrap-servers", "boostrap-servers");
    assertCommandRefuses(
        2,
        "lakehop.yaml line 10, kafka.boostrap-servers: unknown key. Did you mean bootstrap-servers?");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "bad.t: {iceberg: {partition-by: [notes]}} | names notes, which is not a column. Did you mean note?",
        "bad.t: {iceberg: {partition-by: [day(note)]}} | can't be partitioned by day(note)",
        "bad.t: {hive: {partition-by: {dt: day(note)}}} | Hive can't partition it by day(note)",
        "bad.t: {hive: {partition-commit: {policies: [com.example.Gone]}}} | Add its jar to lake.jars",
        "bad.u: {name: T, targets: hive} | would share lake table",
        "bad.u: {name: t} | would share lake table bad.t",
        "bad.tt: {key: id} | tables: bad.tt matches no table"
      })
  void aTablesSettingsDoNotFit(String rule, String message) {
    (rule.contains("hive") ? mirror.withHive() : mirror).append("tables: {" + rule + "}");
    assertRefused(2, message);
  }

  @Test
  void initWritesAConfigThatReadsAndNeverOverwritesOne() throws IOException {
    assertThat(mirror.start("init").exits(2).err()).contains("exists already");
    mirror.start("init", "-c", "new/pipeline.yaml").exits(0);
    assertThat(
            ConfigReader.read(
                    mirror.folder.resolve("new/pipeline.yaml"), ConfigPart.KAFKA, ConfigPart.LAKE)
                .name())
        .isEqualTo("shop");
  }
}
