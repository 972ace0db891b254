package io.lakehop.lake.upkeep;

import io.lakehop.contract.config.Config;
import io.lakehop.contract.error.LakehopException;
import io.lakehop.contract.kafka.ControlLog;
import io.lakehop.contract.kafka.KafkaClients;
import io.lakehop.contract.wire.DerivedState;
import io.lakehop.lake.catalog.Place;
import java.time.Duration;
import java.time.Instant;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells which snapshots the running derived tables have yet to read. Without it, one whose first
 * computing outlasts its source's history would begin again for ever.
 */
public final class Holds implements AutoCloseable {
  /** For a table of which nobody needs a replaced snapshot. */
  public static final long NONE = Long.MAX_VALUE;

  private static final Logger LOG = LoggerFactory.getLogger(Holds.class);
  private static final Duration SILENCE = Duration.ofMinutes(1);

  private final Config config;
  private @Nullable ControlLog log;

  public Holds(Config config) {
    this.config = config;
  }

  /** The epoch millisecond after which a table's replaced snapshots are needed. */
  public synchronized long on(Place place) {
    if (config.kafka() == null || place.isHive()) {
      return NONE;
    }
    ControlLog known = log == null ? new ControlLog(new KafkaClients(config)) : log;
    log = known;
    try {
      known.refresh();
    } catch (LakehopException e) {
      LOG.debug("Kafka is away", e);
    }
    Instant recently = Instant.now().minus(SILENCE);
    return known.derived().stream()
        .filter(state -> known.heardAt(state.table()).filter(recently::isBefore).isPresent())
        .filter(state -> state.sources().contains(place.toString()))
        .mapToLong(DerivedState::needsSince)
        .min()
        .orElse(NONE);
  }

  @Override
  public synchronized void close() {
    IOUtils.closeQuietly(log);
  }
}
