package io.lakehop.lake.consume;

import static java.util.Objects.requireNonNull;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.control.KeptCuts;
import io.lakehop.kafka.control.ServerState;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.TagSchedule;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.merge.Merge;
import io.lakehop.model.merge.MergeCuts;
import io.lakehop.model.merge.MergeStep;
import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.Comments;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.ControlRecord;
import io.lakehop.model.state.Cut;
import io.lakehop.model.state.LakeState;
import io.lakehop.model.state.Shard;
import io.lakehop.model.state.TableState;
import io.lakehop.model.state.TableTraits;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Follows one merged table from cut to cut, and takes up its shards as they come or change. Each
 * change is a revision, which has {@link Routes} of its own and takes a new attempt. So there is at
 * most one to a commit interval, and until then the shards that have changed wait. Not thread-safe.
 */
final class MergedRoute {
  private final Context context;
  private final TableName name;
  private final MergeCuts cuts;
  private final Map<TableName, Boolean> isShard = new HashMap<>();
  private final Map<ServerState, Cut> firstCuts = new HashMap<>();
  private @Nullable Latest latest;
  private Map<TableName, TableState> shards = Map.of();
  private List<Object> stepped = List.of();
  private Set<String> lostTopics = Set.of();
  private List<Object> revised = List.of();
  private long revision;
  private long revisedAt;
  private boolean mustRestart;

  /** What all merged tables share. {@code flush} returns once the log has all that was reported. */
  record Context(
      Config config,
      KafkaClients clients,
      ControlLog log,
      Consumer<ControlRecord> reporter,
      Runnable flush) {}

  /** The table at its latest cut. */
  record Latest(Merge merge, Cut cut, Feed feed, Routes routes, Comments comments) {}

  MergedRoute(Context context, TableName name) {
    this.context = context;
    this.name = name;
    this.cuts = new MergeCuts(this::isScheduled);
  }

  private boolean isScheduled(Cut cut) {
    TagSchedule schedule = context.config.requireLake().tags();
    return schedule != null
        && !schedule
            .between(cut.previousTime(), cut.mark().time(), System.currentTimeMillis())
            .isEmpty();
  }

  void add(ServerState server, Cut cut) {
    firstCuts.putIfAbsent(server, cut);
    cuts.add(server.name(), cut);
  }

  /** The ids of its shards' topics. */
  Stream<String> topicIds() {
    return shards.values().stream()
        .flatMap(state -> Stream.ofNullable(state.feed()))
        .map(Feed::topicId);
  }

  /** Whether the attempts under way can't come to an end by themselves. Asking clears it. */
  boolean takeRestart() {
    boolean was = mustRestart;
    mustRestart = false;
    return was;
  }

  /** Goes on through the cuts that have come. {@code lost} are the ids of deleted topics. */
  Optional<Latest> advance(Set<String> lost) {
    mustRestart |= !lostTopics.containsAll(lost);
    lostTopics = lost;
    context
        .log
        .allServers()
        .forEach(server -> cuts.expect(server.name(), context.log.isActive(server.name())));
    while (cuts.advance(System.currentTimeMillis())) {
      if (latest != null && cuts.mayBeTagged()) {
        follow(true);
      }
    }
    if (!firstCuts.isEmpty()) {
      follow(false);
    }
    return Optional.ofNullable(latest);
  }

  private Map<TableName, TableState> shardsAt(MergeCuts at) {
    Map<TableName, TableState> states = new TreeMap<>();
    at.tables()
        .filter(
            state ->
                isShard.computeIfAbsent(
                    state.table(),
                    table -> context.config.mergeOf(table).equals(Optional.of(name))))
        .forEach(state -> states.put(state.table(), state));
    return states;
  }

  private boolean isLost(TableState state) {
    return state.feed() != null && lostTopics.contains(state.feed().topicId());
  }

  private void follow(boolean isUrgent) {
    shards = shardsAt(cuts);
    shards.keySet().removeIf(table -> context.log.table(table).isEmpty());
    Map<TableName, TableState> readable = new TreeMap<>(shards);
    readable.replaceAll(
        (table, state) ->
            isLost(state) ? state.withoutFeed() : context.log.merges().asShard(state));
    long now = System.currentTimeMillis();
    if (isUrgent
        || mustRestart
        || latest == null
        || now - revisedAt > context.config.requireLake().pace().toMillis()) {
      step(readable.values());
    }
    Merge merge = context.log.merges().of(name).orElse(null);
    if (merge == null) {
      return;
    }
    List<Object> inputs =
        List.of(
            merge,
            lostTopics,
            merge.shards().stream().filter(shard -> !shards.containsKey(shard.table())).toList());
    Latest last = latest;
    boolean goesOn = last != null && inputs.equals(revised);
    revision += goesOn ? 0 : 1;
    TableState state =
        merge.state(
            revision, readable, last != null && goesOn ? last.feed.endOffsets() : List.of());
    Cut cut = cuts.cut(state, last == null ? 0 : last.cut.number());
    if (last != null && cut.number() > last.cut.number()) {
      last.routes.follow(cut);
    } else if (goesOn) {
      return;
    } else {
      mustRestart = true;
    }
    Feed feed = requireNonNull(state.feed());
    Routes routes =
        last != null && goesOn ? last.routes : routesFrom(cut, merge, feed, last == null);
    revisedAt = goesOn ? revisedAt : now;
    revised = inputs;
    latest = new Latest(merge, cut, feed, routes, comments());
  }

  private Comments comments() {
    return shards.values().stream()
        .filter(state -> state.phase() != TableState.Phase.RETIRED)
        .flatMap(state -> context.log.traits(state.table()).stream())
        .map(TableTraits::comments)
        .reduce(Comments.NONE, (some, more) -> more.or(some));
  }

  /** Writes the next step to the control topic, if a shard has changed since the last. */
  private void step(Collection<TableState> states) {
    List<Object> phases =
        states.stream()
            .<Object>map(
                state ->
                    List.of(
                        state.table(),
                        state.phase(),
                        Optional.ofNullable(state.feed())
                            .map(
                                feed ->
                                    List.of(
                                        feed.generation(),
                                        feed.schemaVersion(),
                                        feed.draft(),
                                        feed.loaded(),
                                        feed.isBackfilling()))))
            .toList();
    List<Object> now =
        List.of(
            phases,
            context.log.merges().of(name).stream()
                .flatMap(merge -> merge.shards().stream())
                .filter(Shard::isErased)
                .count());
    if (now.equals(stepped)) {
      return;
    }
    stepped = now;
    MergeStep step = context.log.merges().next(context.config, name, states, List.of());
    step.records().forEach(context.reporter);
    shards
        .values()
        .forEach(
            shard ->
                report(
                    shard,
                    isLost(shard) && shard.phase().isFlowing()
                        ? new Problem(
                            ProblemCode.LOST_TOPIC,
                            "Its topic was deleted or created again. Restart cdc-to-kafka, and follow what `lakehop status` then says.")
                        : step.refused().get(shard.table())));
    context.flush.run();
  }

  /** A shard has no lake table of its own, so its only report is why it is left out. */
  private void report(TableState shard, @Nullable Problem problem) {
    Feed feed = shard.feed();
    List<LakeState> wanted =
        feed == null || problem == null
            ? List.of()
            : context.config.storesFor(context.config.optionsFor(name)).stream()
                .map(
                    store ->
                        LakeState.blocked(
                            shard.table(), store, feed.generation(), feed.firstOffsets(), problem))
                .toList();
    List<LakeState> reported = context.log.lakeStates(shard.table());
    reported.stream()
        .filter(old -> wanted.stream().noneMatch(report -> report.target().equals(old.target())))
        .forEach(old -> context.reporter.accept(LakeState.withdrawn(shard.table(), old.target())));
    wanted.stream().filter(report -> !reported.contains(report)).forEach(context.reporter);
  }

  /** Only the first revision has a past. The attempts of later ones begin where it has ended. */
  private Routes routesFrom(Cut cut, Merge merge, Feed feed, boolean hasPast) {
    Map<ServerState, Cut> before = hasPast ? Map.copyOf(firstCuts) : Map.of();
    Set<TableName> read =
        merge.shards().stream()
            .filter(shard -> feed.endOffsets().get(shard.slot()) > 0)
            .map(Shard::table)
            .collect(Collectors.toSet());
    Set<TableName> all = Set.copyOf(shards.keySet());
    Map<String, Boolean> isActive = new HashMap<>();
    context
        .log
        .allServers()
        .forEach(
            server ->
                isActive.put(
                    Objects.toString(server.name(), ""), context.log.isActive(server.name())));
    long own = revision;
    Routes routes =
        new Routes(
            context.config.requireLake().tags(),
            (since, first, each) -> {
              MergeCuts past = new MergeCuts(this::isScheduled);
              isActive.forEach(past::expect);
              before.forEach(
                  (server, end) ->
                      keptCuts(server, since, end).forEach(kept -> past.add(server.name(), kept)));
              for (long now = 0;
                  past.advance(now) || past.advance(now += Duration.ofDays(1).toMillis()); ) {
                Map<TableName, TableState> states =
                    past.tables()
                        .filter(state -> all.contains(state.table()))
                        .collect(
                            Collectors.toMap(
                                TableState::table,
                                state ->
                                    read.contains(state.table()) ? state : state.withoutFeed()));
                Cut then = past.cut(merge.state(own, states, List.of()), 0);
                if (then.number() < first.number()) {
                  each.accept(then);
                }
              }
            },
            InstantSource.system());
    routes.beginAt(cut);
    return routes;
  }

  /**
   * A server's cuts that are to be tagged or that show progress. All of them would not fit the
   * heap.
   */
  private List<Cut> keptCuts(ServerState server, long since, Cut before) {
    List<Cut> kept = new ArrayList<>();
    AtomicLong recordsAtLast = new AtomicLong();
    KeptCuts.read(
        context.clients,
        server.name(),
        since,
        before,
        cut -> {
          long records =
              cut.tables().values().stream()
                  .mapToLong(state -> state.counts().read() + state.counts().changed())
                  .sum();
          if (isScheduled(cut)
              || cut.request().isPresent()
              || records - recordsAtLast.get() >= Route.STRIDE / 2) {
            kept.add(cut);
            recordsAtLast.set(records);
          }
        });
    kept.add(before);
    return kept;
  }
}
