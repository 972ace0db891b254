package io.lakehop.kafka.control;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.protocol.ControlCodec;
import io.lakehop.model.state.ControlRecord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.KafkaProducer;

/** Tells the control topic how the lake tables stand, for {@code status}. It is for one thread. */
public final class ControlWriter implements AutoCloseable {
  private final KafkaClients clients;
  private final KafkaProducer<byte[], byte[]> producer;
  private final List<Future<?>> answers = new ArrayList<>();

  public ControlWriter(KafkaClients clients) {
    this.clients = clients;
    this.producer = clients.plainProducer();
  }

  public void report(ControlRecord record) {
    answers.add(producer.send(ControlCodec.encode(clients.controlTopic(), record)));
  }

  public void flush() {
    try {
      answers.forEach(clients::get);
    } finally {
      answers.clear();
    }
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
  }
}
