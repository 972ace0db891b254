package io.lakehop.flink;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.flink.Gauges.Name;
import io.lakehop.kafka.status.Alert;
import io.lakehop.kafka.status.Status;
import io.lakehop.kafka.status.StatusReader;
import io.lakehop.kafka.status.TableStatus;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.process.ClassLoaders;
import io.lakehop.model.state.Heartbeat;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Shows a pipeline's {@link Status} as Flink metrics, so that they agree with {@code lakehop
 * status}. It reads Kafka on its own thread, so the metrics stay current while a task is stuck.
 */
public final class StatusMetrics implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(StatusMetrics.class);
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(5);
  private static final Duration PAUSE = Duration.ofSeconds(3);
  private static final Name ARRIVING = new Name("rows_arriving");

  private final Config config;
  private final MetricGroup root;
  private final Gauges gauges;
  private final Function<StatusReader, Map<Name, @Nullable Number>> reading;
  private final CountDownLatch closed = new CountDownLatch(1);
  private final Thread thread;

  private StatusMetrics(
      Config config,
      MetricGroup parent,
      Function<StatusReader, Map<Name, @Nullable Number>> reading) {
    this.config = config;
    this.root = parent.addGroup("lakehop");
    this.gauges = Gauges.of(root);
    this.reading = reading;
    // The first reading is delayed, so that a short run does not pay for it.
    Duration delay = gauges.isNew() ? FIRST_PAUSE : Duration.ZERO;
    this.thread = new Thread(() -> watch(delay), "lakehop-meters");
    thread.setDaemon(true);
    thread.start();
  }

  /** A hop's counters and lags, to be registered by one of its tasks. */
  public static StatusMetrics ofFigures(Config config, Heartbeat.Hop hop, MetricGroup task) {
    return new StatusMetrics(
        config,
        task,
        reader ->
            hop == Heartbeat.Hop.CDC_TO_KAFKA
                ? ofHopOne(reader.readHopOne())
                : ofHopTwo(reader.read()));
  }

  /** The pipeline's problems, for a job's coordinator, which stays up while tasks fail. */
  public static StatusMetrics ofProblems(Config config, MetricGroup coordinator) {
    StatusMetrics metrics =
        new StatusMetrics(config, coordinator, reader -> problems(config, reader.readBriefly()));
    metrics.gauges.fallBackTo(
        metrics.root, Map.of(ARRIVING, 0.0, problem("kafka", ProblemCode.KAFKA_AWAY), 1.0), 0);
    return metrics;
  }

  private void watch(Duration delay) {
    // A JobManager closes a job's class loader without waiting for this thread. Closing the first
    // reader early loads the classes that closing the last one needs.
    boolean hasClosedOne = !ClassLoaders.isPerJob();
    try {
      for (Duration pause = delay;
          !closed.await(pause.toMillis(), TimeUnit.MILLISECONDS);
          pause = PAUSE) {
        try (StatusReader reader = new StatusReader(config, true)) {
          do {
            gauges.show(root, reading.apply(reader));
          } while (hasClosedOne && !closed.await(PAUSE.toMillis(), TimeUnit.MILLISECONDS));
        } catch (RuntimeException | LinkageError e) {
          LOG.debug("The metrics could not be read", e);
        }
        hasClosedOne = true;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static Map<Name, @Nullable Number> problems(Config config, Status status) {
    List<Alert> alerts = Alert.in(status, config.readsMySql(), config.lake() != null);
    Map<Name, @Nullable Number> all = new HashMap<>();
    all.put(ARRIVING, flag(!Alert.anyError(alerts)));
    for (Alert alert : alerts) {
      if (alert.severity() == Alert.Severity.ERROR) {
        String where =
            requireNonNullElse(alert.table(), requireNonNullElse(alert.hop(), "pipeline"));
        all.put(problem(where, alert.code()), 1);
      }
    }
    return all;
  }

  private static Name problem(String where, ProblemCode code) {
    return new Name("problem", "where", where, "code", code.name());
  }

  /** Both hops show these, since the binlog headroom shrinks when hop 1 is down. */
  private static Map<Name, @Nullable Number> ofSource(Status status) {
    Map<Name, @Nullable Number> all = new HashMap<>();
    all.put(new Name("source_lag_seconds"), status.sourceLagSeconds());
    all.put(new Name("source_lag_unknown"), flag(status.isLagUnknown()));
    all.put(new Name("binlog_headroom_seconds"), status.binlogHeadroomSeconds());
    return all;
  }

  private static Map<Name, @Nullable Number> ofHopOne(Status status) {
    Map<Name, @Nullable Number> all = ofSource(status);
    all.put(new Name("binlog_bytes_behind"), status.binlogBytesBehind());
    for (TableStatus table : status.tables().stream().filter(TableStatus::isOfMySql).toList()) {
      BiConsumer<String, Number> put =
          (metric, value) -> all.put(new Name(metric, "table", table.table()), value);
      put.accept("rows_read", table.rowsRead());
      put.accept("changes", table.changes());
      put.accept("zero_dates", table.zeroDates());
      put.accept("loading", flag(table.phase().equals("loading")));
      put.accept("stale", flag(table.phase().equals("stale")));
      put.accept("blocked", flag(table.problem() != null && !table.isBlockedInLake()));
    }
    return all;
  }

  private static Map<Name, @Nullable Number> ofHopTwo(Status status) {
    Map<Name, @Nullable Number> all = ofSource(status);
    all.put(
        new Name("lake_lag_seconds"),
        status.tables().stream()
            .filter(table -> !table.isDerived())
            .flatMap(table -> table.targets().stream())
            .mapToLong(TableStatus.InTarget::waitSeconds)
            .max()
            .orElse(0));
    for (TableStatus table : status.tables()) {
      all.put(new Name("blocked", "table", table.table()), flag(table.isBlockedInLake()));
      for (TableStatus.InTarget target : table.targets()) {
        BiConsumer<String, @Nullable Number> put =
            (metric, value) ->
                all.put(new Name(metric, "table", table.table(), "target", target.target()), value);
        put.accept("lag_seconds", target.lagSeconds());
        put.accept("wait_seconds", target.waitSeconds());
        put.accept("lag_records", target.lagRecords());
        put.accept("records_applied", target.applied());
        put.accept("rows", target.rows());
        put.accept("dead_letters", target.deadLetters());
        put.accept("seconds_since_commit", target.secondsSinceCommit());
      }
    }
    return all;
  }

  private static int flag(boolean isSet) {
    return isSet ? 1 : 0;
  }

  /** Waits for the Kafka clients to close, since the job's class loader may close next. */
  @Override
  public void close() {
    closed.countDown();
    try {
      thread.join(FIRST_PAUSE.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
