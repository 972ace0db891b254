package io.lakehop.lake.commit;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.iceberg.owner.HeldBatch;
import io.lakehop.lake.consume.Step;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.lake.write.Written;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What an attempt's writers have passed to its owner. Batches leave it only as a whole commit: once
 * every partition has reached a step, or for a stream at a checkpoint. Not thread-safe.
 */
final class Inbox {
  private final TargetTable target;
  private final List<HeldBatch> batches = new ArrayList<>();
  private final List<HeldBatch> unwanted = new ArrayList<>();
  private final NavigableMap<Long, Arrival> arrivals = new TreeMap<>();
  private @Nullable Problem blocked;
  private boolean isOpened;
  private boolean isOutdated;
  private boolean isFlushed;
  private boolean isClosed;

  private record Arrival(Step step, int partitions) {}

  /**
   * The work for one call of the owner.
   *
   * @param batches to commit
   * @param step where the batches end; null if that is no cut
   * @param unwanted batches that will never be committed
   */
  record Work(
      List<HeldBatch> batches,
      @Nullable Step step,
      List<HeldBatch> unwanted,
      @Nullable Problem blocked,
      boolean isOutdated) {}

  Inbox(TargetTable target) {
    this.target = target;
  }

  /** Takes over the batches of an earlier attempt, to delete their files. */
  void inherit(Inbox earlier) {
    earlier.close();
    unwanted.addAll(earlier.unwanted);
    earlier.unwanted.clear();
  }

  void add(Written written) {
    boolean isOurs = written.target().attempt().id() == target.attempt().id();
    if (written instanceof Written.Batch batch) {
      (isOurs && !isClosed ? batches : unwanted).add(new HeldBatch(batch.changes()));
    } else if (!isOurs) {
      return;
    } else if (written instanceof Written.Reached reached && !isClosed) {
      arrivals.merge(
          reached.step().stop().number(),
          new Arrival(reached.step(), reached.partitions()),
          (some, more) -> new Arrival(some.step, some.partitions + more.partitions));
    } else if (written instanceof Written.Blocked block) {
      blocked = requireNonNullElse(blocked, block.problem());
    }
    isOpened |= written instanceof Written.Opened && isOurs;
    isOutdated |= written instanceof Written.Outdated;
  }

  /** Notes a checkpoint, at which a stream commits. */
  void checkpoint() {
    isFlushed = !target.hasCuts() && !batches.isEmpty();
  }

  /** Gives up the batches that are here and those that still come. */
  void close() {
    isClosed = true;
    isFlushed = false;
    unwanted.addAll(batches);
    batches.clear();
    arrivals.clear();
  }

  boolean hasWork() {
    return isOpened
        || isOutdated
        || isFlushed
        || blocked != null
        || !unwanted.isEmpty()
        || lastComplete() != null;
  }

  /** A slow table commits several steps at once, but passes none that is to be tagged. */
  private @Nullable Step lastComplete() {
    Step last = null;
    for (Arrival arrival : arrivals.values()) {
      if (arrival.partitions == arrival.step.ends().size()) {
        last =
            last == null ? arrival.step : new Step(arrival.step.stop(), true, last.changedAfter());
        if (last.stop().isPinned()) {
          break;
        }
      }
    }
    return last;
  }

  Work take() {
    Step step = lastComplete();
    Problem problem = step == null ? blocked : null;
    List<HeldBatch> due = new ArrayList<>();
    if (step != null) {
      batches.stream().filter(batch -> endsBy(batch, step.ends())).forEach(due::add);
      arrivals.headMap(step.stop().number(), true).clear();
    } else if (isFlushed || (problem != null && commitsUpTo(problem))) {
      due.addAll(batches);
    }
    batches.removeAll(Set.copyOf(due));
    Work work = new Work(due, step, List.copyOf(unwanted), problem, isOutdated);
    unwanted.clear();
    blocked = step == null ? null : blocked;
    isOpened = false;
    isOutdated = false;
    isFlushed = false;
    return work;
  }

  /** A replay can skip a changelog's bad record only if the table stands right before it. */
  private boolean commitsUpTo(Problem problem) {
    return !target.hasCuts() || problem.code() == ProblemCode.LOST_RECORDS;
  }

  private static boolean endsBy(HeldBatch batch, List<Long> ends) {
    return batch.ranges().entrySet().stream()
        .allMatch(range -> range.getValue().to() <= ends.get(range.getKey()));
  }

  long heapBytes() {
    long bytes = 0;
    for (HeldBatch batch : batches) {
      bytes += batch.heapBytes();
    }
    return bytes;
  }

  void spill(Path scratch) throws IOException {
    for (HeldBatch batch : batches) {
      batch.spill(scratch);
    }
  }

  /** Frees the local files, as the job ends. */
  void release() {
    close();
    unwanted.forEach(HeldBatch::release);
  }
}
