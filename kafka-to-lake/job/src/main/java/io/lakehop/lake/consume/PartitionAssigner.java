package io.lakehop.lake.consume;

import io.lakehop.flink.Jobs;
import io.lakehop.flink.StatelessSource;
import io.lakehop.flink.StatusMetrics;
import io.lakehop.lake.table.MergedTopics;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.config.Config;
import io.lakehop.model.process.ClassLoaders;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.state.Heartbeat;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.jspecify.annotations.Nullable;

/**
 * The split enumerator, which spreads each table's partitions over the readers, and tells them up
 * to which cuts to read.
 *
 * <p>A new round begins whenever all readers have registered, as after a restart, and reads its
 * start offsets from the lake tables again. Discovery runs on Flink's worker thread, and its
 * results are dropped if their round has ended meanwhile.
 */
final class PartitionAssigner extends StatelessSource.Enumerator<Assignment> {
  private static final long DISCOVERY_MILLIS = 300;
  private static final int NO_ROUND = 0;

  private final Config config;
  private final SplitEnumeratorContext<Assignment> context;
  private final boolean bounded;
  private final TableDiscovery discovery;
  private final JobHealth health;
  private final StatusMetrics problems;
  private final Set<Integer> readers = new HashSet<>();
  private final AtomicBoolean commitsAreDue = new AtomicBoolean();
  private final BooleanSupplier isStopping;
  private volatile int round = NO_ROUND;
  private volatile boolean closed;
  private int rounds;
  private int discoveredRound = NO_ROUND;
  private int endedRound = NO_ROUND;

  private record Found(int round, TableDiscovery.News news, boolean isAll) {
    static final Found NOTHING =
        new Found(NO_ROUND, new TableDiscovery.News(List.of(), List.of()), false);
  }

  PartitionAssigner(
      Config config,
      SplitEnumeratorContext<Assignment> context,
      boolean bounded,
      long submittedAt) {
    this.config = config;
    this.context = context;
    this.bounded = bounded;
    this.isStopping = Jobs.stopSignal(context.metricGroup());
    this.health =
        new JobHealth(submittedAt, config.requireLake().pace(), bounded, InstantSource.system());
    this.discovery = new TableDiscovery(config, health, bounded);
    this.problems = StatusMetrics.ofProblems(config, context.metricGroup());
  }

  @Override
  public void start() {
    if (ClassLoaders.isPerJob()) {
      // A failure here is ignored, since discovery will meet the same one and report it.
      context.callAsync(
          Executors.callable(() -> TableDiscovery.preloadClassesForClose(config)),
          (none, failure) -> {});
    }
    context.callAsync(this::discover, this::assign, 0, DISCOVERY_MILLIS);
  }

  @Override
  public void addReader(int subtask) {
    readers.add(subtask);
    health.heard(subtask);
    if (readers.size() == context.currentParallelism()) {
      round = ++rounds;
      context.callAsync(this::discover, this::assign);
    }
  }

  /** Flink calls this for every reader that it restarts, and it restarts all of them together. */
  @Override
  public void addSplitsBack(List<Assignment> splits, int subtask) {
    readers.remove(subtask);
    round = NO_ROUND;
    health.restarted();
  }

  @Override
  public void handleSourceEvent(int subtask, SourceEvent event) {
    if (event instanceof ReadToEnd end) {
      discovery.heard(end);
    }
    health.heard(subtask);
  }

  /** Looks for the latest cut at once, so that a commit is as fresh as can be. */
  @Override
  protected void checkpointBegins() {
    commitsAreDue.set(true);
    context.callAsync(this::discover, this::assign);
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) {
    health.committed();
  }

  private Found discover() {
    int now = round;
    try {
      if (now == NO_ROUND || now == endedRound) {
        discovery.reportHealth();
        return Found.NOTHING;
      }
      if (now != discoveredRound) {
        discovery.forget();
        discoveredRound = now;
      }
      TableDiscovery.News news = discovery.next(commitsAreDue.getAndSet(false));
      boolean isAll = bounded && discovery.isSettled();
      endedRound = isAll ? now : endedRound;
      return new Found(now, news, isAll);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return Found.NOTHING;
    } catch (RuntimeException | LinkageError | OutOfMemoryError e) {
      // A job that is ending has closed its clients, and on a cluster its class loader too.
      if (closed || Thread.currentThread().isInterrupted()) {
        return Found.NOTHING;
      }
      throw Jobs.failure(config, Heartbeat.Hop.KAFKA_TO_LAKE, e);
    }
  }

  private void assign(Found found, @Nullable Throwable failure) {
    if (failure != null) {
      throw Jobs.failure(failure);
    }
    if (found.round == NO_ROUND || found.round != round || isStopping.getAsBoolean()) {
      return;
    }
    health.assigned();
    int parallelism = context.currentParallelism();
    for (int reader = 0; reader < parallelism; reader++) {
      for (TableSupervisor.Start start : found.news.starts()) {
        TargetTable target = start.target();
        // Tables that share a topic meet in the same readers.
        int first =
            (TopicConsumer.sharesTopic(target) ? target.feed().topic() : target.table().toString())
                .hashCode();
        // One reader keeps a rate limit however records are spread, and sees a key that changes its
        // partition.
        boolean oneReader = target.maxRate() > 0 || target.feed().mode() == Mode.STREAM_MIRROR;
        Map<Integer, Long> share = new HashMap<>();
        for (int partition = 0; partition < start.offsets().size(); partition++) {
          if (Math.floorMod(
                  (long) first
                      + (oneReader
                          ? 0
                          : target.source() instanceof MergedTopics merged
                              ? merged.merge().indexAt(partition)
                              : partition),
                  parallelism)
              == reader) {
            share.put(partition, start.offsets().get(partition));
          }
        }
        context.assignSplit(new Assignment(target, share), reader);
      }
      if (!found.news.steps().isEmpty()) {
        context.sendEventToSourceReader(reader, new Steps(found.news.steps()));
      }
      if (found.isAll) {
        context.signalNoMoreSplits(reader);
      }
    }
  }

  @Override
  public void close() {
    closed = true;
    discovery.close();
    problems.close();
  }
}
