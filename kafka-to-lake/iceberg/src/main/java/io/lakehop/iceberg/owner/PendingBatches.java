package io.lakehop.iceberg.owner;

import io.lakehop.iceberg.commit.Committer;
import io.lakehop.iceberg.commit.Stager;
import io.lakehop.iceberg.write.OffsetRange;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.io.FileIO;

/** The batches of an owner's next commit, in order. Not thread-safe. */
final class PendingBatches {
  private final List<HeldBatch> batches = new ArrayList<>();
  private boolean hasCommittedDeadLetters;
  private boolean mayHaveLanded;

  void add(HeldBatch batch) {
    batches.add(batch);
  }

  boolean isEmpty() {
    return batches.isEmpty();
  }

  /**
   * The offsets that the batches lead to. Empty unless they start at {@code from}, and have no gap.
   */
  Optional<List<Long>> after(List<Long> from) {
    List<Long> to = new ArrayList<>(from);
    for (HeldBatch batch : batches) {
      for (var range : batch.ranges().entrySet()) {
        while (to.size() <= range.getKey()) {
          to.add(0L);
        }
        if (to.set(range.getKey(), range.getValue().to()) != range.getValue().from()) {
          return Optional.empty();
        }
      }
    }
    return Optional.of(List.copyOf(to));
  }

  List<Map<Integer, OffsetRange>> ranges() {
    return batches.stream().map(HeldBatch::ranges).toList();
  }

  boolean owesDeadLetters() {
    return !hasCommittedDeadLetters && hasDeadLetters();
  }

  boolean hasDeadLetters() {
    return batches.stream().anyMatch(HeldBatch::hasDeadLetters);
  }

  void commitDeadLetters(Committer table, List<Long> from, List<Long> to) throws IOException {
    for (HeldBatch batch : batches) {
      table.stage(batch.read().deadLetters());
    }
    mayHaveLanded = true;
    table.finish(from, to, Map.of());
    hasCommittedDeadLetters = true;
  }

  /** Stages the rows for a commit, which may land from now on. Returns properties for it. */
  Map<String, String> stage(Committer table, Stager.Factory stagers) throws IOException {

    Stager stager = stagers.begin(table);
    try {
      for (HeldBatch batch : batches) {
        if (stager.previews(batch.ranges())) {
          stager.preview(batch.read());
        }
      }
      for (HeldBatch batch : batches) {
        stager.add(batch.read());
      }
      Map<String, String> properties = stager.finish();
      mayHaveLanded = true;
      return properties;
    } catch (IOException | RuntimeException e) {
      stager.abandon();
      throw e;
    }
  }

  /** Notes that the last commit surely did not land. Dead letters may have, in their own commit. */
  void wereRefused() {
    mayHaveLanded &= hasDeadLetters();
  }

  /** Forgets the batches after their commit, and returns how many records they had. */
  long landed() {
    long records =
        ranges().stream()
            .flatMap(ranges -> ranges.values().stream())
            .mapToLong(OffsetRange::records)
            .sum();
    clear();
    return records;
  }

  /** Forgets the batches, and deletes their files unless a commit may hold those. */
  void drop(FileIO io) {
    if (!mayHaveLanded) {
      batches.forEach(batch -> batch.discard(io));
    }
    clear();
  }

  private void clear() {
    batches.forEach(HeldBatch::release);
    batches.clear();
    hasCommittedDeadLetters = false;
    mayHaveLanded = false;
  }
}
