package io.lakehop.kafka.status;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.topic.TopicRange;
import io.lakehop.model.config.Config;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.Heartbeat;
import java.time.Instant;
import java.util.Map;

/** Reads a pipeline's status from Kafka, whether or not its jobs run. It is not thread-safe. */
public final class StatusReader implements AutoCloseable {
  private final Config config;
  private final boolean hasLake;
  private final ControlLog log;
  private final BacklogReader backlog;

  /** Without {@code hasLake}, a table's lag ends at Kafka, unless hop 2 has ever run. */
  public StatusReader(Config config, boolean hasLake) {
    KafkaClients clients = new KafkaClients(config);
    this.config = config;
    this.hasLake = hasLake;
    this.log = ControlLog.read(clients);
    this.backlog = new BacklogReader(clients);
    log.forgetApplied();
  }

  /** A cheaper status, without the streams' offsets and hop 2's lag in seconds. */
  public Status readHopOne() {
    return Status.of(config, log.refresh(), Map.of());
  }

  /** A cheaper status, in which hop 2's lag is given in records only. */
  public Status readBriefly() {
    return Status.of(config, log.refresh(), StreamEnds.of(config, log.streams(config)));
  }

  public Status read() {
    log.refresh();
    Map<TableName, TopicRange> streams = StreamEnds.of(config, log.streams(config));
    if (!hasLake && log.heardAt(Heartbeat.Hop.KAFKA_TO_LAKE).isEmpty()) {
      return Status.of(config, log, streams);
    }
    backlog.begin();
    // The first pass only collects the records that the status needs.
    Status.of(config, log, streams, backlog, Instant.now());
    backlog.fetch();
    return Status.of(config, log, streams, backlog, Instant.now());
  }

  /** The control topic as of the last read. */
  public ControlLog log() {
    return log;
  }

  @Override
  public void close() {
    backlog.close();
    log.close();
  }
}
