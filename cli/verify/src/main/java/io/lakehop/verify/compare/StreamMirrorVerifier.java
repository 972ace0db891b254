package io.lakehop.verify.compare;

import io.lakehop.hive.publish.HiveView;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.catalog.TableProvisioner;
import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.topic.TopicRange;
import io.lakehop.lake.consume.TopicConsumer;
import io.lakehop.lake.format.BadRecord;
import io.lakehop.lake.format.TopicRecord;
import io.lakehop.lake.order.MirrorChanges;
import io.lakehop.lake.table.RecordScan;
import io.lakehop.lake.table.SourceTopic;
import io.lakehop.lake.table.StreamShapes;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.lake.write.OffsetSet;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.Store;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.config.Target;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.Offsets;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.SourceSample;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.kafka.clients.admin.Admin;

/**
 * Verifies a stream's mirror against its topic. It reads the topic up to the offsets that one
 * snapshot stores, so writes that go on meanwhile change nothing.
 */
record StreamMirrorVerifier(
    Config config, Lake lake, PipelineWaiter waiter, Path scratch, int show) {
  /** A lake table's rows, and the offsets that they stand at. */
  private record Shown(RowSource rows, List<Long> offsets) {}

  VerifyReport.Table verdict(SourceTopic.Events found, Store store, Admin admin)
      throws IOException {
    StreamConfig stream = found.stream();
    Target side = Target.of(store);
    VerifiedTable verified =
        new VerifiedTable(
            found.table(),
            side,
            TargetTable.placeOf(lake, found.table(), stream.options(), side),
            true);
    waiter.await(verified, found.feed());
    Table table = lake.find(verified.place()).orElseThrow(() -> Verifier.noTable(verified.place()));
    TopicRange range =
        found
            .range(new KafkaClients(config), admin)
            .orElseThrow(() -> new TableProblem(ProblemCode.LOST_TOPIC, stream.otherTopic()));
    SourceTopic.Events source =
        (SourceTopic.Events)
            new StreamShapes(config, lake).shaped(found, side, StreamShapes.Reading.NONE);
    TargetTable target = TargetTable.of(config, lake, source, store, SourceSample.NONE);
    if (source.before() != null
        || !TableProvisioner.continues(table, target.rows(), source.feed())) {
      throw new TableProblem(
          ProblemCode.NOT_COMPARABLE,
          "Its columns or its key are not yet the config's. Run `lakehop run --until-caught-up`.");
    }
    Shown shown = shown(table, target, verified);
    if (shown.offsets.size() > found.feed().endOffsets().size()) {
      throw new TableProblem(
          ProblemCode.NOT_COMPARABLE, "It has gained partitions meanwhile. Verify it again.");
    }
    List<Long> first = Offsets.padded(StoredOffsets.first(table), found.feed().endOffsets().size());
    boolean hasLostRecords =
        Offsets.between(first, range.oldest()) > 0
            || IntStream.range(0, first.size()).anyMatch(source::isGone);
    List<Long> from = Offsets.furthest(first, range.oldest()).subList(0, first.size());
    OffsetSet dead = OffsetVerifier.deadLetters(lake, target);
    try (TopicComparison comparison =
        new TopicComparison(target.rows().schema(), hasLostRecords, scratch, show)) {
      read(
          target.withFeed(source.feed().endingAt(Offsets.padded(shown.offsets, from.size()))),
          from,
          dead,
          comparison);
      shown.rows.scan(comparison::add);
      comparison.compare();
      long unapplied = Offsets.between(shown.offsets, found.feed().endOffsets());
      Problem problem = waiter.problem(verified).orElse(null);
      return new VerifyReport.Table(
          found.table().toString(),
          store.key(),
          VerifyReport.TOPIC,
          VerifyReport.result(problem, comparison.wrong, unapplied),
          comparison.topicRows,
          comparison.lakeRows,
          dead.rows(),
          comparison.wrong,
          0,
          0,
          unapplied,
          comparison.expired,
          comparison.differences,
          List.of(),
          problem,
          List.of(),
          Set.of());
    } catch (SQLException e) {
      throw new IllegalStateException("A lake table asks no database", e);
    }
  }

  private Shown shown(Table table, TargetTable target, VerifiedTable verified) throws IOException {
    TableSchema schema = target.rows().schema();
    if (!verified.isPublishedHive()) {
      Snapshot snapshot = table.currentSnapshot();
      return new Shown(
          snapshot == null
              ? each -> {}
              : new IcebergRows(table, schema, OptionalLong.of(snapshot.snapshotId())),
          StoredOffsets.read(table, target.feed()).orElse(List.of()));
    }
    while (true) {
      Optional<List<Long>> offsets = waiter.offsets(verified, target.feed());
      HiveView view = HiveView.of(lake, target.rows());
      if (offsets.equals(waiter.offsets(verified, target.feed()))) {
        return new Shown(new HiveRows(view, schema), offsets.orElse(List.of()));
      }
    }
  }

  private void read(TargetTable target, List<Long> from, OffsetSet dead, TopicComparison comparison)
      throws IOException {
    KafkaClients clients = new KafkaClients(config);
    SourceTopic.Events source = (SourceTopic.Events) target.source();
    MirrorChanges changes =
        new MirrorChanges(
            source.stream(),
            source.shape(),
            config.registry(),
            RecordScan.of(clients, source.stream()),
            from,
            from);
    try (TopicConsumer consumer = new TopicConsumer(clients, false)) {
      consumer.readBacklog(
          target,
          from,
          some -> {
            changes.expect(some.partition(), some.changes());
            for (TopicRecord record : some.changes()) {
              try {
                changes.accept(some.partition(), record, comparison::add);
              } catch (BadRecord bad) {
                if (!dead.contains(some.partition(), record.offset())) {
                  comparison.countWrong(
                      OffsetVerifier.difference(
                          some.partition(),
                          record.offset(),
                          "can't be applied, as " + bad.reason()));
                }
              }
            }
          });
    }
  }
}
