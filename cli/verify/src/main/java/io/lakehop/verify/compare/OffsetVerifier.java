package io.lakehop.verify.compare;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.catalog.TableProvisioner;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.topic.TopicRange;
import io.lakehop.lake.consume.TopicConsumer;
import io.lakehop.lake.decode.ChangeReader;
import io.lakehop.lake.format.BadRecord;
import io.lakehop.lake.format.TopicRecord;
import io.lakehop.lake.table.Destinations;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.lake.write.OffsetSet;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.Feed;
import io.lakehop.model.position.Offsets;
import io.lakehop.model.schema.Mode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.PrimitiveIterator;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.iceberg.Table;
import org.apache.kafka.clients.admin.Admin;

/**
 * Verifies a changelog or a stream against Kafka: each offset of the topic must be in the lake
 * exactly once, as its rows or as a dead letter, and the lake must hold no other offset.
 */
final class OffsetVerifier {
  private final Config config;
  private final KafkaClients clients;
  private final Lake lake;
  private final PipelineWaiter waiter;
  private final TargetTable target;
  private final int show;
  private final List<VerifyReport.Difference> differences = new ArrayList<>();
  private long records;
  private long wrong;
  private long unconfirmed;
  private long expired;

  OffsetVerifier(Config config, Lake lake, PipelineWaiter waiter, TargetTable target, int show) {
    this.config = config;
    this.clients = new KafkaClients(config);
    this.lake = lake;
    this.waiter = waiter;
    this.target = target;
    this.show = show;
  }

  /** Checks the records up to the end offsets of the target's feed. */
  VerifyReport.Table verdict(Admin admin) throws IOException {
    Feed feed = target.feed();
    VerifiedTable verified =
        new VerifiedTable(target.table(), target.id().target(), target.rows().place(), true);
    boolean mayLag = waiter.await(verified, feed) == PipelineWaiter.Outcome.STILL_BEHIND;
    Table table = lake.find(verified.place()).orElseThrow(() -> Verifier.noTable(verified.place()));
    TableProvisioner.continues(table, target.rows(), feed);
    List<Long> stored = waiter.offsets(verified, feed).orElse(List.of());
    OffsetSet rows = OffsetSet.in(lake, target.rows());
    OffsetSet dead = deadLetters(lake, target);
    TopicRange range =
        target
            .source()
            .range(clients, admin)
            .orElseThrow(() -> new TableProblem(ProblemCode.LOST_TOPIC, target.lostTopic()));
    List<Long> from =
        Offsets.furthest(
                target.table().isMerged() ? feed.firstOffsets() : StoredOffsets.first(table),
                range.oldest())
            .subList(0, feed.endOffsets().size());
    OffsetSet inKafka = new OffsetSet();
    StreamConfig stream = target.stream();
    ChangeReader reader = stream == null ? null : new ChangeReader(stream, config.registry());
    read(
        from,
        (partition, record) -> {
          long offset = record.offset();
          int found = rows.count(partition, offset);
          // Parsing takes most of the time, and an event with one row has no more.
          int wanted =
              reader == null
                      || stream == null
                      || (found == 1 && stream.landing() == StreamConfig.Landing.APPEND)
                  ? 1
                  : rowsOf(reader, stream, record);
          records += wanted == 0 ? 0 : 1;
          inKafka.add(partition, offset);
          if (dead.contains(partition, offset)) {
            if (found > 0) {
              countWrong(partition, offset, "both a row and a dead letter");
            }
          } else if (found > wanted) {
            countWrong(
                partition, offset, wanted == 0 ? "only in the lake" : "more than once in the lake");
          } else if (found < wanted && mayLag && offset >= Offsets.of(stored, partition)) {
            unconfirmed++;
          } else if (found < wanted) {
            countWrong(partition, offset, "missing from the lake");
          }
        });
    boolean compacted = isCompacted(feed, admin);
    for (OffsetSet inLake : List.of(rows, dead)) {
      checkRowsHaveRecords(inLake, inLake == dead, inKafka, range, compacted);
    }
    Problem problem = waiter.problem(verified).orElse(null);
    if (problem == null && !stored.isEmpty() && Offsets.between(stored, range.oldest()) > 0) {
      problem = target.lostOffsets("the offsets from " + Offsets.format(stored));
    }
    List<VerifyReport.Gap> gaps =
        feed.mode() == Mode.CHANGELOG ? ChangelogGaps.in(lake, target.rows()) : List.of();
    String result = VerifyReport.result(problem, wrong, unconfirmed);
    return new VerifyReport.Table(
        target.table().toString(),
        target.store().key(),
        VerifyReport.KAFKA,
        result.equals(VerifyReport.EQUAL) && !gaps.isEmpty() ? VerifyReport.HAS_GAPS : result,
        records,
        rows.rows(),
        dead.rows(),
        wrong,
        0,
        0,
        unconfirmed,
        expired,
        differences,
        gaps,
        problem,
        List.of(),
        Set.of());
  }

  private boolean isCompacted(Feed feed, Admin admin) {
    return feed.hasSeveralTopics()
        ? !target.table().isMerged()
        : clients.settings(admin, feed.topic()).apply("cleanup.policy").contains("compact");
  }

  /** How many rows a record gives. One that can't be read must be a row or a dead letter. */
  private static int rowsOf(ChangeReader reader, StreamConfig stream, TopicRecord record) {
    try {
      return record.value() == null && stream.format().isCdc() ? 0 : reader.read(record).size();
    } catch (BadRecord bad) {
      return 1;
    }
  }

  /** A stream that now blocks on bad records may still have dead letters from before. */
  static OffsetSet deadLetters(Lake lake, TargetTable target) throws IOException {
    if (target.stream() == null) {
      return new OffsetSet();
    }
    Destination deadLetters = Destinations.deadLettersOf(lake, target.rows());
    Table table = lake.find(deadLetters.place()).orElse(null);
    return table != null
            && table.currentSnapshot() != null
            && StoredOffsets.isOfGeneration(table, target.feed())
        ? OffsetSet.in(lake, deadLetters)
        : new OffsetSet();
  }

  private void read(List<Long> from, BiConsumer<Integer, TopicRecord> each) throws IOException {
    List<Long> ends = target.feed().endOffsets();
    try (TopicConsumer consumer = new TopicConsumer(clients, false)) {
      consumer.readBacklog(
          target,
          from,
          fetched -> {
            for (TopicRecord change : fetched.changes()) {
              if (change.offset() < ends.get(fetched.partition())) {
                each.accept(fetched.partition(), change);
              }
            }
          });
    }
  }

  /** Finds repeated and unknown offsets. Past the feed's end, an offset need only exist. */
  private void checkRowsHaveRecords(
      OffsetSet inLake, boolean isDead, OffsetSet inKafka, TopicRange range, boolean compacted) {
    for (int partition : inLake.partitions()) {
      for (PrimitiveIterator.OfLong offsets = inLake.offsets(partition).iterator();
          offsets.hasNext(); ) {
        long offset = offsets.nextLong();
        if (inLake.count(partition, offset) > 1
            && (isDead || (!inKafka.contains(partition, offset) && hasOneRowToARecord()))) {
          countWrong(partition, offset, "more than once in the lake");
        } else if (partition < 0
            || offset < 0
            || (offset >= Offsets.of(range.ends(), partition) && !isGone(partition))) {
          countWrong(partition, offset, "only in the lake");
        } else if (!inKafka.contains(partition, offset)
            && offset < Offsets.of(target.feed().endOffsets(), partition)) {
          if (compacted || offset < range.oldest().get(partition)) {
            expired++;
          } else {
            countWrong(partition, offset, "only in the lake");
          }
        }
      }
    }
    if (inLake.rowsWithNoOrigin() > 0) {
      wrong += inLake.rowsWithNoOrigin();
      differences.add(
          new VerifyReport.Difference(Map.of("offset", "NULL"), "only in the lake", List.of()));
    }
  }

  private boolean hasOneRowToARecord() {
    StreamConfig stream = target.stream();
    return stream == null || stream.format().isDelimited();
  }

  private boolean isGone(int partition) {
    return partition < target.feed().endOffsets().size() && target.source().isGone(partition);
  }

  private void countWrong(int partition, long offset, String kind) {
    if (wrong++ < show) {
      differences.add(difference(partition, offset, kind));
    }
  }

  static VerifyReport.Difference difference(int partition, long offset, String kind) {
    return VerifyReport.Difference.of(
        List.of("partition", "offset"),
        List.of(Integer.toString(partition), Long.toString(offset)),
        kind,
        List.of());
  }
}
