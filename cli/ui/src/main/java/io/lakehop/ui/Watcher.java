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
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads a pipeline's status every few seconds, on a thread of its own, and keeps what the page's
 * charts need.
 */
final class Watcher implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Watcher.class);
  private static final Duration PAUSE = Duration.ofSeconds(2);
  private static final int MOST_POINTS = 450;

  private final Config config;
  private final Function<Status, List<Alert>> problems;
  private final StatusReader reader;
  private final Duration window;
  private final Map<String, Rate> sending = new HashMap<>();
  private final Map<String, Rate> applying = new HashMap<>();
  private final Deque<Point> points = new ArrayDeque<>();
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(work -> new Thread(work, "ui"));
  private final Future<?> watching;
  private volatile View view;

  /** Rows per second. */
  record Rates(long toKafka, long toLake) {}

  /**
   * The pipeline at one epoch millisecond. The lags are in seconds, and that of the lake is its
   * worst live table's.
   */
  record Point(
      long at, long toKafka, long toLake, @Nullable Long sourceLag, @Nullable Long lakeLag) {}

  /** All that the page shows. With a {@code failure}, the rest is as it was before that. */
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
  }

  /** It throws if Kafka can't be read now. */
  Watcher(Config config, Function<Status, List<Alert>> problems) {
    this.config = config;
    this.problems = problems;
    // Hop 2's count moves only at its commits.
    this.window =
        PAUSE
            .multipliedBy(3)
            .plus(
                config.lake() == null
                    ? Duration.ofSeconds(30)
                    : config.lake().commitInterval().multipliedBy(3));
    this.reader = new StatusReader(config, config.lake() != null);
    this.view = look();
    this.watching =
        timer.scheduleWithFixedDelay(
            this::update, PAUSE.toMillis(), PAUSE.toMillis(), TimeUnit.MILLISECONDS);
  }

  /** Kafka's client waits a minute before it gives up, and a status is old long before. */
  View view() {
    View last = view;
    long age = System.currentTimeMillis() - last.points.get(last.points.size() - 1).at;
    return last.failure != null || age < HeartbeatSender.SILENCE.toMillis()
        ? last
        : last.failed(
            "Kafka at %s has not answered for %s. No rows arrive without it. Check its brokers."
                .formatted(config.requireKafka().bootstrapServers(), Output.duration(age / 1000)));
  }

  private void update() {
    try {
      view = look();
    } catch (RuntimeException e) {
      LOG.warn("The status of {} could not be read", config.name(), e);
      view =
          view.failed(
              LakehopException.within(e)
                  .map(Throwable::getMessage)
                  .orElseGet(() -> Causes.summary(e)));
    }
  }

  private View look() {
    Status status = reader.read();
    Map<String, Rates> rates = new HashMap<>();
    Map<TableName, List<TableSchema>> schemas = new HashMap<>();
    for (TableStatus table : status.tables()) {
      rates.put(
          table.table(),
          new Rates(
              rate(sending, table, table.rowsRead() + table.changes()),
              rate(
                  applying,
                  table,
                  table.targets().stream()
                      .mapToLong(TableStatus.InTarget::applied)
                      .max()
                      .orElse(0))));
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
    return new View(status, problems.apply(status), rates, List.copyOf(points), null, schemas);
  }

  private long rate(Map<String, Rate> rates, TableStatus table, long count) {
    return Math.max(
        0, rates.computeIfAbsent(table.table(), none -> new Rate(window)).perSecond(count));
  }

  @Override
  public void close() {
    watching.cancel(true);
    // The reader is for that thread.
    timer.execute(reader::close);
    timer.shutdown();
  }
}
