package io.lakehop.lake.commit;

import io.lakehop.iceberg.maintenance.SnapshotsInUse;
import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.process.Quietly;
import io.lakehop.model.state.DerivedState;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells snapshot expiry which snapshots the running derived tables have yet to read. Otherwise a
 * table whose first computation outlasts its source's history would start over for ever.
 */
final class DerivedTableSnapshots implements SnapshotsInUse {

  private static final Logger LOG = LoggerFactory.getLogger(DerivedTableSnapshots.class);
  private static final Duration SILENCE = Duration.ofMinutes(1);

  private final Config config;
  private @Nullable ControlLog log;

  DerivedTableSnapshots(Config config) {
    this.config = config;
  }

  @Override
  public synchronized long since(LakeTableId place) {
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
    Quietly.close(log);
  }
}
