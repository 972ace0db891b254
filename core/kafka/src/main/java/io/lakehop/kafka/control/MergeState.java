package io.lakehop.kafka.control;

import static java.util.Objects.requireNonNull;

import io.lakehop.model.config.Config;
import io.lakehop.model.merge.Merge;
import io.lakehop.model.merge.MergeCuts;
import io.lakehop.model.merge.MergeStep;
import io.lakehop.model.merge.ShardSource;
import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.ControlRecord;
import io.lakehop.model.state.Cut;
import io.lakehop.model.state.Heartbeat;
import io.lakehop.model.state.Mark;
import io.lakehop.model.state.MergedTable;
import io.lakehop.model.state.Shard;
import io.lakehop.model.state.SourceSample;
import io.lakehop.model.state.TableState;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** What the control topic says of the merged tables. */
public final class MergeState {
  private final ControlState log;
  private final Map<TableName, MergedTable> heads = new HashMap<>();
  private final Map<String, NavigableMap<Integer, Shard>> shards = new HashMap<>();

  MergeState(ControlState log) {
    this.log = log;
  }

  void accept(ControlRecord record) {
    if (record instanceof MergedTable head) {
      heads.put(head.table(), head);
    } else if (record instanceof Shard shard) {
      shards.computeIfAbsent(shard.mergeId(), none -> new TreeMap<>()).put(shard.slot(), shard);
    }
  }

  /** Empty until hop 2 has taken up a shard of it. */
  public Optional<Merge> of(TableName merged) {
    return Optional.ofNullable(heads.get(merged))
        .map(
            head ->
                new Merge(
                    head,
                    log.schemas(merged).stream()
                        .filter(each -> each.version() >= head.firstVersion())
                        .toList(),
                    List.copyOf(shards.getOrDefault(head.id(), new TreeMap<>()).values())))
        .filter(merge -> !merge.versions().isEmpty() && !merge.shards().isEmpty());
  }

  /** The tables that a config merges, by their merged table. */
  public Map<TableName, List<TableState>> shardsByTable(Config config) {
    Map<TableName, List<TableState>> all = new TreeMap<>();
    for (TableState state : log.tables()) {
      config
          .mergeOf(state.table())
          .ifPresent(merged -> all.computeIfAbsent(merged, none -> new ArrayList<>()).add(state));
    }
    return all;
  }

  /**
   * What hop 2 does next for a merged table whose shards have these states, and that also gets some
   * new ones.
   */
  public MergeStep next(
      Config config, TableName merged, Collection<TableState> states, List<ShardSource> unsent) {
    List<ShardSource> sources = new ArrayList<>(unsent);
    for (TableState state : states) {
      Feed feed = state.feed();
      if (feed != null && !state.isAbandoned()) {
        sources.add(
            new ShardSource(
                state.table(),
                feed,
                log.schemas(state.table()).stream()
                    .filter(each -> each.version() <= feed.schemaVersion())
                    .toList(),
                state.phase() == TableState.Phase.RETIRED));
      }
    }
    int lastVersion = log.schemas(merged).stream().mapToInt(TableSchema::version).max().orElse(0);
    return MergeStep.of(
        merged, config.modeFor(merged), of(merged).orElse(null), lastVersion, sources);
  }

  /**
   * The shards of a merged table that have rows to give, and that hop 2 has not taken up as they
   * are.
   */
  public List<TableState> waiting(Config config, TableName merged) {
    Map<TableName, Shard> inputs = of(merged).map(Merge::byTable).orElse(Map.of());
    return shardsByTable(config).getOrDefault(merged, List.of()).stream()
        .filter(
            shard -> {
              Feed feed = shard.feed();
              Shard input = inputs.get(shard.table());
              return feed != null && !shard.isAbandoned() && (input == null || !input.reads(feed));
            })
        .toList();
  }

  /**
   * A shard that is loading on a server which is down counts as blocked, so that the others are
   * shown.
   */
  public TableState asShard(TableState state) {
    return state.phase() == TableState.Phase.LOADING
            && state.table().server() != null
            && log.serverOf(state.table()).hasFailed(Heartbeat.Hop.CDC_TO_KAFKA)
        ? state.seenAs(TableState.Phase.BLOCKED)
        : state;
  }

  /** A merged table at the latest cut of each server. */
  public Optional<Cut> lastCut(Config config, TableName merged) {
    Map<ServerState, Cut> cuts = new HashMap<>();
    log.allServers().forEach(server -> server.lastCut().ifPresent(cut -> cuts.put(server, cut)));
    return at(config, merged, cuts);
  }

  /** A merged table at one cut of each server. */
  public Optional<Cut> at(Config config, TableName merged, Map<ServerState, Cut> cuts) {
    MergeCuts together = new MergeCuts(any -> false);
    log.allServers().forEach(server -> together.expect(server.name(), log.isActive(server.name())));
    cuts.forEach((server, cut) -> together.add(server.name(), cut));
    cuts.forEach((server, cut) -> together.advance(0));
    Map<TableName, TableState> states =
        together
            .tables()
            .filter(state -> config.mergeOf(state.table()).equals(Optional.of(merged)))
            .collect(Collectors.toMap(TableState::table, state -> state));
    return of(merged)
        .filter(any -> !cuts.isEmpty())
        .map(merge -> together.cut(merge.state(0, states, List.of()), 0));
  }

  /**
   * The present state of a merged table's topics. A server or a shard that is behind holds its time
   * back.
   */
  public Optional<SourceSample> sample(Config config, TableName merged) {
    List<TableState> states = shardsByTable(config).getOrDefault(merged, List.of());
    return of(merged)
        .map(
            merge -> {
              Feed feed =
                  requireNonNull(
                      merge
                          .state(
                              0,
                              states.stream()
                                  .collect(Collectors.toMap(TableState::table, this::asShard)),
                              List.of())
                          .feed());
              Map<TableName, Shard> inputs = merge.byTable();
              long time =
                  log.servers().stream()
                      .mapToLong(server -> server.mark().map(Mark::sourceTime).orElse(0L))
                      .min()
                      .orElse(0);
              boolean isLive = true;
              for (TableState state : states) {
                Feed own = state.feed();
                Shard input = inputs.get(state.table());
                if (state.phase() != TableState.Phase.RETIRED) {
                  isLive &=
                      own != null
                          && input != null
                          && input.reads(own)
                          && log.sample(state).phase() == TableState.Phase.LIVE;
                  time = state.wholeUntil(time);
                }
              }
              return new SourceSample(
                  feed.endOffsets(),
                  System.currentTimeMillis(),
                  time,
                  isLive ? TableState.Phase.LIVE : TableState.Phase.STALE,
                  feed.loaded(),
                  feed.loaded());
            });
  }
}
