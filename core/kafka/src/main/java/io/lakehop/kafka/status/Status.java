package io.lakehop.kafka.status;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.lakehop.kafka.control.ControlState;
import io.lakehop.kafka.topic.TopicRange;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.DerivedConfig;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.DerivedState;
import io.lakehop.model.state.Heartbeat;
import io.lakehop.model.state.Mark;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline's status, computed from Kafka alone.
 *
 * @param cdcToKafka hop 1's job; {@code kafkaToLake} is hop 2's
 * @param sourceLagSeconds how far Kafka is behind MySQL's clock; null while that is unknown
 * @param sourceNote why that lag is unknown or growing, if MySQL is a replica
 * @param binlogHeadroomSeconds how long until MySQL may purge what hop 1 has yet to read; null if
 *     it states no limit
 */
public record Status(
    String pipeline,
    @Nullable String binlogPosition,
    long binlogBytesBehind,
    JobStatus cdcToKafka,
    JobStatus kafkaToLake,
    @Nullable Long sourceLagSeconds,
    @Nullable String sourceNote,
    @Nullable Long binlogHeadroomSeconds,
    List<TableStatus> tables) {
  /** The status now, without hop 2's lag in seconds. {@link StreamEnds} gives the streams. */
  public static Status of(Config config, ControlState log, Map<TableName, TopicRange> streams) {
    return of(config, log, streams, Backlog.IGNORED, Instant.now());
  }

  static Status of(
      Config config,
      ControlState log,
      Map<TableName, TopicRange> streams,
      Backlog backlog,
      Instant now) {
    Optional<Mark> mark = log.mark();
    Optional<Long> sourceLag =
        mark.filter(Mark::tellsLag).map(last -> secondsBetween(last.sourceTime(), now));
    JobStatus hopOne = JobStatus.of(log, Heartbeat.Hop.CDC_TO_KAFKA, now);
    JobStatus hopTwo = JobStatus.of(log, Heartbeat.Hop.KAFKA_TO_LAKE, now);
    TableStatuses statuses =
        new TableStatuses(log, backlog, now, hopOne.problem() != null, hopTwo.problem() != null);
    List<TableStatus> tables = new ArrayList<>();
    log.tables().forEach(state -> tables.add(statuses.table(state)));
    log.streams(config)
        .forEach(stream -> tables.add(statuses.stream(stream, streams.get(stream.table()))));
    Stream.concat(
            config.derived().stream().map(DerivedConfig::table),
            log.derived().stream().map(DerivedState::table))
        .distinct()
        .forEach(table -> tables.add(statuses.derived(table)));
    return new Status(
        config.name(),
        mark.map(last -> last.position().toString()).orElse(null),
        mark.map(Mark::bytesBehind).orElse(0L),
        hopOne,
        hopTwo,
        sourceLag.orElse(null),
        mark.map(Mark::replica).map(Mark.Replica::note).orElse(null),
        mark.filter(last -> last.retentionSeconds() > 0 && last.serverTime() > 0)
            .map(last -> last.retentionSeconds() - secondsBetween(last.serverTime(), now))
            .orElse(null),
        List.copyOf(tables));
  }

  /** Whether hop 1 has run, and can't tell how far behind MySQL it is. */
  @JsonIgnore
  public boolean isLagUnknown() {
    return binlogPosition != null && sourceLagSeconds == null;
  }

  static long secondsBetween(long epochMillis, Instant now) {
    return Math.max(0, now.toEpochMilli() - epochMillis) / 1000;
  }
}
