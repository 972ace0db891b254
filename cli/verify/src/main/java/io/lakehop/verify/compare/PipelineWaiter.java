package io.lakehop.verify.compare;

import static java.util.Objects.requireNonNull;

import io.lakehop.hive.publish.HiveView;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.table.HiddenColumns;
import io.lakehop.iceberg.table.Restatement;
import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.control.HeartbeatSender;
import io.lakehop.kafka.control.ServerState;
import io.lakehop.kafka.status.Status;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.Target;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.Heartbeat;
import io.lakehop.model.state.LakeState;
import io.lakehop.model.state.Mark;
import io.lakehop.model.state.ResyncRequest;
import io.lakehop.model.state.TableState;
import io.lakehop.model.text.Output;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Waits for a running pipeline to catch up, and notices one that is not running. */
final class PipelineWaiter implements AutoCloseable {
  private static final Duration PAUSE = Duration.ofMillis(200);

  private final @Nullable ControlLog log;
  private final Lake lake;
  private final Duration patience;
  private final Set<Heartbeat.Hop> silent = EnumSet.noneOf(Heartbeat.Hop.class);
  private final Config config;
  private final Map<Map<String, BinlogPosition>, Map<TableName, Feed>> feedsAt = new HashMap<>();
  private @Nullable String stopped;

  /** How a wait ended. */
  enum Outcome {
    CAUGHT_UP,
    STOPPED,
    STILL_BEHIND
  }

  PipelineWaiter(Config config, Lake lake, Duration patience) {
    this.lake = lake;
    this.config = config;
    this.patience = patience;
    ControlLog opened = null;
    try {
      opened = ControlLog.read(new KafkaClients(config));
      opened.servers().stream()
          .flatMap(server -> server.mark().map(Mark::replica).stream())
          .forEach(replica -> System.err.println(Output.printable(replica.note())));
    } catch (LakehopException e) {
      if (!config.readsMySql()) {
        throw e;
      }
      stopped = "Kafka did not answer";
      System.err.println(e.getMessage() + " Comparing without it.");
    }
    this.log = opened;
  }

  /** Why waiting was impossible, if it was: a hop is not running, or Kafka did not answer. */
  Optional<String> stopped() {
    return Optional.ofNullable(stopped);
  }

  /** The control log. Throws a {@link TableProblem} if Kafka did not answer. */
  ControlLog log() {
    if (log == null) {
      throw new TableProblem(
          ProblemCode.NOT_COMPARABLE, "It is compared with its topic, and Kafka did not answer.");
    }
    return log;
  }

  List<TableName> knownTables() {
    return log == null ? List.of() : log.knownTables();
  }

  /** The tables that hop 1 mirrors or should mirror. */
  List<TableName> mirroredTables() {
    return log == null ? List.of() : log.mirroredTables();
  }

  /** Why a table or a stream is blocked in a target, by either hop. */
  Optional<Problem> problem(TableName table, Target target) {
    if (log == null) {
      return Optional.empty();
    }
    TableState state = log.table(table).orElse(null);
    if (state != null && !state.phase().isFlowing()) {
      return log.problem(state);
    }
    return (state == null ? log.lakeStates(table) : log.lakeStates(state))
        .stream()
            .filter(report -> report.target().equals(target) && !report.generation().isEmpty())
            .findFirst()
            .map(LakeState::problem);
  }

  Optional<Problem> problem(VerifiedTable verified) {
    return problem(verified.table(), verified.target());
  }

  /** Waits until the lake tables hold every change up to a position of each server. */
  Outcome await(Map<String, BinlogPosition> positions, List<VerifiedTable> tables) {
    if (log == null || stopped != null) {
      return Outcome.STOPPED;
    }
    Instant deadline = Instant.now().plus(patience);
    Set<TableName> names = tables.stream().map(VerifiedTable::table).collect(Collectors.toSet());
    Predicate<TableName> isAwaited =
        table -> names.contains(table) || config.mergeOf(table).filter(names::contains).isPresent();
    Outcome inKafka =
        awaitKafka(
            positions, isAwaited, names.stream().filter(TableName::isMerged).toList(), deadline);
    if (inKafka != Outcome.CAUGHT_UP) {
      return inKafka;
    }
    // Reuse the end offsets first seen at this position. With later ones, each Hive table would
    // wait for a further commit.
    Map<TableName, Feed> first = feedsAt.computeIfAbsent(positions, none -> new HashMap<>());
    for (TableState state : log.tables()) {
      if (state.feed() != null && hasAll(state, positions)) {
        first.putIfAbsent(state.table(), state.feed());
      }
    }
    Map<VerifiedTable, Feed> feeds = new HashMap<>();
    for (VerifiedTable verified : tables) {
      feedOf(verified.table())
          .filter(any -> verified.table().isMerged())
          .ifPresent(feed -> first.putIfAbsent(verified.table(), feed));
      Feed feed = first.get(verified.table());
      if (feed != null) {
        feeds.put(verified, feed);
      }
    }
    return await(feeds, deadline);
  }

  /** Waits until a merged table has taken up some shards as they were at these positions. */
  void awaitShards(
      Map<String, BinlogPosition> positions, TableName merged, List<TableName> shards) {
    if (log != null && stopped == null && !hasEnded()) {
      awaitKafka(
          positions, Set.copyOf(shards)::contains, List.of(merged), Instant.now().plus(patience));
    }
  }

  /** Whether both hops have caught up and ended, or have long been silent. */
  private boolean hasEnded() {
    Status status = Status.of(config, log().refresh(), Map.of());
    return !status.cdcToKafka().running() && !status.kafkaToLake().running();
  }

  private Outcome awaitKafka(
      Map<String, BinlogPosition> positions,
      Predicate<TableName> isAwaited,
      List<TableName> merged,
      Instant deadline) {
    Supplier<Stream<TableState>> awaited =
        () -> log().tables().stream().filter(state -> isAwaited.test(state.table()));
    Set<String> theirs =
        awaited
            .get()
            .map(state -> MySqlServers.serverOf(state.table()))
            .collect(Collectors.toSet());
    Map<ServerState, BinlogPosition> goals = new HashMap<>();
    positions.forEach(
        (server, position) -> {
          if (theirs.isEmpty() || !merged.isEmpty() || theirs.contains(server)) {
            goals.put(log().server(server.isEmpty() ? null : server), position);
          }
        });
    Outcome inKafka =
        until(
            () -> {
              log().refresh();
              return goals.entrySet().stream()
                      .allMatch(
                          goal ->
                              goal.getKey()
                                  .mark()
                                  .filter(mark -> mark.position().hasReached(goal.getValue()))
                                  .isPresent())
                  && awaited
                      .get()
                      .allMatch(
                          state ->
                              !goals.containsKey(log().serverOf(state.table()))
                                  || !state.owesRowsFrom(
                                      requireNonNull(goals.get(log().serverOf(state.table())))));
            },
            Heartbeat.Hop.CDC_TO_KAFKA,
            deadline);
    return inKafka != Outcome.CAUGHT_UP
        ? inKafka
        : until(
            () ->
                merged.stream()
                    .flatMap(table -> log().refresh().merges().waiting(config, table).stream())
                    .noneMatch(
                        shard -> isAwaited.test(shard.table()) && log().problem(shard).isEmpty()),
            Heartbeat.Hop.KAFKA_TO_LAKE,
            deadline);
  }

  private boolean hasAll(TableState state, Map<String, BinlogPosition> positions) {
    BinlogPosition position = positions.get(MySqlServers.serverOf(state.table()));
    return position != null
        && !state.owesRowsFrom(position)
        && log()
            .serverOf(state.table())
            .mark()
            .filter(mark -> mark.position().hasReached(position))
            .isPresent();
  }

  private Optional<Feed> feedOf(TableName table) {
    return (table.isMerged()
            ? log().merges().lastCut(config, table).map(cut -> cut.tables().get(table))
            : log().table(table))
        .map(TableState::feed);
  }

  /** Waits until hop 1 has accepted the resync requests of these tables. */
  Outcome awaitRequests(List<TableName> tables) {
    return until(
        () ->
            log().refresh().openRequests().stream()
                .map(ResyncRequest::table)
                .noneMatch(tables::contains),
        Heartbeat.Hop.CDC_TO_KAFKA,
        Instant.now().plus(patience));
  }

  /** Waits until a lake table has reached the end of a feed. */
  Outcome await(VerifiedTable table, Feed feed) {
    return await(new HashMap<>(Map.of(table, feed)), Instant.now().plus(patience));
  }

  private Outcome await(Map<VerifiedTable, Feed> feeds, Instant deadline) {
    Set<VerifiedTable> told = new HashSet<>();
    return until(() -> removeCaughtUp(feeds, told), Heartbeat.Hop.KAFKA_TO_LAKE, deadline);
  }

  /** Removes the tables that have caught up or are blocked, and says whether none is left. */
  private boolean removeCaughtUp(Map<VerifiedTable, Feed> feeds, Set<VerifiedTable> told) {
    log().refresh();
    // Hop 2 skips a generation once a newer one exists, so wait for the newer one.
    feeds.replaceAll(
        (verified, feed) ->
            feedOf(verified.table())
                .filter(now -> !now.generation().equals(feed.generation()))
                .orElse(feed));
    feeds
        .entrySet()
        .removeIf(
            each -> problem(each.getKey()).isPresent() || holds(each.getKey(), each.getValue()));
    for (VerifiedTable verified : feeds.keySet()) {
      if (verified.isPublishedHive() && silent.isEmpty() && told.add(verified)) {
        System.err.printf(
            "Waiting for the next Hive commit of %s, if the pipeline is running.%n",
            Output.printable(verified.table().toString()));
      }
    }
    return feeds.isEmpty();
  }

  /** The offsets stored with a table's rows. Empty unless the rows are of this feed. */
  Optional<List<Long>> offsets(VerifiedTable verified, Feed feed) {
    try {
      return verified.isPublishedHive()
          ? HiveView.shownOffsets(lake, verified.place(), feed)
          : lake.find(verified.place())
              .filter(
                  found ->
                      StoredOffsets.schemaVersion(found) >= feed.schemaVersion()
                          && !HiddenColumns.exist(found)
                          && Restatement.dueIn(found).isEmpty())
              .flatMap(found -> StoredOffsets.read(found, feed));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private boolean holds(VerifiedTable verified, Feed feed) {
    return offsets(verified, feed).filter(offsets -> feed.remainingAfter(offsets) == 0).isPresent();
  }

  private Outcome until(BooleanSupplier done, Heartbeat.Hop hop, Instant deadline) {
    Outcome outcome;
    if (silent.contains(hop)) {
      outcome = done.getAsBoolean() ? Outcome.CAUGHT_UP : Outcome.STOPPED;
    } else {
      outcome = poll(done, () -> log().heardAt(hop), deadline, InstantSource.system(), PAUSE);
    }
    if (outcome == Outcome.STOPPED) {
      silent.add(hop);
      stopped = hop.command() + " is not running";
    }
    return outcome;
  }

  /** A hop is down once its heartbeat stays the same for too long, by this machine's clock. */
  static Outcome poll(
      BooleanSupplier done,
      Supplier<Optional<Instant>> heartbeat,
      Instant deadline,
      InstantSource clock,
      Duration pause) {
    Optional<Instant> lastBeat = heartbeat.get();
    Instant heard = clock.instant();
    while (!done.getAsBoolean()) {
      Instant now = clock.instant();
      Optional<Instant> beat = heartbeat.get();
      if (!beat.equals(lastBeat)) {
        lastBeat = beat;
        heard = now;
      }
      if (now.isAfter(heard.plus(HeartbeatSender.SILENCE))) {
        return Outcome.STOPPED;
      }
      if (now.isAfter(deadline)) {
        return Outcome.STILL_BEHIND;
      }
      LockSupport.parkNanos(pause.toNanos());
    }
    return Outcome.CAUGHT_UP;
  }

  @Override
  public void close() {
    if (log != null) {
      log.close();
    }
  }
}
