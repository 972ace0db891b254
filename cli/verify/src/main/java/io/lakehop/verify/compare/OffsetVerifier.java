package io.lakehop.verify.compare;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.catalog.TableProvisioner;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.topic.TopicRange;
import io.lakehop.lake.consume.TopicConsumer;
import io.lakehop.lake.decode.TopicRecord;
import io.lakehop.lake.table.Destinations;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.lake.write.OffsetSet;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.Feed;
import io.lakehop.model.position.Offsets;
import io.lakehop.model.schema.Mode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PrimitiveIterator;
import java.util.function.BiConsumer;
import org.apache.iceberg.Table;
import org.apache.kafka.clients.admin.Admin;

/**
 * Verifies a changelog or a stream against Kafka: each offset of the topic must be in the lake
 * exactly once, as a row or as a dead letter, and the lake must hold no other offset.
 */
final class OffsetVerifier {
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

  OffsetVerifier(
      KafkaClients clients, Lake lake, PipelineWaiter waiter, TargetTable target, int show) {
    this.clients = clients;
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
    OffsetSet dead = deadLetters();
    TopicRange range =
        TopicRange.of(clients, admin, feed)
            .orElseThrow(() -> new TableProblem(ProblemCode.LOST_TOPIC, target.lostTopic()));
    List<Long> from =
        Offsets.furthest(StoredOffsets.first(table), range.oldest())
            .subList(0, feed.endOffsets().size());
    OffsetSet inKafka = new OffsetSet();
    read(
        from,
        (partition, offset) -> {
          records++;
          inKafka.add(partition, offset);
          if (rows.contains(partition, offset) && dead.contains(partition, offset)) {
            countWrong(partition, offset, "both a row and a dead letter");
          } else if (!rows.contains(partition, offset) && !dead.contains(partition, offset)) {
            if (mayLag && offset >= Offsets.of(stored, partition)) {
              unconfirmed++;
            } else {
              countWrong(partition, offset, "missing from the lake");
            }
          }
        });
    boolean compacted =
        clients.settings(admin, feed.topic()).apply("cleanup.policy").contains("compact");
    for (OffsetSet inLake : List.of(rows, dead)) {
      checkRowsHaveRecords(inLake, inKafka, range, compacted);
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
        List.of());
  }

  /** A stream that now blocks on bad records may still have dead letters from before. */
  private OffsetSet deadLetters() throws IOException {
    if (target.feed().mode() != Mode.STREAM) {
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

  private void read(List<Long> from, BiConsumer<Integer, Long> each) throws IOException {
    List<Long> ends = target.feed().endOffsets();
    try (TopicConsumer consumer = new TopicConsumer(clients, false)) {
      consumer.readBacklog(
          target,
          from,
          fetched -> {
            for (TopicRecord change : fetched.changes()) {
              if (change.offset() < ends.get(fetched.partition())) {
                each.accept(fetched.partition(), change.offset());
              }
            }
          });
    }
  }

  /** Finds repeated and unknown offsets. Past the feed's end, an offset need only exist. */
  private void checkRowsHaveRecords(
      OffsetSet inLake, OffsetSet inKafka, TopicRange range, boolean compacted) {
    for (int partition : inLake.partitions()) {
      for (PrimitiveIterator.OfLong offsets = inLake.offsets(partition).iterator();
          offsets.hasNext(); ) {
        long offset = offsets.nextLong();
        if (inLake.containsTwice(partition, offset)) {
          countWrong(partition, offset, "more than once in the lake");
        } else if (partition < 0 || offset < 0 || offset >= Offsets.of(range.ends(), partition)) {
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

  private void countWrong(int partition, long offset, String kind) {
    wrong++;
    if (differences.size() < show) {
      Map<String, String> key = new LinkedHashMap<>();
      key.put("partition", Integer.toString(partition));
      key.put("offset", Long.toString(offset));
      differences.add(new VerifyReport.Difference(key, kind, List.of()));
    }
  }
}
