package io.lakehop.lake.consume;

import io.lakehop.contract.error.LakehopException;
import io.lakehop.contract.kafka.KafkaClients;
import io.lakehop.job.Jobs;
import io.lakehop.job.Meters;
import io.lakehop.job.StatelessSource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** Reads its share of every table's partitions. */
final class TopicReader extends StatelessSource.Reader<Fetched, Assignment> {
  private static final Duration WAIT = Duration.ofMillis(50);

  private final KafkaClients clients;
  private final boolean bounded;
  private final @Nullable Meters meters;
  private final List<Lane> lanes = new ArrayList<>();
  private final List<Fetched> opened = new ArrayList<>();
  private boolean allAssigned;
  private boolean busy;

  /** One reader has the job's meters. */
  TopicReader(KafkaClients clients, boolean bounded, @Nullable Meters meters) {
    this.meters = meters;
    this.clients = clients;
    this.bounded = bounded;
  }

  @Override
  public void addSplits(List<Assignment> assignments) {
    for (Assignment assignment : assignments) {
      laneFor(assignment.target()).assign(assignment);
      if (!assignment.starts().isEmpty()) {
        opened.add(new Fetched.Opened(assignment.target()));
      }
    }
  }

  private Lane laneFor(Target target) {
    return lanes.stream()
        .filter(lane -> lane.carries(target))
        .findFirst()
        .or(() -> lanes.stream().filter(lane -> !lane.hasTopicOf(target)).findFirst())
        .orElseGet(
            () -> {
              lanes.add(new Lane(clients, true));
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
      lanes.forEach(Lane::dropFinished);
    }
    List<Lane> active = lanes.stream().filter(lane -> !lane.isEmpty()).toList();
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
      for (Lane lane : active) {
        busy |= lane.poll(wait, output::collect);
      }
    } catch (LakehopException e) {
      throw Jobs.failure(e);
    }
    return InputStatus.MORE_AVAILABLE;
  }

  @Override
  public void close() {
    lanes.forEach(Lane::close);
    IOUtils.closeQuietly(meters);
  }
}
