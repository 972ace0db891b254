package io.lakehop.lake.consume;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.catalog.TableProvisioner;
import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlWriter;
import io.lakehop.kafka.topic.TopicRange;
import io.lakehop.lake.table.Attempt;
import io.lakehop.lake.table.ConfigMismatch;
import io.lakehop.lake.table.Lakes;
import io.lakehop.lake.table.SourceTopic;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.StartPoint;
import io.lakehop.model.config.Store;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.Feed;
import io.lakehop.model.position.Offsets;
import io.lakehop.model.state.SourceSample;
import io.lakehop.model.state.StreamStart;
import java.time.Duration;
import java.util.List;
import org.apache.iceberg.Table;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Creates or evolves a lake table for an attempt, and finds its start offsets. Thread-safe. */
record TablePreparation(Config config, Lake lake, KafkaClients clients, Admin admin) {
  private static final Logger LOG = LoggerFactory.getLogger(TablePreparation.class);

  /** A table as found in Kafka. {@code start} is where a stream's previous new table began. */
  record Discovered(SourceTopic source, SourceSample sample, @Nullable StreamStart start) {}

  /**
   * Prepares a table. With {@code topicIsDue} it waits for a missing topic, which may be new.
   *
   * @throws TableProblem if this table can't be written now. Any other exception fails the job
   */
  TableSupervisor.Start prepare(
      Discovered discovered, Store store, Attempt attempt, boolean topicIsDue) {
    SourceTopic source = discovered.source();
    try {
      TargetTable target =
          TargetTable.of(config, lake, source, store, discovered.sample).in(attempt);
      Feed feed = source.feed();
      if (!(topicIsDue ? clients.awaitTopic(admin, feed) : clients.hasTopic(admin, feed))) {
        throw new TableProblem(ProblemCode.LOST_TOPIC, target.lostTopic());
      }
      return prepare(target, discovered.start);
    } catch (RuntimeException e) {
      throw new TableProblem(Lakes.problemOf(lake, source, e));
    }
  }

  private TableSupervisor.Start prepare(TargetTable found, @Nullable StreamStart last) {
    Feed feed = found.feed();
    ConfigMismatch.check(config, lake, found);
    TableProvisioner provisioner = new TableProvisioner(lake);
    TargetTable target = found;
    if (found.source() instanceof SourceTopic.Events events
        && provisioner
            .findOwn(found.rows())
            .filter(own -> TableProvisioner.continues(own, found.rows(), feed))
            .isEmpty()) {
      target = found.withFeed(feed.startingAt(startOf(events.stream(), feed, last), false));
    }
    Table table = provisioner.prepare(target.rows(), target.feed());
    StoredOffsets.checkNotRolledBack(table, feed, target.table());
    if (TombstoneRetention.mayBeLost(
        clients, admin, feed, table, held(table, feed), Duration.ZERO)) {
      LOG.warn(
          "{} is further behind than Kafka keeps deletes, so it is built again from its topic",
          target.rows());
      table = provisioner.startOver(target.rows(), feed);
    }
    if (target.deadLetters() != null) {
      provisioner.prepare(target.deadLetters(), target.feed());
    }
    return new TableSupervisor.Start(
        target, Offsets.padded(held(table, feed), feed.endOffsets().size()));
  }

  private static List<Long> held(Table table, Feed feed) {
    return StoredOffsets.read(table, feed).orElseThrow();
  }

  /** Where a stream's new table begins. Any start but {@code earliest} is resolved only once. */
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
    List<Long> offsets = range.resolve(clients, admin, stream.start(), List.of());
    try (ControlWriter reporter = new ControlWriter(clients)) {
      reporter.report(new StreamStart(stream.table(), feed.topicId(), spelling, offsets));
      reporter.flush();
    }
    return offsets;
  }

  /** Gives up the rebuild of a mirror whose rows will never all come. */
  void abandon(SourceTopic source) {
    TargetTable target = TargetTable.of(config, lake, source, Store.ICEBERG, SourceSample.NONE);
    new TableProvisioner(lake).abandonBuild(target.rows());
  }
}
