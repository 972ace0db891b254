package io.lakehop.kafka.status;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlState;
import io.lakehop.kafka.topic.StreamRanges;
import io.lakehop.kafka.topic.TopicRange;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.schema.TableName;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;

/** Asks Kafka for the offset ranges of the streams' topics. No job needs to be running. */
public final class StreamEnds {
  private StreamEnds() {}

  /** Takes the streams that {@link ControlState#streams} gives. One with no topic is left out. */
  public static Map<TableName, TopicRange> of(Config config, List<StreamConfig> streams) {
    Map<TableName, TopicRange> ends = new HashMap<>();
    if (!streams.isEmpty()) {
      KafkaClients clients = new KafkaClients(config);
      Admin admin = clients.admin();
      try {
        StreamRanges ranges = StreamRanges.now(clients, admin);
        streams.forEach(
            stream -> ranges.of(stream).ifPresent(range -> ends.put(stream.table(), range)));
      } finally {
        admin.close(Duration.ZERO);
      }
    }
    return ends;
  }
}
