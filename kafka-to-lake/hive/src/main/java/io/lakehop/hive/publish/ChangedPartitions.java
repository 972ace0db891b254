package io.lakehop.hive.publish;

import io.lakehop.iceberg.commit.Committer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** Finds the ledger's partitions whose rows have changed, as opposed to only being compacted. */
final class ChangedPartitions {
  private ChangedPartitions() {}

  /** Whether a partition whose files differ between two snapshots may also differ in its rows. */
  static Predicate<List<String>> between(Table ledger, long earlierId, @Nullable Snapshot later) {
    List<Snapshot> steps = new ArrayList<>();
    Snapshot step = later;
    for (; step != null && step.snapshotId() != earlierId; step = parentOf(ledger, step)) {
      steps.add(step);
    }
    if (steps.stream().noneMatch(Committer::isUpkeep)
        || !Objects.equals(steps.get(steps.size() - 1).parentId(), earlierId)) {
      return partition -> true;
    }
    Set<List<String>> changed = new HashSet<>();
    for (Snapshot snapshot : steps) {
      if (!Committer.isUpkeep(snapshot)) {
        SnapshotChanges changes = SnapshotChanges.builderFor(ledger).snapshot(snapshot).build();
        Stream.of(
                changes.addedDataFiles(),
                changes.removedDataFiles(),
                changes.addedDeleteFiles(),
                changes.removedDeleteFiles())
            .forEach(files -> files.forEach(file -> changed.add(valuesOf(file))));
      }
    }
    return changed::contains;
  }

  private static @Nullable Snapshot parentOf(Table ledger, Snapshot snapshot) {
    return snapshot.parentId() == null ? null : ledger.snapshot(snapshot.parentId());
  }

  static List<String> valuesOf(ContentFile<?> file) {
    StructLike partition = file.partition();
    return IntStream.range(0, partition.size())
        .mapToObj(level -> partition.get(level, String.class))
        .toList();
  }
}
