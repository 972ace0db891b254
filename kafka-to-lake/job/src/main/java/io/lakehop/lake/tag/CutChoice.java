package io.lakehop.lake.tag;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.control.ControlWriter;
import io.lakehop.kafka.control.HeartbeatSender;
import io.lakehop.kafka.control.KeptCuts;
import io.lakehop.kafka.control.ServerState;
import io.lakehop.lake.replay.HopWatch;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.Problem;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.Cut;
import io.lakehop.model.state.CutRequest;
import io.lakehop.model.state.Heartbeat;
import io.lakehop.model.state.TableCut;
import io.lakehop.model.state.TableState;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;

/**
 * The cut of each server at which a tag goes.
 *
 * @param isAsked whether the cuts answer a request, so that hop 2 commits every live table at them.
 *     Otherwise they are the last cuts of a hop 1 that is not running
 */
record CutChoice(Map<ServerState, Cut> cuts, Map<TableName, Cut> merged, boolean isAsked) {
  private static final Duration PAUSE = Duration.ofMillis(50);
  private static final Duration CLOCK_SLACK = Duration.ofHours(1);

  private static CutChoice of(
      Config config, ControlLog log, Map<ServerState, Cut> cuts, boolean isAsked) {
    Map<ServerState, Cut> all = new HashMap<>(cuts);
    log.allServers().stream()
        .filter(server -> !log.isActive(server.name()))
        .forEach(server -> server.lastCut().ifPresent(cut -> all.put(server, cut)));
    Map<TableName, Cut> merged = new HashMap<>();
    if (cuts.keySet().containsAll(log.servers())) {
      config
          .mergedTables()
          .forEach(
              table ->
                  log.merges().at(config, table, all).ifPresent(cut -> merged.put(table, cut)));
    }
    return new CutChoice(cuts, merged, isAsked);
  }

  static CutChoice last(Config config, ControlLog log) {
    Map<ServerState, Cut> cuts = new HashMap<>();
    log.servers().forEach(server -> server.lastCut().ifPresent(cut -> cuts.put(server, cut)));
    return of(config, log, cuts, false);
  }

  /** Cuts after all that MySQL has committed, or else the last ones if hop 1 is not running. */
  static CutChoice now(Config config, ControlLog log, HopWatch hopOne, Instant deadline) {
    Map<ServerState, Cut> answers =
        hopOne.isRunning() ? ask(new KafkaClients(config), log, hopOne, deadline) : Map.of();
    return answers.isEmpty() ? last(config, log) : of(config, log, answers, true);
  }

  /**
   * Hop 1 sees only the latest request. It has taken up any that is not in the log yet after this
   * call began, so the answer to any such request will do. One of several servers that fails is
   * left out.
   */
  private static Map<ServerState, Cut> ask(
      KafkaClients clients, ControlLog log, HopWatch hopOne, Instant deadline) {
    CutRequest own = new CutRequest(UUID.randomUUID().toString());
    Map<ServerState, Cut> answers = new HashMap<>();
    List<ServerState> servers = log.refresh().servers();
    try (ControlWriter writer = new ControlWriter(clients)) {
      for (ServerState server : servers) {
        Optional<CutRequest> earlier = server.cutRequest();
        Set<String> fresh = new HashSet<>(Set.of(own.id()));
        server.onCut(
            cut -> {
              if (!server.cutRequest().equals(earlier)) {
                fresh.add(server.cutRequest().orElseThrow().id());
              }
              if (cut.request().filter(fresh::contains).isPresent()) {
                answers.putIfAbsent(server, cut);
              }
            });
        writer.tell(server.name(), own);
      }
      writer.flush();
    }
    while (!hopOne.isDown()
        && servers.stream()
            .anyMatch(
                server -> !answers.containsKey(server) && (answers.isEmpty() || isUp(server)))) {
      if (Instant.now().isAfter(deadline)) {
        Problem problem = hopOne.status().problem();
        throw LakehopException.setup(
            "No table was tagged: cdc-to-kafka has not caught up with MySQL within --timeout. "
                + (problem == null ? "Give it longer." : problem.message()));
      }
      LockSupport.parkNanos(PAUSE.toNanos());
    }
    return Map.copyOf(answers);
  }

  private static boolean isUp(ServerState server) {
    return server
        .heardAt(Heartbeat.Hop.CDC_TO_KAFKA)
        .filter(Instant.now().minus(HeartbeatSender.SILENCE)::isBefore)
        .isPresent();
  }

  /**
   * A lone server's cut of this number, if it was asked for and is still kept. MySQL's clock showed
   * {@code time}.
   */
  static Optional<CutChoice> askedEarlier(Config config, ControlLog log, long number, long time) {
    Cut latest = log.own().lastCut().filter(any -> log.isActive(null)).orElse(null);
    List<Cut> found = new ArrayList<>();
    if (latest != null) {
      found.add(latest);
      if (latest.number() != number) {
        KeptCuts.read(
            new KafkaClients(config),
            null,
            Math.max(0, time - CLOCK_SLACK.toMillis()),
            latest,
            cut -> {
              if (cut.number() == number) {
                found.add(cut);
              }
            });
      }
    }
    return found.stream()
        .filter(cut -> cut.number() == number && cut.request().isPresent())
        .findFirst()
        .map(cut -> of(config, log, Map.of(log.own(), cut), true));
  }

  /** The state of each MySQL table of the servers that have a cut. */
  SortedMap<TableName, TableState> tables() {
    SortedMap<TableName, TableState> all = new TreeMap<>();
    cuts.values().forEach(cut -> all.putAll(cut.tables()));
    return all;
  }

  Optional<TableCut> of(TableName table) {
    return Stream.concat(cuts.values().stream(), merged.values().stream())
        .flatMap(cut -> cut.of(table).stream())
        .findFirst();
  }

  /** The snapshot that equals the MySQL table at the cut, if the table has one. */
  Optional<Snapshot> snapshotIn(Table table, TableCut own) {
    return isAsked
        ? TaggedTable.committedAt(table, own.number())
        : TaggedTable.unchangedUntil(table, own);
  }

  /** MySQL's clock at the earliest cut, or hop 1's while that is unknown. */
  long time() {
    return cuts.values().stream()
        .mapToLong(cut -> cut.mark().time() > 0 ? cut.mark().time() : cut.writtenAt())
        .min()
        .orElseThrow();
  }

  String position() {
    return cuts.entrySet().stream()
        .map(
            each ->
                (each.getKey().name() == null ? "" : each.getKey().name() + ":")
                    + each.getValue().mark().position())
        .sorted()
        .collect(Collectors.joining(","));
  }
}
