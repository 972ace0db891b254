package io.lakehop.kafka.status;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.topic.TopicRange;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.DerivedConfig;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.DerivedState;
import io.lakehop.model.state.Heartbeat;
import io.lakehop.model.state.Mark;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a pipeline stands, from Kafka alone.
 *
 * @param cdcToKafka whether hop 1 is up; likewise {@code kafkaToLake}
 * @param sourceLagSeconds how far Kafka is behind MySQL's clock; null while that is unknown
 * @param sourceNote why it is unknown or grows, where MySQL is a replica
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

  /**
   * One whose lags in seconds leave hop 2's out. {@code streams} is what {@link StreamEnds} gives.
   */
  public static Status of(Config config, ControlLog log, Map<TableName, TopicRange> streams) {
    return of(config, log, streams, Backlog.UNASKED);
  }

  static Status of(
      Config config, ControlLog log, Map<TableName, TopicRange> streams, Backlog backlog) {
    Optional<Mark> mark = log.mark();
    Optional<Long> sourceLag =
        mark.filter(Mark::tellsLag).map(last -> secondsSince(last.sourceTime()));
    JobStatus capture = JobStatus.of(log, Heartbeat.Hop.CDC_TO_KAFKA);
    JobStatus apply = JobStatus.of(log, Heartbeat.Hop.KAFKA_TO_LAKE);
    TableStatuses of =
        new TableStatuses(log, backlog, capture.problem() != null, apply.problem() != null);
    List<TableStatus> tables = new ArrayList<>();
    log.tables().forEach(state -> tables.add(of.table(state)));
    config.streams().forEach(stream -> tables.add(of.stream(stream, streams.get(stream.table()))));
    Stream.concat(
            config.derived().stream().map(DerivedConfig::table),
            log.derived().stream().map(DerivedState::table))
        .distinct()
        .forEach(table -> tables.add(of.derived(table)));
    return new Status(
        config.name(),
        mark.map(last -> last.position().toString()).orElse(null),
        mark.map(Mark::bytesBehind).orElse(0L),
        capture,
        apply,
        sourceLag.orElse(null),
        mark.map(Mark::replica).map(Mark.Replica::note).orElse(null),
        mark.filter(last -> last.retentionSeconds() > 0 && last.serverTime() > 0)
            .map(last -> last.retentionSeconds() - secondsSince(last.serverTime()))
            .orElse(null),
        List.copyOf(tables));
  }

  /** Whether hop 1 has run, and can't tell how far behind MySQL it is. */
  @JsonIgnore
  public boolean isLagUnknown() {
    return binlogPosition != null && sourceLagSeconds == null;
  }

  static long secondsSince(long epochMillis) {
    return Math.max(0, System.currentTimeMillis() - epochMillis) / 1000;
  }
}
