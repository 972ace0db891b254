package io.lakehop.lake.consume;

import static io.lakehop.lake.consume.SampleCuts.step;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.lake.format.TopicRecord;
import io.lakehop.model.schema.Mode;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class TableCursorTest {
  private static final int OFFSETS = 100;

  private static TableCursor cursor(int partitions) {
    TableCursor table =
        new TableCursor(
            SampleCuts.target(Mode.MIRROR, 1), new RateLimiter(0, () -> 0), new Backpressure());
    for (int number = 0; number < partitions; number++) {
      table.partitions.put(
          number, new PartitionCursor(number, new TopicPartition("topic", number), 0));
    }
    return table;
  }

  private static void hold(TableCursor table, int partition, LongStream offsets) {
    List<TopicRecord> records =
        offsets.mapToObj(at -> new TopicRecord(at, at, 1, new byte[1], new byte[1], null)).toList();
    table.partitions.get(partition).hold(records, records.get(records.size() - 1).offset() + 1);
  }

  private static Step withoutCommit(Step step) {
    return new Step(step.stop(), false, step.changedAfter());
  }

  private static List<String> release(TableCursor table) {
    List<String> passed = new ArrayList<>();
    table.release(
        fetched ->
            passed.add(
                fetched instanceof Fetched.Records records
                    ? "offsets %d to %d".formatted(records.from(), records.to())
                    : "cut " + ((Fetched.Reached) fetched).step().stop().number()));
    return passed;
  }

  @Test
  void recordsPastACutWaitForTheNextStep() {
    TableCursor table = cursor(1);
    table.add(withoutCommit(step(1, false, 3L)));
    hold(table, 0, LongStream.range(0, 8));
    assertThat(release(table)).containsExactly("offsets 0 to 3");
    assertThat(release(table)).isEmpty();
    table.add(step(2, false, 6L));
    assertThat(release(table)).containsExactly("offsets 3 to 6", "cut 2");
    assertThat(release(table)).isEmpty();
  }

  @Test
  void aStoppingJobCommitsAtNearStepsAndReadsNoFurther() {
    TableCursor table = cursor(1);
    table.add(step(1, false, 3L));
    table.add(withoutCommit(step(2, false, 50L)));
    table.finishWithin(10);
    hold(table, 0, LongStream.range(0, 8));
    assertThat(table.isFinished()).isFalse();
    assertThat(release(table)).containsExactly("offsets 0 to 3", "cut 1");
    assertThat(release(table)).isEmpty();
    assertThat(table.isFinished()).isTrue();
  }

  /** The owner counts partitions, so it would take the second report for another reader's. */
  @Test
  void aStoppingJobPassesACutOnOnceEvenIfItsCommitWasOnTheWay() {
    TableCursor table = cursor(1);
    table.add(withoutCommit(step(1, false, 3L)));
    hold(table, 0, LongStream.range(0, 3));
    table.finishWithin(10);
    assertThat(release(table)).containsExactly("offsets 0 to 3", "cut 1");
    table.add(step(1, false, 3L));
    table.finishWithin(10);
    assertThat(release(table)).isEmpty();
  }

  /** The partitions have offsets with no record, and are polled in any order and any portions. */
  @Property(tries = 300)
  void eachCutComesAfterAllRecordsBeforeItAndBeforeAllOthers(@ForAll long seed) {
    Random random = new Random(seed);
    List<List<Long>> topic = List.of(someOffsets(random), someOffsets(random));
    TableCursor table = cursor(2);
    long[] ends = new long[2];
    long[] polled = new long[2];
    List<Step> commits = new ArrayList<>();
    List<Fetched> passed = new ArrayList<>();
    for (int turn = 1; turn <= 400; turn++) {
      if (turn == 100 || (turn < 100 && random.nextInt(4) == 0)) {
        for (int i = 0; i < 2; i++) {
          ends[i] = turn == 100 ? OFFSETS : Math.min(OFFSETS, ends[i] + random.nextInt(6));
        }
        Step step = step(turn, false, ends[0], ends[1]);
        if (turn == 100 || random.nextBoolean()) {
          commits.add(step);
        }
        table.add(commits.contains(step) ? step : withoutCommit(step));
      }
      int number = random.nextInt(2);
      PartitionCursor cursor = table.partitions.get(number);
      if (cursor.isAtLimit() && random.nextInt(5) == 0) {
        cursor.dropHeld();
        polled[number] = cursor.next();
      } else if (!cursor.isAtLimit() && !cursor.isHolding()) {
        long from = polled[number];
        polled[number] = Math.min(OFFSETS, from + random.nextInt(12));
        long[] found =
            LongStream.range(from, polled[number]).filter(topic.get(number)::contains).toArray();
        if (found.length == 0) {
          cursor.hold(List.of(), polled[number]);
        } else {
          hold(table, number, LongStream.of(found));
        }
      }
      table.release(passed::add);
    }
    assertInOrder(passed, topic, commits);
  }

  private static List<Long> someOffsets(Random random) {
    return LongStream.range(0, OFFSETS).filter(any -> random.nextInt(3) > 0).boxed().toList();
  }

  private static void assertInOrder(
      List<Fetched> passed, List<List<Long>> topic, List<Step> commits) {
    List<Long> next = new ArrayList<>(List.of(0L, 0L));
    List<Step> reached = new ArrayList<>();
    for (Fetched fetched : passed) {
      if (fetched instanceof Fetched.Records records) {
        assertThat(next.set(records.partition(), records.to())).isEqualTo(records.from());
        assertThat(records.changes().stream().map(TopicRecord::offset).toList())
            .isEqualTo(
                topic.get(records.partition()).stream()
                    .filter(offset -> offset >= records.from() && offset < records.to())
                    .toList());
      } else if (fetched instanceof Fetched.Reached cut) {
        assertThat(next).isEqualTo(cut.step().ends());
        assertThat(cut.partitions()).isEqualTo(2);
        reached.add(cut.step());
      }
    }
    assertThat(reached).isEqualTo(commits);
  }
}
