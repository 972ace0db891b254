package io.lakehop.stack;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A single Kafka broker on a free loopback port, in a JVM of its own.
 *
 * <p>Limits stay at Kafka's defaults, so that what works here works on a stock cluster. Topics are
 * not created on first use.
 */
public final class KafkaBroker implements AutoCloseable {
  private final RunningServer<Recipe> server;

  private KafkaBroker(RunningServer<Recipe> server) {
    this.server = server;
  }

  /** Starts a broker whose topics and log are kept in {@code dir}, with any that it has there. */
  public static KafkaBroker start(Path dir) {
    return startWith(dir, "", List.of());
  }

  /** The same, with extra lines in server.properties and extra class path entries. */
  public static KafkaBroker startWith(Path dir, String settings, List<Path> classPath) {
    return start(dir, null, settings, classPath);
  }

  /**
   * Starts a broker with ACLs, and a second listener that requires TLS and a SCRAM-SHA-256 login.
   * Clients of the plaintext listener are super users.
   *
   * @param keyStore in PKCS #12, with the broker's key and certificate
   */
  public static KafkaBroker startSecured(Path dir, Path keyStore, String password) {
    return start(dir, new Identity(keyStore.toAbsolutePath(), password), "", List.of());
  }

  private static KafkaBroker start(
      Path dir, @Nullable Identity identity, String settings, List<Path> classPath) {
    return new KafkaBroker(
        RunningServer.start(
            "Kafka",
            dir,
            identity == null ? 2 : 3,
            folder ->
                new Recipe(
                    folder,
                    identity,
                    settings,
                    OwnJvm.of("Kafka", OwnJvm.target("local-stack/kafka"), classPath))));
  }

  public String bootstrapServers() {
    return Ports.LOOPBACK + ":" + server.ports().get(0);
  }

  /** The listener that {@link #startSecured} adds. */
  public String securedBootstrapServers() {
    return Ports.LOOPBACK + ":" + server.ports().get(2);
  }

  /** The same as {@code kill -9}. */
  public void kill() {
    server.kill();
  }

  @Override
  public void close() {
    server.close();
  }

  private record Identity(Path keyStore, String password) {}

  private record Recipe(Path folder, @Nullable Identity identity, String more, Command java)
      implements RunningServer.Recipe {
    private static final String SETTINGS =
        """
        process.roles=broker,controller
        node.id=1
        listeners=PLAINTEXT://%1$s:%2$s,CONTROLLER://%1$s:%3$s
        advertised.listeners=PLAINTEXT://%1$s:%2$s
        controller.listener.names=CONTROLLER
        controller.quorum.voters=1@%1$s:%3$s
        log.dirs=data
        auto.create.topics.enable=false
        offsets.topic.replication.factor=1
        offsets.topic.num.partitions=1
        transaction.state.log.replication.factor=1
        transaction.state.log.min.isr=1
        transaction.state.log.num.partitions=1
        group.initial.rebalance.delay.ms=0
        # A broker starts and stops in steps of one heartbeat.
        broker.heartbeat.interval.ms=200
        """;

    // A later line overrides an earlier one.
    private static final String SECURITY =
        """
        listeners=PLAINTEXT://%1$s:%2$s,CONTROLLER://%1$s:%3$s,SASL_SSL://%1$s:%4$s
        advertised.listeners=PLAINTEXT://%1$s:%2$s,SASL_SSL://%1$s:%4$s
        listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL
        ssl.keystore.type=PKCS12
        ssl.keystore.location=%5$s
        ssl.keystore.password=%6$s
        sasl.enabled.mechanisms=SCRAM-SHA-256
        listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
        authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
        super.users=User:ANONYMOUS
        """;

    @Override
    public Command command(List<Integer> ports, Path readyFile) throws IOException {
      Path settings = folder.resolve("server.properties");
      String text = SETTINGS.formatted(Ports.LOOPBACK, ports.get(0), ports.get(1));
      if (identity != null) {
        text +=
            SECURITY.formatted(
                Ports.LOOPBACK,
                ports.get(0),
                ports.get(1),
                ports.get(2),
                identity.keyStore,
                identity.password);
      }
      Files.writeString(settings, text + more);
      return java.with("-Xms512m", "-Xmx1g")
          .with("io.lakehop.stack.kafka.BrokerMain", settings.toString(), readyFile.toString());
    }
  }
}
