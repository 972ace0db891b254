package io.lakehop.kafka.control;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.topic.Topics;
import io.lakehop.model.config.Config;
import java.util.List;
import java.util.stream.Stream;

/** Announces a config's {@code mysql.servers} on the pipeline's control topic. */
public final class ServerRoster {
  private ServerRoster() {}

  /** Makes every server's control topic first, so that readers find those that they hear of. */
  public static void announce(Config config) {
    KafkaClients clients = new KafkaClients(config);
    for (Config each : Stream.concat(Stream.of(config), config.perServer().stream()).toList()) {
      try (Topics topics = new Topics(each)) {
        topics.ensureControl();
      }
    }
    try (ControlLog log = ControlLog.ofOneServer(clients)) {
      log.awaitTopic();
      announce(clients, log, config.serverNames());
    }
  }

  /** Writes nothing if the log has these servers already, or never had any and gets none. */
  public static void announce(KafkaClients clients, ControlState log, List<String> servers) {
    if (!log.roster().active().equals(servers)) {
      try (ControlWriter writer = new ControlWriter(clients)) {
        writer.report(log.roster().with(servers));
        writer.flush();
      }
    }
  }
}
