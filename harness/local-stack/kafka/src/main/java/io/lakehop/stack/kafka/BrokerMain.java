package io.lakehop.stack.kafka;

import java.nio.file.Files;
import java.nio.file.Path;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.Utils;

/** Formats Kafka's storage if it is new and runs the broker, in one JVM to save a start-up. */
public final class BrokerMain {
  private BrokerMain() {}

  /** Takes the broker's properties file, and a file to create once clients are served. */
  public static void main(String[] args) {
    try {
      run(args[0], Path.of(args[1]));
    } catch (Exception e) {
      System.getLogger("broker").log(System.Logger.Level.ERROR, "The broker failed", e);
      // Threads of a half-started broker would keep the JVM alive, and can hang its shutdown.
      Runtime.getRuntime().halt(1);
    }
  }

  private static void run(String propertiesFile, Path readyFile) throws Exception {
    KafkaConfig config = KafkaConfig.fromProps(Utils.loadProps(propertiesFile), false);
    if (!Files.exists(Path.of(config.metadataLogDir(), "meta.properties"))) {
      String[] format = {"format", "--config", propertiesFile, "--cluster-id=" + Uuid.randomUuid()};
      StorageTool.execute(format, System.out);
    }
    KafkaRaftServer server = new KafkaRaftServer(config, Time.SYSTEM);
    server.startup();
    Runtime.getRuntime().addShutdownHook(new Thread(server::shutdown, "broker-shutdown"));
    Files.createFile(readyFile);
    server.awaitShutdown();
  }
}
