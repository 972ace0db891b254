package io.lakehop.verify.compare;

import io.lakehop.hive.publish.HiveView;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.table.HiddenColumns;
import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.control.HeartbeatSender;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.Store;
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
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Waits for a running pipeline to catch up, and notices one that is not running. */
final class PipelineWatch implements AutoCloseable {
  private final @Nullable ControlLog log;
  private final Lake lake;
  private final Duration patience;
  private final Set<Heartbeat.Hop> silent = EnumSet.noneOf(Heartbeat.Hop.class);
  private final Map<BinlogPosition, Map<TableName, Feed>> feedsAt = new HashMap<>();
  private @Nullable String stopped;

  /** How a wait ended. */
  enum Outcome {
    CAUGHT_UP,
    STOPPED,
    STILL_BEHIND
  }

  PipelineWatch(Config config, Lake lake, Duration patience) {
    this.lake = lake;
    this.patience = patience;
    ControlLog opened = null;
    try {
      opened = ControlLog.read(new KafkaClients(config));
      opened
          .mark()
          .map(Mark::replica)
          .ifPresent(replica -> System.err.println(Output.printable(replica.note())));
    } catch (LakehopException e) {
      if (config.mysql() == null) {
        throw e;
      }
      stopped = "Kafka did not answer";
      System.err.println(e.getMessage() + " Comparing without it.");
    }
    this.log = opened;
  }

  /** Why differences were not waited out, if they were not. */
  Optional<String> stopped() {
    return Optional.ofNullable(stopped);
  }

  /** For what can only be compared with Kafka. */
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

  /** The tables that hop 1 has, or should have. */
  List<TableName> mirroredTables() {
    return log == null ? List.of() : log.mirroredTables();
  }

  /** Why a table or a stream is blocked in a store, by either hop. */
  Optional<Problem> problem(TableName table, Store store) {
    if (log == null) {
      return Optional.empty();
    }
    TableState state = log.table(table).orElse(null);
    if (state != null && !state.phase().isFlowing()) {
      return log.problem(state);
    }
    return (state == null ? log.lakeStates(table) : log.lakeStates(state))
        .stream()
            .filter(report -> report.store() == store && !report.generation().isEmpty())
            .findFirst()
            .map(LakeState::problem);
  }

  Optional<Problem> problem(Watched watched) {
    return problem(watched.table(), watched.place().store());
  }

  /** Waits until the lake tables hold every change up to a position. */
  Outcome await(BinlogPosition position, List<Watched> tables) {
    if (log == null || stopped != null) {
      return Outcome.STOPPED;
    }
    ControlLog control = log;
    Instant deadline = Instant.now().plus(patience);
    Outcome inKafka =
        until(
            () ->
                control
                        .refresh()
                        .mark()
                        .filter(mark -> mark.position().hasReached(position))
                        .isPresent()
                    && tables.stream()
                        .flatMap(watched -> control.table(watched.table()).stream())
                        .noneMatch(state -> state.owesRowsFrom(position)),
            Heartbeat.Hop.CDC_TO_KAFKA,
            deadline);
    if (inKafka != Outcome.CAUGHT_UP) {
      return inKafka;
    }
    // With the ends of a later look, each Hive table would wait for a commit of its own.
    Map<TableName, Feed> first = feedsAt.computeIfAbsent(position, none -> new HashMap<>());
    for (TableState state : control.tables()) {
      if (state.feed() != null && !state.owesRowsFrom(position)) {
        first.putIfAbsent(state.table(), state.feed());
      }
    }
    Map<Watched, Feed> feeds = new HashMap<>();
    tables.forEach(
        watched ->
            Optional.ofNullable(first.get(watched.table()))
                .ifPresent(feed -> feeds.put(watched, feed)));
    return await(feeds, deadline);
  }

  /** Waits until hop 1 has taken up the requests for these tables. */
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
  Outcome await(Watched table, Feed feed) {
    return await(new HashMap<>(Map.of(table, feed)), Instant.now().plus(patience));
  }

  private Outcome await(Map<Watched, Feed> feeds, Instant deadline) {
    Set<Watched> told = new HashSet<>();
    return until(
        () -> {
          log().refresh();
          // A lake table skips a generation that another has followed.
          feeds.replaceAll(
              (watched, feed) ->
                  log()
                      .table(watched.table())
                      .map(TableState::feed)
                      .filter(now -> !now.generation().equals(feed.generation()))
                      .orElse(feed));
          feeds
              .entrySet()
              .removeIf(
                  entry ->
                      problem(entry.getKey()).isPresent()
                          || holds(entry.getKey(), entry.getValue()));
          for (Watched watched : feeds.keySet()) {
            if (watched.asShown()
                && watched.place().isHive()
                && silent.isEmpty()
                && told.add(watched)) {
              System.err.println(
                  Output.printable(
                      "Waiting for the next Hive commit of "
                          + watched.table()
                          + ", if the pipeline is running."));
            }
          }
          return feeds.isEmpty();
        },
        Heartbeat.Hop.KAFKA_TO_LAKE,
        deadline);
  }

  /** The offsets that a table's rows reflect, if they are of this feed. */
  Optional<List<Long>> offsets(Watched watched, Feed feed) {
    try {
      return watched.asShown() && watched.place().isHive()
          ? HiveView.shownOffsets(lake, watched.place(), feed)
          : lake.find(watched.place())
              .filter(
                  found ->
                      StoredOffsets.schemaVersion(found) >= feed.schemaVersion()
                          && !HiddenColumns.exist(found))
              .flatMap(found -> StoredOffsets.read(found, feed));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private boolean holds(Watched watched, Feed feed) {
    return offsets(watched, feed).filter(offsets -> feed.remainingAfter(offsets) == 0).isPresent();
  }

  private Outcome until(BooleanSupplier done, Heartbeat.Hop hop, Instant deadline) {
    Optional<Instant> lastSign = log().heardAt(hop);
    Instant heard = Instant.now();
    while (!done.getAsBoolean()) {
      Instant now = Instant.now();
      Optional<Instant> sign = log().heardAt(hop);
      if (!sign.equals(lastSign)) {
        lastSign = sign;
        heard = now;
      }
      if (silent.contains(hop) || now.isAfter(heard.plus(HeartbeatSender.SILENCE))) {
        silent.add(hop);
        stopped = hop.command() + " is not running";
        return Outcome.STOPPED;
      }
      if (now.isAfter(deadline)) {
        return Outcome.STILL_BEHIND;
      }
      LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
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
