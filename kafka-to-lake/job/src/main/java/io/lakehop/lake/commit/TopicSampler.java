package io.lakehop.lake.commit;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.lakehop.iceberg.owner.HeldBatch;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.client.KafkaErrors;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.topic.StreamRanges;
import io.lakehop.lake.consume.TopicCompaction;
import io.lakehop.lake.table.MergedTopics;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.Feed;
import io.lakehop.model.process.Quietly;
import io.lakehop.model.state.SourceSample;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;

/**
 * Samples the topics' end offsets, which tell when a Hive partition is complete. Only the task's
 * thread may call {@link #sample}; the other methods are thread-safe.
 */
final class TopicSampler implements AutoCloseable {
  private final Config config;
  private final KafkaClients clients;
  private final Admin admin;
  private final CompactionLags lags;
  private @Nullable ControlLog log;

  TopicSampler(Config config) {
    this.config = config;
    this.clients = new KafkaClients(config);
    this.admin = clients.admin();
    this.lags = new CompactionLags(clients, admin, IsolatedOwner.TOMBSTONE_INTERVAL);
  }

  Supplier<Duration> compactionLag(TargetTable target) {
    return lags.of(target.source());
  }

  /**
   * Tests whether a feed's topic still has its id. A consumer knows topics only by name, and would
   * read on in one that was deleted and created again.
   */
  Predicate<Feed> sameTopics(Stream<Feed> feeds) {
    try {
      Map<String, String> ids =
          clients.topicIds(
              admin,
              feeds.filter(feed -> !feed.hasSeveralTopics()).map(Feed::topic).collect(toSet()));
      return feed -> feed.hasSeveralTopics() || feed.topicId().equals(ids.get(feed.topic()));
    } catch (LakehopException e) {
      if (KafkaErrors.ofTopic(e).isEmpty()) {
        throw e;
      }
      // Kafka denies one of the topics, so each table checks its own with awaitTopic.
      return feed -> false;
    }
  }

  /** Tests one topic's id, and allows for a broker that has not heard of the topic yet. */
  boolean awaitTopic(Feed feed) {
    return clients.awaitTopic(admin, feed);
  }

  /**
   * Tests the ids of the shards' topics that some batches were read from. Any other table passes.
   */
  boolean hasShardTopics(TargetTable target, List<HeldBatch> batches) {
    return batches.isEmpty()
        || !(target.source() instanceof MergedTopics merged)
        || merged.hasTopics(
            batches.stream().flatMap(batch -> batch.ranges().keySet().stream()).toList(),
            clients,
            admin);
  }

  TopicCompaction compaction(TargetTable target, Feed feed) {
    return new TopicCompaction(clients, admin, target.source(), feed);
  }

  /** For a stream, whose feed ends where the topic did when its attempt began. */
  Optional<TopicCompaction> compactionUpToNow(TargetTable target) {
    return target
        .source()
        .range(clients, admin)
        .map(range -> compaction(target, target.feed().endingAt(range.ends())));
  }

  Map<TargetTable.Id, SourceSample> sample(Stream<IsolatedOwner> owners) {
    List<TargetTable> targets = owners.map(IsolatedOwner::target).toList();
    if (targets.stream().anyMatch(TargetTable::hasCuts)) {
      log = (log == null ? new ControlLog(clients) : log).refresh();
    }
    Map<TargetTable.Id, SourceSample> samples = new HashMap<>();
    StreamRanges ranges = StreamRanges.ifServed(clients, admin);
    long now = System.currentTimeMillis();
    targets.forEach(
        target ->
            sample(target, ranges, now).ifPresent(sample -> samples.put(target.id(), sample)));
    return samples;
  }

  private Optional<SourceSample> sample(TargetTable target, StreamRanges ranges, long now) {
    Feed feed = target.feed();
    StreamConfig stream = target.stream();
    if (stream != null) {
      try {
        return ranges
            .of(stream)
            .filter(range -> range.id().equals(feed.topicId()))
            .map(range -> range.sample(now));
      } catch (TableProblem toldByDiscovery) {
        return Optional.empty();
      }
    }
    ControlLog control = requireNonNull(log);
    if (target.table().isMerged()) {
      return control
          .merges()
          .of(target.table())
          .filter(merge -> merge.head().generation().equals(feed.generation()))
          .flatMap(same -> control.merges().sample(config, target.table()));
    }
    return control
        .table(target.table())
        .filter(
            state -> state.feed() != null && state.feed().generation().equals(feed.generation()))
        .map(control::sample);
  }

  @Override
  public void close() {
    Quietly.close(log, () -> admin.close(Duration.ZERO));
  }
}
