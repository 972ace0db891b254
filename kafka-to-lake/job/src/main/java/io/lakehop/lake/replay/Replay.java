package io.lakehop.lake.replay;

import static java.util.Objects.requireNonNull;

import io.lakehop.hive.publish.HivePublishing;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.catalog.TableProvisioner;
import io.lakehop.iceberg.commit.Committer;
import io.lakehop.iceberg.commit.Stager;
import io.lakehop.iceberg.index.KeyList;
import io.lakehop.iceberg.owner.EventTimes;
import io.lakehop.iceberg.owner.LakeStates;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.HiddenColumns;
import io.lakehop.iceberg.table.Keeps;
import io.lakehop.iceberg.table.LakeProperties;
import io.lakehop.iceberg.table.Rebuild;
import io.lakehop.iceberg.table.Restatement;
import io.lakehop.iceberg.table.StoredCut;
import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.iceberg.write.ChangeBatch;
import io.lakehop.iceberg.write.Changes;
import io.lakehop.iceberg.write.OffsetRange;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.protocol.RowHeaders;
import io.lakehop.lake.consume.Fetched;
import io.lakehop.lake.consume.TopicCompaction;
import io.lakehop.lake.consume.TopicConsumer;
import io.lakehop.lake.format.TopicRecord;
import io.lakehop.lake.past.PastMerge;
import io.lakehop.lake.table.MergedTopics;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.lake.write.OffsetSet;
import io.lakehop.lake.write.TableWriter;
import io.lakehop.lake.write.UpsertWriter;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.Offsets;
import io.lakehop.model.position.Operation;
import io.lakehop.model.state.LakeState;
import io.lakehop.model.state.TableCut;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;

/**
 * Applies a topic to a lake table again, in one atomic commit.
 *
 * <p>In a mirror, each key that is read gets its latest row. A changelog or a stream gains the
 * records that it has no row for. The replay reads at least to the table's stored offsets, so no
 * row goes back to an older value. Its commit fails if another came first, so it undoes none.
 */
final class Replay {

  private final Lake lake;
  private final ReplayPlan plan;
  private final TargetTable target;
  private final @Nullable TableCut cut;
  private final List<Long> reached;
  private final List<Map<Integer, OffsetRange>> ranges = new ArrayList<>();
  private final List<KeyList> revived = new ArrayList<>();
  private long records;
  private boolean hasDeadLetters;

  record Result(long records, LakeState state) {}

  /** {@code cut} is where the plan ends; null for a stream. */
  Replay(Lake lake, ReplayPlan plan, @Nullable TableCut cut) {
    this.cut = cut;
    this.lake = lake;
    this.plan = plan;
    this.target = plan.target();
    this.reached = new ArrayList<>(plan.from());
  }

  /** {@code progress} gets the count of records read. Throws a {@link TableProblem} if refused. */
  Result run(Config config, Path scratch, LongConsumer progress) throws IOException {
    Destination aside = target.deadLetters();
    try (Committer rows = committer(target.rows(), scratch);
        Committer dead = aside == null ? null : committer(aside, scratch)) {
      HivePublishing hive = target.publishing(lake, Duration.ZERO, this);
      boolean fillsIn =
          target.rows().isAppendOnly() && Offsets.between(plan.from(), plan.held()) > 0;
      if (hive != null && fillsIn) {
        hive.restoreDropped();
        publish(hive);
      }
      List<Long> held = rows.begin().orElseThrow(this::overtaken);
      List<Long> deadHeld = dead == null ? List.of() : dead.begin().orElseThrow(this::overtaken);
      if (!plan.held().isEmpty() && !Offsets.padded(held, plan.held().size()).equals(plan.held())) {
        throw overtaken();
      }
      if (Restatement.dueIn(rows.table()).isPresent()) {
        throw ReplayPlan.refusal(
            "Lake table %s is being read again. Run `lakehop kafka-to-lake --until-caught-up` first."
                .formatted(target.rows().place()));
      }
      if (plan.isWholeMirror()
          && target.rows().keeps() == Keeps.NOTHING
          && hasAllRows(rows.table())) {
        rows.clear();
      }
      // Only a history asks for the compaction lag, and no replay writes one.
      Stager stager =
          PastMerge.stagers(
                  lake, target, plan.isWholeMirror() && target.feed().loaded(), () -> Duration.ZERO)
              .begin(rows);
      OffsetSet present = fillsIn ? OffsetSet.in(lake, target.rows()) : new OffsetSet();
      read(config, rows.table(), stager, dead, present, progress);
      List<Long> to = Offsets.furthest(held, reached);
      Map<String, String> properties = new HashMap<>(EventTimes.after(rows.table(), ranges));
      properties.putAll(stager.finish());
      properties.putAll(StoredOffsets.reachingBackTo(rows.table(), plan.from()));
      try {
        if (dead != null && hasDeadLetters) {
          dead.finish(deadHeld, Offsets.furthest(deadHeld, to), Map.of());
        }
        rows.finish(held, to, properties, cutAt(new KafkaClients(config)));
      } catch (ValidationException | CommitFailedException e) {
        throw overtaken();
      }
      if (target.sample().filled() && !Rebuild.isUnderWay(rows.table())) {
        HiddenColumns.show(rows.table(), target.rows());
      }
      if (dead != null && revived.stream().anyMatch(keys -> keys.size() > 0)) {
        removeRevived(dead);
      }
      if (hive != null) {
        publish(hive);
      }
      LakeState state =
          LakeStates.of(
              target.rows(), target.feed(), rows.table(), dead == null ? null : dead.table(), to);
      return new Result(records, hive == null ? state : hive.shown(state));
    }
  }

  /** A stream's mirror and a merged one may have rows or values whose records are gone. */
  private boolean hasAllRows(Table table) {
    return (target.stream() == null && !target.table().isMerged())
        || ((target.stream() == null
                || Offsets.between(StoredOffsets.first(table), plan.from()) == 0)
            && !target
                .rows()
                .options()
                .icebergProperties()
                .containsKey(LakeProperties.MAY_OUTLAST_TOPIC));
  }

  /**
   * The cut that the rows stand at. Only a table that has all of its topic's records equals MySQL.
   */
  private @Nullable StoredCut cutAt(KafkaClients clients) {

    if (cut == null) {
      return null;
    }
    boolean isWhole =
        plan.skipped() == 0 && target.feed().firstOffsets().equals(cut.feed().firstOffsets());
    try (Admin admin = clients.admin()) {
      TopicCompaction compaction = new TopicCompaction(clients, admin, target.source(), cut.feed());
      return StoredCut.of(cut, isWhole && compaction.isExact(cut, compaction::lag), 0);
    }
  }

  private Committer committer(Destination destination, Path scratch) {
    Table table = new TableProvisioner(lake).prepare(destination, target.feed());
    return new Committer(table, destination, target.feed(), scratch, Committer.NO_JOB);
  }

  /** Dead letters that now parse are removed last, so a record is always in one of the tables. */
  private void removeRevived(Committer dead) throws IOException {
    List<Long> held = dead.begin().orElseThrow(this::overtaken);
    for (KeyList keys : revived) {
      dead.stage(new Changes(List.of(), keys));
    }
    dead.finish(held, held, Map.of());
  }

  private static void publish(HivePublishing hive) {
    hive.publish(true);
    Problem problem = hive.shown().problem();
    if (problem != null) {
      throw new TableProblem(problem);
    }
  }

  private void read(
      Config config,
      Table table,
      Stager rows,
      @Nullable Committer dead,
      OffsetSet present,
      LongConsumer progress)
      throws IOException {
    KafkaClients clients = new KafkaClients(config);
    TableWriter writer = TableWriter.of(config, lake, target, table, plan.from(), present);
    try (TopicConsumer consumer = new TopicConsumer(clients, false);
        Admin admin = clients.admin()) {
      if (plan.lost() != null) {
        add(gap(plan.lost(), requireNonNull(cut)), writer);
      }
      consumer.readBacklog(
          target,
          plan.from(),
          some -> {
            add(some, writer);
            reached.set(some.partition(), some.to());
            records += some.changes().size();
            if (writer.isFull() || writer.bufferedBytes() > UpsertWriter.budget(1)) {
              stage(writer, rows, dead);
            }
            progress.accept(records);
          });
      stage(writer, rows, dead);
      if (!clients.hasTopic(admin, target.feed())) {
        throw new TableProblem(ProblemCode.LOST_TOPIC, target.lostTopic());
      }
    } finally {
      writer.abandon();
    }
  }

  /** The time of the lost changes is unknown, so the gap's row is dated by hop 1's last mark. */
  private Fetched.Records gap(ReplayPlan.Lost lost, TableCut last) {
    TopicRecord.Event event =
        new TopicRecord.Event(
            Operation.GAP.code(),
            last.position().toString(),
            Long.toString(last.time()),
            "",
            RowHeaders.gapCause(
                "Kafka no longer had some records before "
                    + Offsets.format(plan.from())
                    + ", and a replay went on without them."));
    TopicRecord record =
        new TopicRecord(
            lost.offset(),
            0,
            target.source() instanceof MergedTopics merged
                ? merged.merge().shardAt(lost.partition()).version()
                : target.feed().schemaVersion(),
            null,
            null,
            event);
    long resumesAt = plan.from().get(lost.partition());
    return new Fetched.Records(target, lost.partition(), lost.offset(), resumesAt, List.of(record));
  }

  private static void add(Fetched.Records some, TableWriter writer) throws IOException {
    Optional<Problem> problem = writer.add(some);
    if (problem.isPresent()) {
      throw new TableProblem(problem.get());
    }
  }

  private void stage(TableWriter writer, Stager rows, @Nullable Committer dead) throws IOException {
    ChangeBatch batch = writer.flush().orElse(null);
    if (batch != null) {
      rows.add(batch);
      ranges.add(batch.ranges());
      if (dead != null && !batch.deadLetters().isEmpty()) {
        dead.stage(new Changes(batch.deadLetters().files(), new KeyList()));
        hasDeadLetters |= !batch.deadLetters().files().isEmpty();
        revived.add(batch.deadLetters().deleted());
      }
    }
  }

  private TableProblem overtaken() {
    return ReplayPlan.refusal(
        "Something else committed to %s meanwhile, so the replay left it as it was. Stop kafka-to-lake and other writers, and run it again."
            .formatted(target.rows().place()));
  }
}
