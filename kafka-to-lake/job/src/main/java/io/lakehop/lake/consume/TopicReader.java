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
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;
import org.jspecify.annotations.Nullable;

/** Reads its share of every table's partitions. */
final class TopicReader extends StatelessSource.Reader<Fetched, Assignment> {
  private static final Duration WAIT = Duration.ofMillis(50);

  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final Future<?> beating;
  private final Config config;
  private final KafkaClients clients;
  private final boolean bounded;
  private final @Nullable StatusMetrics meters;
  private final List<TopicConsumer> lanes = new ArrayList<>();
  private final List<Fetched> opened = new ArrayList<>();
  private boolean allAssigned;
  private boolean busy;

  /** Tells the coordinator that this reader's process is up. */
  enum Alive implements SourceEvent {
    NOW
  }

  /** One reader has the job's meters. */
  TopicReader(Config config, boolean bounded, SourceReaderContext context) {
    this.config = config;
    this.clients = new KafkaClients(config);
    this.bounded = bounded;
    this.meters =
        context.getIndexOfSubtask() == 0
            ? StatusMetrics.ofFigures(config, Heartbeat.Hop.KAFKA_TO_LAKE, context.metricGroup())
            : null;
    this.beating =
        timer.scheduleWithFixedDelay(
            () -> context.sendSourceEventToCoordinator(Alive.NOW), 1, 1, TimeUnit.SECONDS);
  }

  @Override
  public void addSplits(List<Assignment> assignments) {
    for (Assignment assignment : assignments) {
      Backpressure brake = new Backpressure();
      laneFor(assignment.target()).assign(assignment, brake);
      if (!assignment.starts().isEmpty()) {
        opened.add(new Fetched.Opened(assignment.target(), brake));
      }
    }
  }

  private TopicConsumer laneFor(TargetTable target) {
    return lanes.stream()
        .filter(lane -> lane.carries(target))
        .findFirst()
        .or(() -> lanes.stream().filter(lane -> !lane.hasTopicOf(target)).findFirst())
        .orElseGet(
            () -> {
              lanes.add(new TopicConsumer(clients, true));
              return lanes.get(lanes.size() - 1);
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
    if (bounded) {
      lanes.forEach(TopicConsumer::dropFinished);
    }
    List<TopicConsumer> active = lanes.stream().filter(lane -> !lane.isEmpty()).toList();
    if (active.isEmpty()) {
      if (allAssigned) {
        return InputStatus.END_OF_INPUT;
      }
      Thread.sleep(WAIT.toMillis());
    }
    // An idle lane must not keep a busy one waiting.
    Duration wait =
        busy && active.size() > 1
            ? Duration.ZERO
            : WAIT.dividedBy(Math.max(1, active.size() * active.size()));
    busy = false;
    try {
      for (TopicConsumer lane : active) {
        busy |= lane.poll(wait, output::collect);
      }
    } catch (LakehopException | OutOfMemoryError e) {
      throw Jobs.failure(config, Heartbeat.Hop.KAFKA_TO_LAKE, e);
    }
    return InputStatus.MORE_AVAILABLE;
  }

  @Override
  public void close() {
    beating.cancel(false);
    timer.shutdown();
    lanes.forEach(TopicConsumer::close);
    Quietly.close(meters);
  }
}
