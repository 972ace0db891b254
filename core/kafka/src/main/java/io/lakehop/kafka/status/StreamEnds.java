package io.lakehop.kafka.status;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.topic.TopicRange;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.schema.TableName;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;

/** Asks Kafka for the offset ranges of the streams' topics. No job needs to be running. */
public final class StreamEnds {
  private StreamEnds() {}

  /** A stream whose topic does not exist is left out. */
  public static Map<TableName, TopicRange> of(Config config) {
    Map<TableName, TopicRange> ranges = new HashMap<>();
    if (!config.streams().isEmpty()) {
      KafkaClients clients = new KafkaClients(config);
      Admin admin = clients.admin();
      try {
        for (StreamConfig stream : config.streams()) {
          TopicRange.of(clients, admin, stream.topic())
              .ifPresent(range -> ranges.put(stream.table(), range));
        }
      } finally {
        admin.close(Duration.ZERO);
      }
    }
    return ranges;
  }
}
