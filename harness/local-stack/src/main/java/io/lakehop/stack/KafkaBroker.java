package io.lakehop.stack;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;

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
    return start(dir, 2, ports -> settings, classPath);
  }

  /** The first two ports are the clients' and the controller's. The settings may use any others. */
  static KafkaBroker start(
      Path dir, int portCount, Function<List<Integer>, String> settings, List<Path> classPath) {
    return new KafkaBroker(
        RunningServer.start(
            "Kafka",
            dir,
            portCount,
            folder ->
                new Recipe(
                    folder,
                    settings,
                    OwnJvm.of("Kafka", OwnJvm.target("local-stack/kafka"), classPath))));
  }

  public String bootstrapServers() {
    return address(0);
  }

  String address(int portIndex) {
    return Ports.LOOPBACK + ":" + server.ports().get(portIndex);
  }

  /** The same as {@code kill -9}. */
  public void kill() {
    server.kill();
  }

  @Override
  public void close() {
    server.close();
  }

  private record Recipe(Path folder, Function<List<Integer>, String> more, Command java)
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

    @Override
    public Command command(List<Integer> ports, Path readyFile) throws IOException {
      Path settings = folder.resolve("server.properties");
      String text = SETTINGS.formatted(Ports.LOOPBACK, ports.get(0), ports.get(1));
      Files.writeString(settings, text + more.apply(ports));
      return java.with("-Xms512m", "-Xmx1g")
          .with("io.lakehop.stack.kafka.BrokerMain", settings.toString(), readyFile.toString());
    }
  }
}
