package io.lakehop.load.events;

import io.lakehop.load.run.Latency;
import io.lakehop.load.run.Limits;
import io.lakehop.load.run.Progress;
import io.lakehop.load.run.ProgressMeter;
import io.lakehop.load.run.WorkerThreads;
import io.lakehop.model.error.LakehopException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Which events a run sends, and how fast. It ends at whichever limit it reaches first.
 *
 * @param perSecond 0 for as many as Kafka takes
 */
public record EventPlan(
    EventWorkload workload,
    long seed,
    EventTimes times,
    long count,
    int perSecond,
    Optional<Duration> duration,
    int threads) {
  private static final int LARGEST_BURST = 1_000;

  /** What a run did. Only the records that Kafka acknowledged count. */
  public record Sent(int partitions, long records, Duration elapsed, Latency latency) {
    public double perSecond() {
      return Progress.perSecond(records, elapsed);
    }
  }

  public EventPlan {
    WorkerThreads.checkThreads(threads);
    if (count < 0) {
      throw LakehopException.usage("--count can't be %d. Give 0 or more.".formatted(count));
    }
    if (perSecond < 0) {
      throw LakehopException.usage(
          "--rate can't be %d. Give records per second, or 0 for no limit.".formatted(perSecond));
    }
  }

  /** Sends the events. The limits count sent records, and progress acknowledged ones. */
  public Sent run(
      EventTopic topic, ProducerTuning tuning, BooleanSupplier stop, Consumer<Progress> progress) {
    int partitions = topic.prepare();
    Latency.Recorder latency = new Latency.Recorder();
    List<TopicWriter> writers = new ArrayList<>();
    try {
      while (writers.size() < threads) {
        writers.add(new TopicWriter(topic, partitions, tuning, this, writers.size(), latency));
      }
      WorkerThreads workers =
          new WorkerThreads(new Limits(perSecond, duration, OptionalLong.of(count)));
      ProgressMeter meter = workers.meter("Sending to " + topic.name(), progress);
      Runnable count =
          () -> meter.reach(writers.stream().mapToLong(TopicWriter::acknowledged).sum());
      workers.run(
          writers,
          workers.smoothBatch(LARGEST_BURST, threads),
          () -> stop.getAsBoolean() || writers.stream().anyMatch(writer -> !writer.canGoOn()),
          count);
      writers.forEach(TopicWriter::finish);
      count.run();
      writers.forEach(writer -> writer.checkAnswers(meter.done()));
      meter.finish();
      return new Sent(partitions, meter.done(), meter.elapsed(), latency.latency());
    } finally {
      writers.forEach(TopicWriter::close);
    }
  }
}
