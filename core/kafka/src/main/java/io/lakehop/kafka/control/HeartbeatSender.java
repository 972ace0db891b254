package io.lakehop.kafka.control;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.protocol.ControlCodec;
import io.lakehop.model.state.ControlRecord;
import io.lakehop.model.state.Heartbeat;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends a hop's {@link Heartbeat}s from a thread of its own, until it is closed. */
public final class HeartbeatSender implements AutoCloseable {
  /** A hop that has not been heard for this long is down. */
  public static final Duration SILENCE = Duration.ofSeconds(8);

  private static final Logger LOG = LoggerFactory.getLogger(HeartbeatSender.class);

  private final KafkaProducer<byte[], byte[]> producer;
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final Future<?> beating;

  /** The control topic must exist. */
  public HeartbeatSender(KafkaClients clients, Supplier<List<ControlRecord>> beats) {
    KafkaProducer<byte[], byte[]> own = clients.plainProducer();
    this.producer = own;
    this.beating =
        timer.scheduleWithFixedDelay(
            () -> {
              try {
                for (ControlRecord next : beats.get()) {
                  clients.get(own.send(ControlCodec.encode(clients.controlTopic(), next)));
                }
              } catch (RuntimeException e) {
                LOG.debug("A heartbeat was lost", e);
              }
            },
            0,
            1,
            TimeUnit.SECONDS);
  }

  @Override
  public void close() {
    beating.cancel(true);
    timer.shutdownNow();
    producer.close(Duration.ZERO);
  }
}
