package io.lakehop.lake.consume;

import io.lakehop.contract.config.Config;
import io.lakehop.contract.config.StartPoint;
import io.lakehop.contract.config.StreamConfig;
import io.lakehop.contract.error.Problem;
import io.lakehop.contract.error.ProblemCode;
import io.lakehop.contract.error.TableProblem;
import io.lakehop.contract.kafka.KafkaClients;
import io.lakehop.contract.kafka.TopicRange;
import io.lakehop.contract.wire.Feed;
import io.lakehop.contract.wire.Offsets;
import io.lakehop.contract.wire.Store;
import io.lakehop.contract.wire.StreamStart;
import io.lakehop.lake.catalog.Lake;
import io.lakehop.lake.catalog.LakeFailures;
import io.lakehop.lake.catalog.Provisioner;
import io.lakehop.lake.catalog.StoredOffsets;
import java.time.Duration;
import java.util.List;
import org.apache.iceberg.Table;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Readies a lake table for an attempt, and finds where that starts. Several threads may use it at
 * once.
 */
record Preparation(Config config, Lake lake, KafkaClients clients, Admin admin) {
  private static final Logger LOG = LoggerFactory.getLogger(Preparation.class);

  /**
   * A table as Kafka had it when it was found.
   *
   * @param start where a stream's last new table began
   */
  record Source(Origin origin, Sample sample, @Nullable StreamStart start) {}

  /** Either a start, or why there is none. */
  record Outcome(Uptake.@Nullable Start start, @Nullable Problem problem) {}

  /** {@code topicIsDue} says that a topic which is missing may only be late. */
  Outcome prepare(Source source, Store store, Attempt attempt, boolean topicIsDue) {
    Origin origin = source.origin;
    try {
      Target target = Target.of(config, lake, origin, store, source.sample).in(attempt);
      if (!(topicIsDue
          ? clients.awaitTopic(admin, origin.feed())
          : clients.hasTopic(admin, origin.feed()))) {
        throw new TableProblem(ProblemCode.LOST_TOPIC, target.lostTopic());
      }
      return new Outcome(prepare(target, source.start), null);
    } catch (RuntimeException e) {
      return new Outcome(
          null, LakeFailures.problemOf(lake, origin.table(), origin.feed().mode(), e));
    }
  }

  private Uptake.Start prepare(Target found, @Nullable StreamStart last) {
    Feed feed = found.feed();
    PendingChange.check(config, lake, found);
    Provisioner provisioner = new Provisioner(lake);
    Target target = found;
    if (found.origin() instanceof Origin.Events events
        && provisioner
            .findOwn(found.rows())
            .filter(own -> Provisioner.continues(own, found.rows(), feed))
            .isEmpty()) {
      target = found.withFeed(feed.startingAt(startOf(events.stream(), feed, last), false));
    }
    Table table = provisioner.prepare(target.rows(), target.feed());
    StoredOffsets.checkNotRolledBack(table, feed, target.table());
    if (Tombstones.mayBeLost(
        clients,
        admin,
        feed,
        table,
        StoredOffsets.read(table, feed).orElseThrow(),
        Duration.ZERO)) {
      LOG.warn(
          "{} is further behind than Kafka keeps deletes, so it is built again from its topic",
          target.rows());
      table = provisioner.startOver(target.rows(), feed);
    }
    if (target.deadLetters() != null) {
      provisioner.prepare(target.deadLetters(), target.feed());
    }
    return new Uptake.Start(
        target,
        Offsets.padded(StoredOffsets.read(table, feed).orElseThrow(), feed.endOffsets().size()));
  }

  /** Where a stream's new table begins. Only {@code earliest} is looked up more than once. */
  private List<Long> startOf(StreamConfig stream, Feed feed, @Nullable StreamStart last) {
    if (stream.start() instanceof StartPoint.Earliest) {
      return feed.firstOffsets();
    }
    String spelling = stream.start().toString();
    if (last != null && last.topicId().equals(feed.topicId()) && last.start().equals(spelling)) {
      return last.offsets();
    }
    TopicRange range =
        new TopicRange(feed.topic(), feed.topicId(), feed.firstOffsets(), feed.endOffsets());
    StreamStart start =
        new StreamStart(
            stream.table(),
            feed.topicId(),
            spelling,
            range.resolve(clients, admin, stream.start(), List.of()));
    try (Reporter reporter = new Reporter(clients)) {
      reporter.report(start);
      reporter.flush();
    }
    return start.offsets();
  }

  /** Gives up the rebuild of a mirror whose rows will never all come. */
  void abandon(Origin origin) {
    new Provisioner(lake)
        .abandonBuild(Target.of(config, lake, origin, Store.ICEBERG, Sample.NONE).rows());
  }
}
