package io.lakehop.ui;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.lakehop.kafka.control.HeartbeatSender;
import io.lakehop.kafka.status.Alert;
import io.lakehop.kafka.status.Status;
import io.lakehop.kafka.status.StatusReader;
import io.lakehop.kafka.status.TableStatus;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.process.Rate;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.text.Output;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Polls a pipeline's status on a background thread, and keeps the history for the charts. */
final class StatusPoller implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(StatusPoller.class);
  private static final Duration PAUSE = Duration.ofSeconds(2);
  private static final int MOST_POINTS = 450;

  private final Config config;
  private final boolean hasMySql;
  private final String commandOptions;
  private final StatusReader reader;
  private final Duration window;
  private final Map<String, Rate> sending = new HashMap<>();
  private final Map<String, Rate> applying = new HashMap<>();
  private final Deque<Point> points = new ArrayDeque<>();
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(work -> new Thread(work, "ui"));
  private final Future<?> polling;
  private volatile View view;

  /** Rows per second. */
  record Rates(long toKafka, long toLake) {}

  /**
   * A chart point at an epoch millisecond. Lags are in seconds; the lake's is its slowest live
   * table's.
   */
  record Point(
      long at, long toKafka, long toLake, @Nullable Long sourceLag, @Nullable Long lakeLag) {}

  /** All that the page shows. With a {@code failure}, the rest is from the last good poll. */
  record View(
      Status status,
      List<Alert> problems,
      Map<String, Rates> rates,
      List<Point> points,
      @Nullable String failure,
      @JsonIgnore Map<TableName, List<TableSchema>> schemas) {
    View failed(String why) {
      return new View(status, problems, rates, points, why, schemas);
    }

    /** Marks an old view as failed, since Kafka's client waits a whole minute before it throws. */
    View asOf(Instant now, String brokers) {
      long age = now.toEpochMilli() - points.get(points.size() - 1).at;
      return failure != null || age < HeartbeatSender.SILENCE.toMillis()
          ? this
          : failed(
              "Kafka at %s has not answered for %s. No rows arrive without it. Check its brokers."
                  .formatted(brokers, Output.duration(age / 1000)));
    }
  }

  /** Polls once before it returns, and so throws if Kafka can't be read. */
  StatusPoller(Config config, boolean hasMySql, String commandOptions) {
    this.config = config;
    this.hasMySql = hasMySql;
    this.commandOptions = commandOptions;
    // Rates are averaged over three commits, since hop 2's count grows only when it commits.
    Duration commits =
        config.lake() == null ? Duration.ofSeconds(10) : config.lake().commitInterval();
    this.window = PAUSE.plus(commits).multipliedBy(3);
    this.reader = new StatusReader(config, config.lake() != null);
    this.view = poll();
    this.polling =
        timer.scheduleWithFixedDelay(
            this::update, PAUSE.toMillis(), PAUSE.toMillis(), TimeUnit.MILLISECONDS);
  }

  View view() {
    return view.asOf(Instant.now(), config.requireKafka().bootstrapServers());
  }

  private void update() {
    try {
      view = poll();
    } catch (RuntimeException e) {
      LOG.warn("The status of {} could not be read", config.name(), e);
      view = view.failed(messageOf(e));
    }
  }

  static String messageOf(Throwable failure) {
    return LakehopException.within(failure)
        .map(Throwable::getMessage)
        .orElseGet(() -> Causes.summary(failure));
  }

  private View poll() {
    Status status = reader.read();
    Map<String, Rates> rates = new HashMap<>();
    Map<TableName, List<TableSchema>> schemas = new HashMap<>();
    for (TableStatus table : status.tables()) {
      long sent = table.rowsRead() + table.changes();
      long applied =
          table.targets().stream().mapToLong(TableStatus.InTarget::applied).max().orElse(0);
      rates.put(
          table.table(), new Rates(rate(sending, table, sent), rate(applying, table, applied)));
      schemas.put(table.name(), reader.log().schemas(table.name()));
    }
    points.add(
        new Point(
            System.currentTimeMillis(),
            rates.values().stream().mapToLong(Rates::toKafka).sum(),
            rates.values().stream().mapToLong(Rates::toLake).sum(),
            status.sourceLagSeconds(),
            status.tables().stream()
                .filter(table -> table.phase().equals("live"))
                .flatMap(table -> Stream.ofNullable(table.lagSeconds()))
                .max(Long::compare)
                .orElse(null)));
    if (points.size() > MOST_POINTS) {
      points.removeFirst();
    }
    List<Alert> problems =
        Alert.in(status, hasMySql, config.lake() != null).stream()
            .map(alert -> alert.withOptions(commandOptions))
            .toList();
    return new View(status, problems, rates, List.copyOf(points), null, schemas);
  }

  private long rate(Map<String, Rate> rates, TableStatus table, long count) {
    return Math.max(
        0, rates.computeIfAbsent(table.table(), none -> new Rate(window)).perSecond(count));
  }

  @Override
  public void close() {
    polling.cancel(true);
    // The reader is not thread-safe, so the polling thread closes it.
    timer.execute(reader::close);
    timer.shutdown();
  }
}
