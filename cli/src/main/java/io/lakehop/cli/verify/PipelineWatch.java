package io.lakehop.cli.verify;

import io.lakehop.contract.config.Config;
import io.lakehop.contract.error.LakehopException;
import io.lakehop.contract.kafka.ControlLog;
import io.lakehop.contract.kafka.KafkaClients;
import io.lakehop.contract.kafka.Pulse;
import io.lakehop.contract.wire.BinlogPosition;
import io.lakehop.contract.wire.Feed;
import io.lakehop.contract.wire.Heartbeat;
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
import org.jspecify.annotations.Nullable;

/** Waits for a running pipeline to catch up with MySQL, and notices one that is not running. */
final class PipelineWatch implements AutoCloseable {

  private final @Nullable ControlLog log;
  private final Lake lake;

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

    ControlLog opened = null;
    try {
      opened = ControlLog.read(new KafkaClients(config));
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

  /** The tables that hop 1 has, or should have. */
  List<TableName> mirroredTables() {
    return log == null ? List.of() : log.mirroredTables();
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
            control,
            Heartbeat.Hop.CDC_TO_KAFKA,
            deadline);
    if (inKafka != Outcome.CAUGHT_UP) {

      return inKafka;
    }
    Map<TableName, Feed> feeds = new HashMap<>();
    tables.forEach(
        table ->
            control.table(table).map(TableState::feed).ifPresent(feed -> feeds.put(table, feed)));
    return until(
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
        control,
        Heartbeat.Hop.KAFKA_TO_LAKE,
        deadline);
  }

  private boolean holds(TableName table, Feed feed) {
    return lake.find(table)
        .flatMap(found -> StoredOffsets.read(found, feed))
        .filter(offsets -> feed.remainingAfter(offsets) == 0)
        .isPresent();
  }

  private Outcome until(
      BooleanSupplier done, ControlLog control, Heartbeat.Hop hop, Instant deadline) {
    Optional<Instant> lastSign = control.heardAt(hop);
    Instant heard = Instant.now();
    while (!done.getAsBoolean()) {
      Instant now = Instant.now();
      Optional<Instant> sign = control.heardAt(hop);
      if (!sign.equals(lastSign)) {
        lastSign = sign;
        heard = now;
      }
      if (now.isAfter(heard.plus(Pulse.SILENCE))) {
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
