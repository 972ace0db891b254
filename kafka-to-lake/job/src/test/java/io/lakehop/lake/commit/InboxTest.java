package io.lakehop.lake.commit;

import static io.lakehop.lake.consume.SampleCuts.step;
import static io.lakehop.lake.consume.SampleCuts.target;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.iceberg.owner.HeldBatch;
import io.lakehop.iceberg.write.ChangeBatch;
import io.lakehop.iceberg.write.Changes;
import io.lakehop.iceberg.write.OffsetRange;
import io.lakehop.lake.consume.Step;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.lake.write.Written;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.schema.Mode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class InboxTest {
  private static final TargetTable MIRROR = target(Mode.MIRROR, 2);
  private static final Problem FAILED = new Problem(ProblemCode.WRITE_FAILED, "failed");

  private final Inbox inbox = new Inbox(MIRROR);

  private static Written batch(TargetTable target, int partition, long from, long to) {
    OffsetRange range = new OffsetRange(from, to, to - from, OffsetRange.NO_TIME);
    return new Written.Batch(
        target, new ChangeBatch(Map.of(partition, range), Changes.none(), Changes.none()));
  }

  @Test
  void aCheckpointCommitsAStreamButNoMirror() {
    TargetTable stream = target(Mode.STREAM, 2);
    Inbox ofStream = new Inbox(stream);
    ofStream.add(batch(stream, 0, 0, 5));
    inbox.add(batch(MIRROR, 0, 0, 5));
    assertThat(ofStream.hasWork()).isFalse();
    ofStream.checkpoint();
    inbox.checkpoint();
    assertThat(inbox.hasWork()).isFalse();
    assertThat(ofStream.take().batches()).hasSize(1);
  }

  @Test
  void aBlockComesAfterTheLastWholeCutAndCommitsNothingPastIt() {
    inbox.add(batch(MIRROR, 0, 0, 5));
    inbox.add(new Written.Reached(MIRROR, step(1, false, 5L, 0L), 2));
    inbox.add(batch(MIRROR, 0, 5, 7));
    inbox.add(new Written.Blocked(MIRROR, FAILED));
    Inbox.Work first = inbox.take();
    assertThat(first.batches()).hasSize(1);
    assertThat(first.blocked()).isNull();
    Inbox.Work second = inbox.take();
    assertThat(second.batches()).isEmpty();
    assertThat(second.blocked()).isEqualTo(FAILED);
  }

  @Test
  void anEarlierAttemptCompletesNoCutAndItsFilesAreDeleted() {
    TargetTable earlier = target(Mode.MIRROR, 1);
    Inbox before = new Inbox(earlier);
    before.add(batch(earlier, 0, 0, 2));
    inbox.inherit(before);
    inbox.add(batch(earlier, 0, 2, 5));
    inbox.add(new Written.Reached(earlier, step(1, false, 5L, 0L), 1));
    inbox.add(new Written.Reached(MIRROR, step(1, false, 5L, 0L), 1));
    inbox.add(new Written.Blocked(earlier, FAILED));
    Inbox.Work work = inbox.take();
    assertThat(work).isEqualTo(new Inbox.Work(List.of(), null, work.unwanted(), null, false));
    assertThat(work.unwanted()).hasSize(2);
  }

  @Test
  void aClosedInboxCommitsNothing() {
    inbox.close();
    inbox.add(batch(MIRROR, 0, 0, 5));
    inbox.add(new Written.Reached(MIRROR, step(1, false, 5L, 0L), 2));
    Inbox.Work work = inbox.take();
    assertThat(work.step()).isNull();
    assertThat(work.unwanted()).hasSize(1);
  }

  /** Two writers, with a partition each, and the owner all go at their own pace. */
  @Property(tries = 300)
  void eachCommitEndsExactlyAtACutAndPassesNoPinnedOne(@ForAll long seed) {
    Random random = new Random(seed);
    List<Queue<Written>> writers = List.of(new ArrayDeque<>(), new ArrayDeque<>());
    List<Step> steps = new ArrayList<>();
    long[] ends = new long[2];
    for (int number = 1; number <= 20; number++) {
      for (int i = 0; i < 2; i++) {
        for (int batches = random.nextInt(3); batches > 0; batches--) {
          writers.get(i).add(batch(MIRROR, i, ends[i], ends[i] + 3));
          ends[i] += 3;
        }
      }
      Step step = step(number, number == 20 || random.nextInt(5) == 0, ends[0], ends[1]);
      steps.add(step);
      writers.forEach(writer -> writer.add(new Written.Reached(MIRROR, step, 1)));
    }
    Inbox owners = new Inbox(MIRROR);
    List<Long> offsets = new ArrayList<>(List.of(0L, 0L));
    List<Long> cuts = new ArrayList<>(List.of(0L));
    while (owners.hasWork() || writers.stream().anyMatch(writer -> !writer.isEmpty())) {
      Written next = writers.get(random.nextInt(2)).poll();
      if (next != null) {
        owners.add(next);
      }
      if (owners.hasWork() && random.nextInt(10) == 0) {
        Inbox.Work work = owners.take();
        for (HeldBatch batch : work.batches()) {
          batch
              .ranges()
              .forEach(
                  (i, range) -> assertThat(offsets.set(i, range.to())).isEqualTo(range.from()));
        }
        assertThat(offsets).isEqualTo(work.step().ends());
        assertThat(work.step().changedAfter()).isEqualTo(cuts.get(cuts.size() - 1));
        cuts.add(work.step().stop().number());
      }
    }
    assertThat(cuts)
        .containsAll(
            steps.stream()
                .filter(step -> step.stop().isPinned())
                .map(step -> step.stop().number())
                .toList());
  }
}
