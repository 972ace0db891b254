package io.lakehop.kafka.control;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.model.state.ControlRecord;
import io.lakehop.model.state.Heartbeat;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends a hop's {@link Heartbeat}s from a thread of its own, until it is closed. */
public final class HeartbeatSender implements AutoCloseable {
  /** A hop that has sent no heartbeat for this long counts as down. */
  public static final Duration SILENCE = Duration.ofSeconds(8);

  private static final Logger LOG = LoggerFactory.getLogger(HeartbeatSender.class);

  private final ControlWriter writer;
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final Future<?> schedule;

  /** The control topic must exist. */
  public HeartbeatSender(KafkaClients clients, Supplier<List<ControlRecord>> beats) {
    this.writer = new ControlWriter(clients);
    this.schedule = timer.scheduleWithFixedDelay(() -> send(beats), 0, 1, TimeUnit.SECONDS);
  }

  private void send(Supplier<List<ControlRecord>> beats) {
    try {
      for (ControlRecord next : beats.get()) {
        writer.report(next);
        writer.flush();
      }
    } catch (RuntimeException e) {
      LOG.debug("A heartbeat was lost", e);
    }
  }

  @Override
  public void close() {
    schedule.cancel(true);
    timer.shutdownNow();
    writer.close();
  }
}
