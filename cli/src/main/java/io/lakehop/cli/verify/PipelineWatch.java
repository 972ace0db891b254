package io.lakehop.cli.verify;

import io.lakehop.contract.config.Config;
import io.lakehop.contract.error.LakehopException;
import io.lakehop.contract.kafka.ControlLog;
import io.lakehop.contract.kafka.KafkaClients;
import io.lakehop.contract.wire.BinlogPosition;
import io.lakehop.contract.wire.Feed;
import io.lakehop.contract.wire.TableName;
import io.lakehop.contract.wire.TableState;
import io.lakehop.lake.catalog.Lake;
import io.lakehop.lake.catalog.StoredOffsets;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Waits for a running pipeline to catch up with MySQL, and notices one that is not running. */
final class PipelineWatch implements AutoCloseable {
  private static final Duration MARK_SILENCE = Duration.ofSeconds(6);

  private final @Nullable ControlLog log;
  private final Lake lake;
  private final Duration lakeSilence;
  private final Duration patience;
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
    this.lakeSilence = config.requireLake().commitInterval().multipliedBy(2).plusSeconds(20);
    ControlLog opened = null;
    try {
      KafkaClients clients = new KafkaClients(config);
      clients.countBrokers();
      opened = new ControlLog(clients).refresh();
    } catch (LakehopException e) {
      stopped = "Kafka did not answer";
      System.err.println(e.getMessage() + " Comparing without it.");
    }
    this.log = opened;
  }

  /** Why differences were not waited out, if they were not. */
  Optional<String> stopped() {
    return Optional.ofNullable(stopped);
  }

  List<TableName> knownTables() {
    return log == null ? List.of() : log.tables().stream().map(TableState::table).toList();
  }

  Optional<String> problem(TableName table) {
    return log == null ? Optional.empty() : log.table(table).flatMap(log::problem);
  }

  /** Waits until the lake tables hold every change up to a position. */
  Outcome await(BinlogPosition position, List<TableName> tables) {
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
                        .flatMap(table -> control.table(table).stream())
                        .noneMatch(state -> state.owesRowsFrom(position)),
            control::markWrittenAt,
            MARK_SILENCE,
            deadline);
    if (inKafka != Outcome.CAUGHT_UP) {
      stopped = inKafka == Outcome.STOPPED ? "cdc-to-kafka is not running" : null;
      return inKafka;
    }
    Map<TableName, Feed> feeds = new HashMap<>();
    tables.forEach(
        table ->
            control.table(table).map(TableState::feed).ifPresent(feed -> feeds.put(table, feed)));
    Outcome inLake =
        until(
            () -> {
              control.refresh();
              feeds
                  .entrySet()
                  .removeIf(
                      entry ->
                          problem(entry.getKey()).isPresent()
                              || holds(entry.getKey(), entry.getValue()));
              return feeds.isEmpty();
            },
            () -> feeds.keySet().stream().map(control::lakeReportedAt).toList(),
            lakeSilence,
            deadline);
    stopped = inLake == Outcome.STOPPED ? "kafka-to-lake is not running" : null;
    return inLake;
  }

  private boolean holds(TableName table, Feed feed) {
    return lake.find(table)
        .flatMap(found -> StoredOffsets.read(found, feed))
        .filter(offsets -> feed.remainingAfter(offsets) == 0)
        .isPresent();
  }

  private static Outcome until(
      BooleanSupplier done, Supplier<Object> signOfLife, Duration silence, Instant deadline) {
    Object lastSign = signOfLife.get();
    Instant heard = Instant.now();
    while (!done.getAsBoolean()) {
      Instant now = Instant.now();
      Object sign = signOfLife.get();
      if (!sign.equals(lastSign)) {
        lastSign = sign;
        heard = now;
      }
      if (now.isAfter(heard.plus(silence))) {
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
