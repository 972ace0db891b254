package io.lakehop.kafka.status;

import io.lakehop.kafka.control.ServerState;
import io.lakehop.model.state.Heartbeat;
import io.lakehop.model.state.Mark;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far hop 1 has come on one server. The figures are those of {@link Status}.
 *
 * @param server its key in {@code mysql.servers}
 */
public record ServerStatus(
    @Nullable String server,
    @Nullable String binlogPosition,
    long binlogBytesBehind,
    JobStatus cdcToKafka,
    @Nullable Long sourceLagSeconds,
    @Nullable String sourceNote,
    @Nullable Long binlogHeadroomSeconds) {

  static ServerStatus of(ServerState server, Instant now) {
    Optional<Mark> mark = server.mark();
    return new ServerStatus(
        server.name(),
        mark.map(last -> last.position().toString()).orElse(null),
        mark.map(Mark::bytesBehind).orElse(0L),
        JobStatus.of(server, Heartbeat.Hop.CDC_TO_KAFKA, now),
        mark.filter(Mark::tellsLag)
            .map(last -> Status.secondsBetween(last.sourceTime(), now))
            .orElse(null),
        mark.map(Mark::replica).map(Mark.Replica::note).orElse(null),
        mark.filter(last -> last.retentionSeconds() > 0 && last.serverTime() > 0)
            .map(last -> last.retentionSeconds() - Status.secondsBetween(last.serverTime(), now))
            .orElse(null));
  }

  /** The worst figures of all servers. The lag is unknown if it is for any. */
  static ServerStatus ofAll(List<ServerStatus> servers) {
    return new ServerStatus(
        null,
        joined(servers, ServerStatus::binlogPosition),
        servers.stream().mapToLong(ServerStatus::binlogBytesBehind).sum(),
        JobStatus.ofAll(servers.stream().map(ServerStatus::cdcToKafka).toList()),
        servers.stream().anyMatch(each -> each.sourceLagSeconds == null)
            ? null
            : servers.stream()
                .flatMap(each -> Stream.ofNullable(each.sourceLagSeconds))
                .max(Long::compare)
                .orElse(null),
        joined(servers, ServerStatus::sourceNote),
        servers.stream()
            .flatMap(each -> Stream.ofNullable(each.binlogHeadroomSeconds))
            .min(Long::compare)
            .orElse(null));
  }

  private static @Nullable String joined(
      List<ServerStatus> servers, Function<ServerStatus, @Nullable String> text) {
    return servers.stream()
        .flatMap(
            each ->
                Stream.ofNullable(text.apply(each))
                    .map(own -> each.server == null ? own : each.server + ": " + own))
        .reduce((some, next) -> some + ", " + next)
        .orElse(null);
  }
}
