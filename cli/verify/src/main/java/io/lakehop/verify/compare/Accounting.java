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
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PrimitiveIterator;
import java.util.function.BiConsumer;
import org.apache.iceberg.Table;
import org.apache.kafka.clients.admin.Admin;

/**
 * Checks that a changelog or a stream has each record of its topic exactly once, as a row or as a
 * dead letter, and nothing else.
 */
final class Accounting {
  private final KafkaClients clients;
  private final Lake lake;
  private final PipelineWatch watch;
  private final TargetTable target;
  private final int show;
  private final List<Verdicts.Difference> differences = new ArrayList<>();
  private long records;
  private long wrong;
  private long unconfirmed;
  private long expired;

  Accounting(KafkaClients clients, Lake lake, PipelineWatch watch, TargetTable target, int show) {
    this.clients = clients;
    this.lake = lake;
    this.watch = watch;
    this.target = target;
    this.show = show;
  }

  /** Accounts for the records up to the ends of the target's feed. */
  Verdicts.Table verdict(Admin admin) throws IOException {
    Feed feed = target.feed();
    Watched watched = new Watched(target.table(), target.rows().place(), true);
    boolean mayLag = watch.await(watched, feed) == PipelineWatch.Outcome.STILL_BEHIND;
    Table table = lake.find(watched.place()).orElseThrow(() -> Verifier.noTable(watched.place()));
    TableProvisioner.continues(table, target.rows(), feed);
    List<Long> held = watch.offsets(watched, feed).orElse(List.of());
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
            count(partition, offset, "both a row and a dead letter");
          } else if (!rows.contains(partition, offset) && !dead.contains(partition, offset)) {
            if (mayLag && offset >= Offsets.of(held, partition)) {
              unconfirmed++;
            } else {
              count(partition, offset, "missing from the lake");
            }
          }
        });
    boolean compacted =
        clients.settings(admin, feed.topic()).apply("cleanup.policy").contains("compact");
    for (OffsetSet inLake : List.of(rows, dead)) {
      checkOrigins(inLake, inKafka, range, compacted);
    }
    Problem problem =
        watch
            .problem(watched)
            .orElse(
                !held.isEmpty() && Offsets.between(held, range.oldest()) > 0
                    ? target.lostOffsets("the offsets from " + Offsets.format(held))
                    : null);
    List<Verdicts.Gap> gaps =
        feed.mode() == Mode.CHANGELOG ? Gaps.in(lake, target.rows()) : List.of();
    String result = Verdicts.result(problem, wrong, unconfirmed);
    return new Verdicts.Table(
        target.table().toString(),
        target.store().key(),
        Verdicts.KAFKA,
        result.equals("equal") && !gaps.isEmpty() ? Verdicts.HAS_GAPS : result,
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
        problem);
  }

  /** A stream that blocks on errors now may have set some aside before. */
  private OffsetSet deadLetters() throws IOException {
    if (target.feed().mode() != Mode.STREAM) {
      return new OffsetSet();
    }
    Destination aside = Destinations.deadLettersOf(lake, target.rows());
    return lake.find(aside.place())
            .filter(
                table ->
                    table.currentSnapshot() != null
                        && StoredOffsets.isOfGeneration(table, target.feed()))
            .isPresent()
        ? OffsetSet.in(lake, aside)
        : new OffsetSet();
  }

  private void read(List<Long> from, BiConsumer<Integer, Long> each) {
    List<Long> ends = target.feed().endOffsets();
    try (TopicConsumer lane = new TopicConsumer(clients, false)) {
      lane.readBacklog(
          target,
          from,
          fetched -> {
            for (TopicRecord change : fetched.changes()) {
              if (change.offset() < ends.get(fetched.partition())) {
                each.accept(fetched.partition(), change.offset());
              }
            }
          });
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Rows that came after the feed's ends are only checked against the topic's. */
  private void checkOrigins(
      OffsetSet inLake, OffsetSet inKafka, TopicRange range, boolean compacted) {
    for (int partition : inLake.partitions()) {
      for (PrimitiveIterator.OfLong offsets = inLake.offsets(partition).iterator();
          offsets.hasNext(); ) {
        long offset = offsets.nextLong();
        if (inLake.containsTwice(partition, offset)) {
          count(partition, offset, "more than once in the lake");
        } else if (partition < 0 || offset < 0 || offset >= Offsets.of(range.ends(), partition)) {
          count(partition, offset, "only in the lake");
        } else if (!inKafka.contains(partition, offset)
            && offset < Offsets.of(target.feed().endOffsets(), partition)) {
          if (compacted || offset < range.oldest().get(partition)) {
            expired++;
          } else {
            count(partition, offset, "only in the lake");
          }
        }
      }
    }
    if (inLake.rowsWithNoOrigin() > 0) {
      wrong += inLake.rowsWithNoOrigin();
      differences.add(
          new Verdicts.Difference(Map.of("offset", "NULL"), "only in the lake", List.of()));
    }
  }

  private void count(int partition, long offset, String how) {
    wrong++;
    if (differences.size() < show) {
      Map<String, String> key = new LinkedHashMap<>();
      key.put("partition", Integer.toString(partition));
      key.put("offset", Long.toString(offset));
      differences.add(new Verdicts.Difference(key, how, List.of()));
    }
  }
}
