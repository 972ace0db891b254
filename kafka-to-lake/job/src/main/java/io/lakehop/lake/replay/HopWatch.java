package io.lakehop.lake.replay;

import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.control.HeartbeatSender;
import io.lakehop.kafka.status.JobStatus;
import io.lakehop.kafka.status.Status;
import io.lakehop.model.config.Config;
import io.lakehop.model.state.Heartbeat;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/** Tells a command whether a hop is running, from its heartbeats on the control topic. */
public final class HopWatch {
  private static final Duration PAUSE = Duration.ofMillis(100);

  private final Config config;
  private final ControlLog log;
  private final Heartbeat.Hop hop;
  private Optional<Instant> lastBeat;
  private Instant downAt;
  private boolean hasBeaten;

  public HopWatch(Config config, ControlLog log, Heartbeat.Hop hop) {
    this.config = config;
    this.log = log;
    this.hop = hop;
    this.lastBeat = log.heardAt(hop);
    this.downAt =
        lastBeat
            .filter(any -> !status().finished())
            .map(at -> Collections.min(List.of(at, Instant.now())).plus(HeartbeatSender.SILENCE))
            .orElse(Instant.MIN);
  }

  /** The hop's status, as far as the log has been read. */
  public JobStatus status() {
    Status all = Status.of(config, log, Map.of());
    return hop == Heartbeat.Hop.CDC_TO_KAFKA ? all.cdcToKafka() : all.kafkaToLake();
  }

  /** The last heartbeat may be from a run that has just ended, so this waits for another. */
  public boolean isRunning() {
    while (!isDown()) {
      if (hasBeaten) {
        return true;
      }
      LockSupport.parkNanos(PAUSE.toNanos());
    }
    return false;
  }

  /** Reads the log, and says whether the hop has been silent for too long. */
  public boolean isDown() {
    Optional<Instant> beat = log.refresh().heardAt(hop);
    if (!beat.equals(lastBeat)) {
      lastBeat = beat;
      hasBeaten = true;
      downAt = Instant.now().plus(HeartbeatSender.SILENCE);
    }
    return Instant.now().isAfter(downAt);
  }
}
