package io.lakehop.stack;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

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
    return new KafkaBroker(
        RunningServer.start(
            "Kafka",
            dir,
            folder -> new Recipe(folder, OwnJvm.of("Kafka", OwnJvm.target("local-stack/kafka")))));
  }

  public String bootstrapServers() {
    return Ports.LOOPBACK + ":" + server.ports().get(0);
  }

  @Override
  public void close() {
    server.close();
  }

  private record Recipe(Path folder, Command java) implements RunningServer.Recipe {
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

    @Override
    public int portCount() {
      return 2;
    }

    @Override
    public Command command(List<Integer> ports, Path readyFile) throws IOException {
      Path settings = folder.resolve("server.properties");
      Files.writeString(settings, SETTINGS.formatted(Ports.LOOPBACK, ports.get(0), ports.get(1)));
      return java.with("-Xms512m", "-Xmx1g")
          .with("io.lakehop.stack.kafka.BrokerMain", settings.toString(), readyFile.toString());
    }
  }
}
