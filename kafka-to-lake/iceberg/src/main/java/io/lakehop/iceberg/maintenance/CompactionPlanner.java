package io.lakehop.iceberg.maintenance;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.iceberg.util.PartitionMap;

/**
 * Chooses groups of files to compact. Each group is from one partition, and becomes one file.
 *
 * <p>A file is rewritten once a share of its rows is deleted. Small files are merged only with
 * files of a similar size, so that each row is copied only a few times in all.
 *
 * @param limit the size of a group, in bytes
 * @param order puts files whose rows belong together side by side
 */
record CompactionPlanner(
    Map<Integer, PartitionSpec> specs, long limit, Comparator<FileScanTask> order) {
  static final int LEAST_FILES = 6;
  static final long LEAST_DELETED = 1_000;

  private static final double SMALL = 0.4;
  private static final int LEAST_GROWTH = 3;
  private static final int MOST_FILES = 64;
  private static final int MOST_GROUPS = 200;
  private static final long TINY_BYTES = 256 << 10;

  /** The key index must be updated for each row, so very narrow rows count as this wide. */
  private static final long LEAST_BYTES_PER_ROW = 32;

  /** Opening a file costs a reader about as much as reading so many rows. */
  private static final long ROWS_PER_OPENING = 20_000;

  /**
   * Plans one commit's worth of the groups that slow readers down, the most rewarding first. A file
   * is rewritten once {@code deletedShare} of its rows are deleted.
   */
  List<List<FileScanTask>> planForReaders(List<FileScanTask> files, double deletedShare) {
    List<List<FileScanTask>> groups = new ArrayList<>();
    for (List<FileScanTask> partition : byPartition(files)) {
      groups.addAll(
          pack(partition.stream().filter(file -> hasManyDeletes(file, deletedShare)).toList()));
      groups.addAll(
          merges(
              partition.stream()
                  .filter(
                      file -> !hasManyDeletes(file, deletedShare) && weight(file) < limit * SMALL)
                  .toList()));
    }
    return first(groups, Comparator.comparingDouble(group -> -reward(group)));
  }

  /**
   * Plans up to {@code most} further commits for readers, which share no file with each other or
   * with the first.
   */
  List<List<List<FileScanTask>>> planBeside(
      List<List<FileScanTask>> first, List<FileScanTask> files, double deletedShare, int most) {
    List<List<List<FileScanTask>>> commits = new ArrayList<>();
    Set<FileScanTask> rest = new LinkedHashSet<>(files);
    for (List<List<FileScanTask>> last = first; commits.size() < most; commits.add(last)) {
      last.forEach(group -> group.forEach(rest::remove));
      last = planForReaders(List.copyOf(rest), deletedShare);
      if (last.isEmpty()) {
        break;
      }
    }
    return commits;
  }

  /** Plans one commit's worth of files that must all be rewritten, the oldest first. */
  List<List<FileScanTask>> planAll(List<FileScanTask> files) {
    return first(
        byPartition(files).stream().flatMap(partition -> pack(partition).stream()).toList(),
        Comparator.comparingLong(
            group -> group.stream().mapToLong(CompactionPlanner::sequence).min().orElseThrow()));
  }

  private Collection<List<FileScanTask>> byPartition(List<FileScanTask> files) {
    PartitionMap<List<FileScanTask>> partitions = PartitionMap.create(specs);
    for (FileScanTask file : files) {
      partitions.computeIfAbsent(file.file().specId(), file.partition(), ArrayList::new).add(file);
    }
    return partitions.values();
  }

  private List<List<FileScanTask>> merges(List<FileScanTask> small) {
    if (small.size() < LEAST_FILES) {
      return List.of();
    }
    List<List<FileScanTask>> packed = pack(small);
    if (packed.size() > 1) {
      return packed.subList(0, packed.size() - 1);
    }
    List<FileScanTask> bySize =
        small.stream().sorted(Comparator.comparingLong(CompactionPlanner::weight)).toList();
    for (int count = bySize.size(); count >= LEAST_FILES; count--) {
      List<FileScanTask> group = bySize.subList(0, count);
      long largest = weight(group.get(count - 1));
      if (largest <= TINY_BYTES || largest * LEAST_GROWTH <= weight(group)) {
        return pack(group);
      }
    }
    return List.of();
  }

  private List<List<FileScanTask>> pack(List<FileScanTask> files) {
    List<List<FileScanTask>> groups = new ArrayList<>();
    List<FileScanTask> open = new ArrayList<>();
    for (FileScanTask file : files.stream().sorted(order).toList()) {
      if (open.isEmpty() || open.size() == MOST_FILES || weight(open) + weight(file) > limit) {
        open = new ArrayList<>();
        groups.add(open);
      }
      open.add(file);
    }
    return groups;
  }

  private List<List<FileScanTask>> first(
      List<List<FileScanTask>> groups, Comparator<List<FileScanTask>> rank) {
    List<List<FileScanTask>> taken = new ArrayList<>();
    long bytes = 0;
    for (List<FileScanTask> group : groups.stream().sorted(rank).limit(MOST_GROUPS).toList()) {
      if (bytes > limit / 2) {
        break;
      }
      bytes += weight(group);
      taken.add(group);
    }
    return taken;
  }

  private static boolean hasManyDeletes(FileScanTask file, double share) {
    return deleted(file) >= Math.max(LEAST_DELETED, file.file().recordCount() * share);
  }

  /** The rows that readers no longer have to read, per row that is written. */
  private static double reward(List<FileScanTask> group) {
    long deleted = group.stream().mapToLong(CompactionPlanner::deleted).sum();
    long rows = group.stream().mapToLong(file -> file.file().recordCount()).sum();
    return (deleted + (group.size() - 1.0) * ROWS_PER_OPENING) / (rows - deleted + 1);
  }

  /** Counts file-scoped deletes only. Another engine's may cover a whole partition. */
  private static long deleted(FileScanTask file) {
    return Math.min(
        file.file().recordCount(),
        file.deletes().stream()
            .filter(ContentFileUtil::isFileScoped)
            .mapToLong(DeleteFile::recordCount)
            .sum());
  }

  /** The approximate bytes of the file's live rows. */
  private static long weight(FileScanTask file) {
    long rows = Math.max(1, file.file().recordCount());
    double bytes = Math.max(file.file().fileSizeInBytes(), rows * LEAST_BYTES_PER_ROW);
    return (long) (bytes * (rows - deleted(file)) / rows);
  }

  private static long weight(List<FileScanTask> group) {
    return group.stream().mapToLong(CompactionPlanner::weight).sum();
  }

  /** The sequence number of the commit that added the file. */
  static long sequence(FileScanTask file) {
    return Objects.requireNonNullElse(file.file().fileSequenceNumber(), 0L);
  }
}
