package io.lakehop.kafka.control;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.protocol.ControlCodec;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.ResyncRequest;
import io.lakehop.model.state.TableState;
import java.util.List;
import java.util.UUID;
import org.apache.kafka.clients.producer.KafkaProducer;

/** Asks hop 1, through Kafka, to read tables again. */
public final class Resync {
  private Resync() {}

  /** A mirror that hop 2 is stuck on is rebuilt in any case, which takes it past the cause. */
  public static void request(
      KafkaClients clients, ControlLog log, List<TableName> tables, boolean rebuild) {
    try (KafkaProducer<byte[], byte[]> producer = clients.plainProducer()) {
      for (TableName table : tables) {
        boolean lakeIsStuck =
            log.table(table).filter(state -> !isChangelog(state)).stream()
                .flatMap(state -> log.lakeStates(state).stream())
                .anyMatch(lake -> lake.problem() != null && lake.problem().code().needsResync());
        ResyncRequest request =
            new ResyncRequest(table, UUID.randomUUID().toString(), rebuild || lakeIsStuck);
        clients.get(producer.send(ControlCodec.encode(clients.controlTopic(), request)));
      }
    }
  }

  public static boolean isChangelog(TableState state) {
    return state.feed() != null && state.feed().mode() == Mode.CHANGELOG;
  }
}
