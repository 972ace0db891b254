package io.lakehop.kafka.control;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.state.Cut;
import io.lakehop.model.state.Mark;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.apache.kafka.common.errors.AuthorizationException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the cuts topic. That is a thinned copy of the control topic's marks and table states, which
 * is never compacted. A cut there has the tables that changed since the one before, and at each
 * quarter hour all of them.
 */
public final class KeptCuts {
  private static final Logger LOG = LoggerFactory.getLogger(KeptCuts.class);
  private static final Duration MARKER_DELAY = Duration.ofSeconds(5);

  private KeptCuts() {}

  /**
   * Passes on the cuts before a given one, oldest first. Passes on none if the topic is missing or
   * denied. The first few cuts may lack tables.
   *
   * @param since an epoch millisecond by hop 1's clock; earlier cuts are left out
   */
  public static void read(
      KafkaClients clients, @Nullable String server, long since, Cut before, Consumer<Cut> each) {
    Mark.Link link = before.mark().link();
    if (link == null) {
      return;
    }
    try (ControlLog kept = ControlLog.ofCuts(clients, server, since)) {
      kept.server(server)
          .onCut(
              cut -> {
                if (cut.number() < before.number()) {
                  each.accept(cut);
                }
              });
      // Kafka ends a transaction in one partition after another, so a mark can show before its kept
      // cut.
      long deadline = System.nanoTime() + MARKER_DELAY.toNanos();
      while (kept.refresh()
              .server(server)
              .lastCut()
              .filter(last -> last.number() < link.lastKept())
              .isPresent()
          && System.nanoTime() - deadline < 0) {
        LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
      }
    } catch (LakehopException e) {
      if (!Causes.has(e, AuthorizationException.class)) {
        throw e;
      }
      LOG.warn(
          "Earlier cuts are unknown, since Kafka denies topic {}", clients.on(server).cutsTopic());
    }
  }
}
