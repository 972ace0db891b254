package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakehop.cdc.capture.Capture;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.ConfigReader;
import io.lakehop.model.error.LakehopException;
import io.lakehop.stack.KafkaBroker;
import io.lakehop.stack.MySqlServer;
import io.lakehop.stack.SecuredBroker;
import io.lakehop.verify.check.KafkaNeeds;
import io.lakehop.verify.check.Plan;
import io.lakehop.verify.compare.Verifier;
import io.lakehop.verify.compare.VerifyReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.utils.SecurityUtils;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A broker with TLS, logins and ACLs, on which each hop has only what {@code check} asks for. */
class SecuredKafkaTest {
  private static final String SECRET = "kafka-s3cret";
  private static final String TRUST = "ssl.truststore.certificates: ${file:ca.pem}";
  private static final String KAFKA =
      """
      name: secured
      kafka:
        bootstrap-servers: %s
        topics: {create: false, partitions: 2}
        properties:
          security.protocol: SASL_SSL
          sasl.mechanism: SCRAM-SHA-256
          sasl.jaas.config: org.apache.kafka.common.security.scram.ScramLoginModule required username="%s" password="%s";
          %s
      tables:
        secured.log: {mode: changelog}
      """;
  private static final String MYSQL =
      "mysql: {host: 127.0.0.1, port: %d, user: cdc, password: %s, tables: [secured.*], ssl: {ca: ca.pem}}\n";
  private static final String LAKE =
      """
      lake: {commit-interval: 1s, iceberg: {catalog: {type: hadoop, warehouse: ./warehouse}}}
      streams:
        web.clicks: {topic: clicks, format: json, columns: {id: int}}
      """;

  private static KafkaBroker broker;
  private static MySqlServer server;
  private static Admin admin;
  private static Path folder;

  @BeforeAll
  static void start() throws Exception {
    folder = Servers.folder("secured");
    for (String name : List.of("ca.pem", "ca.p12", "stranger.pem")) {
      Files.copy(Certificates.file(name), folder.resolve(name));
    }
    broker =
        SecuredBroker.start(
            folder.resolve("kafka"), Certificates.file("server.p12"), Certificates.PASSWORD);
    server = Certificates.startMariaDb("secured-mariadb");
    admin = Admin.create(Map.of("bootstrap.servers", broker.bootstrapServers()));
    ScramCredentialInfo scram = new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_256, 4096);
    for (String user : List.of("cdc-to-kafka", "kafka-to-lake")) {
      admin
          .alterUserScramCredentials(List.of(new UserScramCredentialUpsertion(user, scram, SECRET)))
          .all()
          .get();
    }
    admin.createTopics(List.of(new NewTopic("clicks", 1, (short) 1))).all().get();
    new Database(server)
        .create(
            "secured",
            "CREATE TABLE t (id INT PRIMARY KEY); CREATE TABLE log (id INT PRIMARY KEY); INSERT INTO t VALUES (1), (2); INSERT INTO log VALUES (1)");
  }

  @AfterAll
  static void stop() {
    admin.close();
    server.close();
    broker.close();
  }

  private static String kafka(String user, String password, String trust) {
    return KAFKA.formatted(SecuredBroker.bootstrapServers(broker), user, password, trust);
  }

  private static Config write(String file, String yaml) throws IOException {
    Path path = Files.writeString(folder.resolve(file), yaml);
    return ConfigReader.read(path, ConfigReader.partsIn(path));
  }

  private static Run run(int exitCode, String words) {
    Run run = new Run(folder, List.of(words.split(" "))).exits(exitCode);
    assertThat(run.out() + run.err()).doesNotContain(SECRET);
    return run;
  }

  private static void grant(KafkaNeeds.Grant grant, String operation) throws Exception {
    ResourcePattern resource =
        new ResourcePattern(
            ResourceType.fromString(grant.resource().replace('-', '_')),
            grant.name(),
            grant.prefixed() ? PatternType.PREFIXED : PatternType.LITERAL);
    AclBinding acl =
        new AclBinding(
            resource,
            new AccessControlEntry(
                "User:" + grant.hop(),
                "*",
                SecurityUtils.operation(operation),
                AclPermissionType.ALLOW));
    admin.createAcls(List.of(acl)).all().get();
    InProcess.until(() -> !admin.describeAcls(acl.toFilter()).values().get().isEmpty());
  }

  @Test
  void bothHopsRunOnTheTopicsAndRightsThatCheckPrints() throws Exception {
    String mysql = MYSQL.formatted(server.port(), Servers.PASSWORD);
    String keyStore =
        "ssl.truststore.location: ca.p12\n    ssl.truststore.password: " + Certificates.PASSWORD;
    Config hop1 = write("1.yaml", kafka("cdc-to-kafka", SECRET, keyStore) + mysql);
    Config hop2 = write("2.yaml", kafka("kafka-to-lake", SECRET, TRUST) + LAKE);
    Config both = write("lakehop.yaml", kafka("kafka-to-lake", SECRET, TRUST) + mysql + LAKE);

    Run check = run(1, "check");
    assertThat(check.err()).contains("denied access");
    KafkaNeeds needs = Plan.makeDespiteKafka(both).kafkaNeeds();
    assertThat(check.out())
        .contains(needs.text())
        .containsPattern(
            "kafka-topics.sh .* --topic secured.control --partitions 1 .*cleanup.policy=compact")
        .containsPattern("--topic secured.secured.log --partitions 2 .*cleanup.policy=delete")
        .contains("--transactional-id secured.cdc-to-kafka --operation Write");
    for (KafkaNeeds.Topic topic : needs.topics()) {
      admin
          .createTopics(
              List.of(
                  new NewTopic(topic.name(), topic.partitions(), (short) topic.replicationFactor())
                      .configs(topic.settings())))
          .all()
          .get();
    }
    for (KafkaNeeds.Grant grant : needs.rights()) {
      for (String operation : grant.operations()) {
        if (!operation.equals("Write")) {
          grant(grant, operation);
        }
      }
    }
    for (KafkaNeeds.Grant grant : needs.rights()) {
      if (grant.operations().contains("Write")) {
        assertThatThrownBy(() -> Plan.make(grant.hop().equals("cdc-to-kafka") ? hop1 : hop2))
            .hasMessageContaining(
                "%s needs Write on %s %s",
                grant.hop(), grant.resource().replace('-', ' '), grant.name());
        grant(grant, "Write");
      }
    }

    run(0, "cdc-to-kafka -c 1.yaml --until-caught-up");
    // Reading a table again ends with a scan of its topic.
    new Database(server)
        .run(
            "TRUNCATE secured.t; INSERT INTO secured.t VALUES (3); INSERT INTO secured.log VALUES (2)");
    try (Capture capture = new Capture(hop1, true, folder, folder, System.currentTimeMillis())) {
      InProcess.until(() -> !capture.step());
    }
    run(0, "kafka-to-lake -c 2.yaml --until-caught-up");
    assertThat(run(0, "status").out()).containsPattern("secured.t +live +iceberg +1 ");
    VerifyReport verdicts = Verifier.verify(both, all -> all, Duration.ZERO, 5);
    assertThat(verdicts.tables())
        .extracting(VerifyReport.Table::lakeRows)
        .containsExactly(2L, 1L, 0L);
    assertThat(verdicts.equal()).isTrue();
    try (Stream<Path> logs = Files.list(folder.resolve("state/logs"))) {
      assertThat(logs)
          .allSatisfy(
              log -> assertThat(log).content().doesNotContain(SECRET, Certificates.PASSWORD));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "wr0ng-s3cret | " + TRUST + " | refused the login",
        "a\" s3cret \"b | " + TRUST + " | Write sasl.jaas.config as",
        SECRET + " | ssl.truststore.certificates: ${file:stranger.pem} | must hold the authority",
        SECRET + " | ssl.truststore.certificates: nonsense | can't start with the settings",
        SECRET + " | ssl.truststore.location: gone.p12 | secured/gone.p12"
      })
  void aWrongSettingIsNamedWithNoSecretAndIsNotTriedAgain(
      String password, String trust, String message) throws IOException {
    Config config = write("wrong.yaml", kafka("kafka-to-lake", password, trust) + LAKE);
    assertThatThrownBy(() -> Plan.make(config))
        .hasMessageContaining(message)
        .isInstanceOfSatisfying(
            LakehopException.class,
            refusal -> {
              assertThat(refusal.fault()).isNotEqualTo(LakehopException.Fault.OUTAGE);
              assertThat(Utils.stackTrace(refusal)).doesNotContain("s3cret");
            });
  }
}
