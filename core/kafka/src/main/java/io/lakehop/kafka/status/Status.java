package io.lakehop.kafka.status;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import io.lakehop.kafka.control.ControlState;
import io.lakehop.kafka.topic.TopicRange;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.DerivedConfig;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.DerivedState;
import io.lakehop.model.state.Heartbeat;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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
 * @param servers those of {@code mysql.servers}, of which the figures above are the worst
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
    List<TableStatus> tables,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<ServerStatus> servers) {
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
    List<ServerStatus> servers =
        log.servers().stream().map(server -> ServerStatus.of(server, now)).toList();
    ServerStatus all = ServerStatus.ofAll(servers);
    JobStatus hopTwo = JobStatus.of(log.own(), Heartbeat.Hop.KAFKA_TO_LAKE, now);
    List<String> stuck =
        servers.stream()
            .filter(each -> each.cdcToKafka().problem() != null)
            .map(each -> Objects.toString(each.server(), ""))
            .toList();
    TableStatuses statuses =
        new TableStatuses(
            log,
            backlog,
            now,
            table -> stuck.contains(Objects.toString(table.server(), "")),
            hopTwo.problem() != null);
    List<TableStatus> tables = new ArrayList<>();
    log.tables().stream()
        .filter(state -> config.mergeOf(state.table()).isEmpty())
        .forEach(state -> tables.add(statuses.table(state)));
    log.merges()
        .shardsByTable(config)
        .forEach(
            (merged, shards) -> tables.add(new MergedStatus(statuses, merged, shards).status()));
    log.streams(config)
        .forEach(stream -> tables.add(statuses.stream(stream, streams.get(stream.table()))));
    Stream.concat(
            config.derived().stream().map(DerivedConfig::table),
            log.derived().stream().map(DerivedState::table))
        .distinct()
        .forEach(table -> tables.add(statuses.derived(table)));
    return new Status(
        config.name(),
        all.binlogPosition(),
        all.binlogBytesBehind(),
        all.cdcToKafka(),
        hopTwo,
        all.sourceLagSeconds(),
        all.sourceNote(),
        all.binlogHeadroomSeconds(),
        List.copyOf(tables),
        servers.stream().filter(each -> each.server() != null).toList());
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
