package io.lakehop.lake.consume;

import io.lakehop.flink.Jobs;
import io.lakehop.flink.StatelessSource;
import io.lakehop.flink.StatusMetrics;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.process.Quietly;
import io.lakehop.model.state.Heartbeat;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;
import org.jspecify.annotations.Nullable;

/** The source reader, which reads its share of every table's partitions. */
final class TopicReader extends StatelessSource.Reader<Fetched, Assignment> {
  private static final Duration WAIT = Duration.ofMillis(50);

  /** A job that stops reads at most so many more offsets of a table, to commit what it has read. */
  private static final long OFFSETS_AT_STOP = 500_000;

  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final Future<?> aliveEvents;
  private final Config config;
  private final SourceReaderContext context;
  private final KafkaClients clients;
  private final boolean bounded;
  private final @Nullable StatusMetrics meters;
  private final List<TopicConsumer> consumers = new ArrayList<>();
  private final List<Fetched> opened = new ArrayList<>();
  private final BooleanSupplier isStopping;
  private boolean allAssigned;
  private boolean busy;

  /** Tells the coordinator that this reader's process is up. */
  enum Alive implements SourceEvent {
    NOW
  }

  /** The first reader also publishes the job's metrics. */
  TopicReader(Config config, boolean bounded, SourceReaderContext context) {
    this.config = config;
    this.context = context;
    this.clients = new KafkaClients(config);
    this.bounded = bounded;
    this.isStopping = Jobs.stopSignal(context.metricGroup());
    this.meters =
        context.getIndexOfSubtask() == 0
            ? StatusMetrics.ofFigures(config, Heartbeat.Hop.KAFKA_TO_LAKE, context.metricGroup())
            : null;
    this.aliveEvents =
        timer.scheduleWithFixedDelay(
            () -> context.sendSourceEventToCoordinator(Alive.NOW), 1, 1, TimeUnit.SECONDS);
  }

  @Override
  public void addSplits(List<Assignment> assignments) {
    for (Assignment assignment : assignments) {
      Backpressure backpressure = new Backpressure();
      TargetTable target = assignment.target();
      consumerFor(target)
          .assign(
              assignment,
              backpressure,
              bounded && !target.hasCuts() ? target.feed().endOffsets() : null);
      if (!assignment.starts().isEmpty()) {
        opened.add(new Fetched.Opened(target, backpressure));
      }
    }
  }

  @Override
  public void handleSourceEvents(SourceEvent event) {
    for (Steps.Entry entry : ((Steps) event).entries()) {
      consumers.forEach(consumer -> consumer.add(entry));
    }
  }

  private TopicConsumer consumerFor(TargetTable target) {
    return consumers.stream()
        .filter(consumer -> consumer.carries(target))
        .findFirst()
        .or(() -> consumers.stream().filter(consumer -> consumer.hasRoomFor(target)).findFirst())
        .orElseGet(
            () -> {
              consumers.add(new TopicConsumer(clients, true));
              return consumers.get(consumers.size() - 1);
            });
  }

  @Override
  public void notifyNoMoreSplits() {
    allAssigned = true;
  }

  @Override
  public InputStatus pollNext(ReaderOutput<Fetched> output) throws InterruptedException {
    opened.forEach(output::collect);
    opened.clear();
    boolean stops = isStopping.getAsBoolean();
    if (stops) {
      consumers.forEach(consumer -> consumer.finishWithin(OFFSETS_AT_STOP));
    }
    if (bounded) {
      consumers.forEach(
          consumer -> consumer.takeEnds().forEach(context::sendSourceEventToCoordinator));
    }
    if (stops || allAssigned) {
      consumers.forEach(TopicConsumer::dropFinished);
    }
    List<TopicConsumer> active =
        consumers.stream().filter(consumer -> !consumer.isEmpty()).toList();
    if (active.isEmpty()) {
      if (stops || allAssigned) {
        return InputStatus.END_OF_INPUT;
      }
      Thread.sleep(WAIT.toMillis());
    }
    // An idle consumer must not keep a busy one waiting.
    Duration wait =
        busy && active.size() > 1
            ? Duration.ZERO
            : WAIT.dividedBy(Math.max(1, active.size() * active.size()));
    busy = false;
    try {
      for (TopicConsumer consumer : active) {
        busy |= consumer.poll(wait, output::collect);
      }
    } catch (LakehopException | OutOfMemoryError e) {
      throw Jobs.failure(config, Heartbeat.Hop.KAFKA_TO_LAKE, e);
    }
    return InputStatus.MORE_AVAILABLE;
  }

  @Override
  public void close() {
    aliveEvents.cancel(false);
    timer.shutdown();
    consumers.forEach(TopicConsumer::close);
    Quietly.close(meters);
  }
}
