package io.lakehop.lake.consume;

import com.google.common.base.Suppliers;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.catalog.TableProvisioner;
import io.lakehop.iceberg.table.Ownership;
import io.lakehop.iceberg.table.Restatement;
import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.iceberg.table.TableComments;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlWriter;
import io.lakehop.kafka.topic.TopicRange;
import io.lakehop.lake.table.Attempt;
import io.lakehop.lake.table.ConfigMismatch;
import io.lakehop.lake.table.Lakes;
import io.lakehop.lake.table.SourceTopic;
import io.lakehop.lake.table.StreamShapes;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.StartPoint;
import io.lakehop.model.config.Store;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.Feed;
import io.lakehop.model.position.Offsets;
import io.lakehop.model.schema.Comments;
import io.lakehop.model.state.SourceSample;
import io.lakehop.model.state.StreamStart;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.iceberg.Table;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Creates or evolves a lake table for an attempt, and finds its start offsets. Thread-safe. */
record TablePreparation(
    Config config, Lake lake, KafkaClients clients, Admin admin, Supplier<Set<String>> topicIds) {
  /** Many tables that start together share one listing of the topics. */
  TablePreparation(Config config, Lake lake, KafkaClients clients, Admin admin) {
    this(
        config,
        lake,
        clients,
        admin,
        Suppliers.memoizeWithExpiration(() -> clients.allTopicIds(admin), 1, TimeUnit.SECONDS));
  }

  private static final Logger LOG = LoggerFactory.getLogger(TablePreparation.class);

  /**
   * A table as found in Kafka.
   *
   * @param start where a stream's previous new table began
   * @param routes null for a stream, which has no cuts
   */
  record Discovered(
      SourceTopic source,
      SourceSample sample,
      @Nullable StreamStart start,
      @Nullable Routes routes,
      Comments comments) {}

  /**
   * Prepares a table. With {@code topicIsDue} it waits for a missing topic, which may be new.
   *
   * @throws TableProblem if this table can't be written now. Any other exception fails the job
   */
  TableSupervisor.Start prepare(
      Discovered discovered,
      TargetTable.Id id,
      Attempt attempt,
      @Nullable Itinerary itinerary,
      boolean topicIsDue) {
    SourceTopic source = discovered.source();
    try {
      StreamShapes.Reading reading =
          attempt.lastProblem() == null ? StreamShapes.Reading.NONE : StreamShapes.Reading.NEXT;
      SourceTopic shaped = new StreamShapes(config, lake).shaped(source, id.target(), reading);
      TargetTable target =
          TargetTable.of(config, lake, shaped, id.target(), discovered.sample).in(attempt);
      Feed feed = source.feed();
      if (!topicIds.get().contains(feed.topicId())
          && !(topicIsDue ? clients.awaitTopic(admin, feed) : clients.hasTopic(admin, feed))) {
        throw new TableProblem(ProblemCode.LOST_TOPIC, target.lostTopic());
      }
      return itinerary != null && source instanceof SourceTopic.Captured captured
          ? prepareAtFirstStop(target, captured, itinerary, discovered.comments)
          : prepare(target, discovered.start, itinerary, discovered.comments);
    } catch (RuntimeException e) {
      throw new TableProblem(Lakes.problemOf(lake, source, e));
    }
  }

  /**
   * A table that has cuts of an earlier generation or schema version to stop at begins with that.
   */
  private TableSupervisor.Start prepareAtFirstStop(
      TargetTable latest, SourceTopic.Captured source, Itinerary itinerary, Comments comments) {
    Feed now = latest.feed();
    Itinerary.Position position =
        lake.findForWriting(latest.rows().place())
            .filter(table -> Ownership.isOurs(latest.rows(), table.properties()))
            .map(table -> Itinerary.Position.of(table, now))
            .orElse(Itinerary.Position.NONE);
    Feed first = itinerary.first(position, any -> true).feed();
    if (!first.hasShapeOf(now)
        && first.schemaVersion() <= now.schemaVersion()
        && first.topicId().equals(now.topicId())) {
      try {
        return prepare(latest.reading(config, lake, source.asOf(first)), null, itinerary, comments);
      } catch (TableProblem problem) {
        if (problem.problem().code().isRetryable()) {
          throw problem;
        }
        LOG.warn("{} skips the cuts of its earlier columns: {}", latest.rows(), problem.text());
      }
    }
    return prepare(latest, null, itinerary, comments);
  }

  private TableSupervisor.Start prepare(
      TargetTable found,
      @Nullable StreamStart last,
      @Nullable Itinerary itinerary,
      Comments comments) {
    Feed feed = found.feed();
    ConfigMismatch.check(config, lake, found);
    TableProvisioner provisioner = new TableProvisioner(lake);
    TargetTable target = found;
    if (found.source() instanceof SourceTopic.Events events
        && provisioner
            .findOwn(found.rows())
            .filter(own -> TableProvisioner.continues(own, found.rows(), feed))
            .isEmpty()) {
      target =
          found.withFeed(
              feed.startingAt(
                  Offsets.furthest(feed.firstOffsets(), startOf(events.stream(), feed, last)),
                  false));
    }
    Table table = provisioner.prepare(target.rows(), target.feed());
    StoredOffsets.checkNotRolledBack(table, feed, target.table());
    if (new TopicCompaction(clients, admin, target.source(), feed)
        .mayHaveLostTombstones(table, held(table, feed), Duration.ZERO)) {
      LOG.warn(
          "{} is further behind than Kafka keeps deletes, so it is built again from its topic",
          target.rows());
      table = provisioner.startOver(target.rows(), feed);
    }
    List<Long> held = held(table, feed);
    if (Offsets.between(held, feed.firstOffsets()) > 0
        && Restatement.dueIn(table).isPresent()
        && found
            .source()
            .range(clients, admin)
            .filter(range -> Offsets.between(held, range.oldest()) > 0)
            .isPresent()) {
      LOG.warn(
          "Kafka no longer has the last changes that {} lacks of its earlier rows", target.rows());
      table = provisioner.startOver(target.rows(), feed);
    }
    TableComments.copy(comments, table, target.rows());
    if (target.deadLetters() != null) {
      provisioner.prepare(target.deadLetters(), target.feed());
    }
    long firstCut = 0;
    if (itinerary != null) {
      Itinerary.Position position = Itinerary.Position.of(table, feed);
      firstCut = Math.max(position.cut(), itinerary.first(position, feed::hasShapeOf).number());
    }
    return new TableSupervisor.Start(
        target,
        Offsets.padded(held(table, feed), feed.endOffsets().size()),
        firstCut,
        Restatement.dueIn(table).isPresent());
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
