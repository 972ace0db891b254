package io.lakehop.kafka.control;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.protocol.ControlCodec;
import io.lakehop.model.state.ControlRecord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.jspecify.annotations.Nullable;

/** Writes control records outside any transaction. Only one thread may write. */
public final class ControlWriter implements AutoCloseable {
  private final KafkaClients clients;
  private final KafkaProducer<byte[], byte[]> producer;
  private final List<Future<?>> pending = new ArrayList<>();

  public ControlWriter(KafkaClients clients) {
    this.clients = clients;
    this.producer = clients.plainProducer();
  }

  public void report(ControlRecord record) {
    pending.add(producer.send(ControlCodec.encode(clients.controlTopic(), record)));
  }

  /** Writes to the control topic of one server, where names have no server. */
  public void tell(@Nullable String server, ControlRecord record) {
    pending.add(producer.send(ControlCodec.encode(clients.on(server).controlTopic(), record)));
  }

  /** Waits until Kafka has every record, and throws if a send failed. */
  public void flush() {
    try {
      pending.forEach(clients::get);
    } finally {
      pending.clear();
    }
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
  }
}
