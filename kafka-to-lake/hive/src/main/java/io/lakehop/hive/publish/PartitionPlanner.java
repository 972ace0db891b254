package io.lakehop.hive.publish;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.lakehop.hive.files.HiveFolder;
import io.lakehop.hive.publish.PublishedState.Partition;
import io.lakehop.hive.publish.PublishedState.Replaced;
import io.lakehop.hive.publish.PublishedState.Step;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.jspecify.annotations.Nullable;

/**
 * Plans a Hive table's next {@link PublishedState} and stages its files, unseen by readers.
 *
 * <p>A partition's current folder only ever gains files. To lose a file, the whole partition moves
 * to another folder. It takes its usual folder (its home) once it is complete and its earlier files
 * there have expired. Until then it uses a uniquely named folder.
 */
final class PartitionPlanner {
  private static final int MOST_PARTITIONS = 100_000;
  private static final int MANY_SMALL_FILES = 4;
  private static final int COPIED_PER_MERGED_BYTE = 4;

  private final HiveFolder folder;
  private final StagedFiles staging;
  private final PartitionCommit commit;
  private final PartitionWatermark.Reading watermark;
  private final long now;
  private final Map<String, Partition> partitions = new TreeMap<>();
  private final List<Replaced> replaced;
  private final Set<String> occupied = new HashSet<>();
  private final Set<String> expiredFiles = new HashSet<>();
  private final boolean ignoresCase;

  PartitionPlanner(
      PublishedState base,
      HiveFolder folder,
      StagedFiles staging,
      PartitionCommit commit,
      PartitionWatermark.Reading watermark)
      throws IOException {
    this.now = watermark.readAt();
    this.folder = folder;
    this.ignoresCase = folder.ignoresCase();
    this.staging = staging;
    this.commit = commit;
    this.watermark = watermark;
    this.replaced = new ArrayList<>(base.replaced());
    base.partitions().forEach(partition -> partitions.put(partition.home(), partition));
    base.partitions().forEach(partition -> occupied.add(folded(partition.folder())));
    replaced.stream()
        .filter(old -> !old.expired())
        .forEach(old -> occupied.add(folded(old.folder())));
    replaced.stream().filter(Replaced::expired).forEach(old -> expiredFiles.addAll(old.files()));
  }

  private String folded(String path) {
    return ignoresCase ? path.toLowerCase(Locale.ROOT) : path;
  }

  List<Partition> partitions() {
    return List.copyOf(partitions.values());
  }

  List<Replaced> replaced() {
    return List.copyOf(replaced);
  }

  /** Retires every partition, for a table that was rebuilt. */
  void clear() throws IOException {
    for (Partition partition : partitions()) {
      retire(partition);
    }
  }

  /**
   * Rewrites the partitions of a mirror whose rows in the ledger have changed.
   *
   * @param checkFiles also rewrite partitions in which someone else has added or deleted a file
   * @param rewritesAll rewrite the unchanged partitions too
   */
  void mirror(
      Map<List<String>, List<FileScanTask>> ledger,
      Predicate<List<String>> mayHaveOtherRows,
      boolean checkFiles,
      boolean rewritesAll)
      throws IOException {
    checkCount(ledger.size());
    for (Partition partition : partitions()) {
      if (!ledger.containsKey(partition.values())) {
        retire(partition);
      }
    }
    for (Map.Entry<List<String>, List<FileScanTask>> entry : ledger.entrySet()) {
      Partition old = partitions.get(commit.layout().home(entry.getKey()));
      String source = digest(entry.getValue());
      if (old == null
          || rewritesAll
          || (!old.source().equals(source) && mayHaveOtherRows.test(entry.getKey()))
          || (checkFiles && filesOf(old).size() != old.files())) {
        StagedFiles.Output output = staging.export(entry.getValue());
        Partition next = changed(old, entry.getKey(), output.rows(), source);
        relocate(
            next.quietly(
                rewritesAll
                    && isOnlyMoved(old, next)
                    && requireNonNull(old).source().equals(source)),
            output.names());
      } else {
        partitions.put(old.home(), old.from(source));
      }
    }
  }

  private static boolean isOnlyMoved(@Nullable Partition old, Partition next) {
    return old != null
        && (old.step() == Step.NONE || old.quiet())
        && old.complete() == next.complete();
  }

  /**
   * Replaces the partition values that the metastore has refused with stand-in values. The files
   * must be in their folders already, and the caller must then have all of them rewritten.
   */
  void standIn(UnaryOperator<List<String>> shown) {
    for (Partition old : partitions()) {
      List<String> values = shown.apply(old.values());
      if (!values.equals(old.values())) {
        Partition next = changed(old, values, old.rows(), old.source());
        partitions.remove(old.home());
        partitions.put(next.home(), next);
      }
    }
  }

  private static String digest(List<FileScanTask> tasks) {
    String files =
        tasks.stream()
            .flatMap(
                task ->
                    Stream.concat(
                        Stream.of(task.file().location()),
                        task.deletes().stream().map(DeleteFile::location)))
            .sorted()
            .collect(Collectors.joining("\n"));
    return UUID.nameUUIDFromBytes(files.getBytes(UTF_8)).toString();
  }

  /**
   * Adds an append-only table's staged files to their partitions. {@code rewritesAll} also rewrites
   * the existing files, for when their column order is not the table's.
   */
  void append(Map<List<String>, List<FileScanTask>> files, boolean rewritesAll) throws IOException {
    Map<List<String>, List<FileScanTask>> pending = new HashMap<>(files);
    partitions().stream()
        .filter(any -> rewritesAll)
        .forEach(each -> pending.putIfAbsent(each.values(), List.of()));
    checkCount(
        partitions.size()
            + pending.keySet().stream()
                .filter(values -> !partitions.containsKey(commit.layout().home(values)))
                .count());
    for (Map.Entry<List<String>, List<FileScanTask>> entry : pending.entrySet()) {
      Partition old = partitions.get(commit.layout().home(entry.getKey()));
      List<FileStatus> existing = old == null ? List.of() : filesOf(old);
      List<FileStatus> staged = new ArrayList<>();
      long rows = old == null || existing.isEmpty() ? 0 : old.rows();
      for (FileScanTask task : entry.getValue()) {
        staged.addAll(staging.inOrder(new Path(task.file().location())));
        rows += task.file().recordCount();
      }
      Partition next = changed(old, entry.getKey(), rows, "");
      if (rewritesAll && !existing.isEmpty()) {
        relocate(
            next.quietly(staged.isEmpty() && isOnlyMoved(old, next)),
            staging.merge(Stream.concat(existing.stream(), staged.stream()).toList()));
      } else if (!staged.isEmpty()) {
        grow(old, next, existing, staged);
      }
    }
  }

  /** Completes unchanged partitions that are due, and moves them to their usual folder if free. */
  void completePartitions(boolean appendOnly) throws IOException {
    for (Partition old : partitions()) {
      if (old.step() == Step.SHOW) {
        continue;
      }
      boolean completes = !old.complete() && commit.isDue(old.values(), old.createdAt(), watermark);
      if (!completes && !(old.isAway() && canBeHome(old))) {
        continue;
      }
      Partition next =
          changed(old, old.values(), old.rows(), old.source()).quietly(old.quiet() && !completes);
      List<FileStatus> files = filesOf(old);
      if (appendOnly && files.isEmpty()) {
        retire(old);
      } else if (appendOnly) {
        grow(old, next, files, List.of());
      } else if (old.isAway() && canBeHome(next)) {
        relocate(next, staging.copy(files));
      } else {
        partitions.put(next.home(), next);
      }
    }
  }

  /**
   * Adds staged files to a partition, and merges small files. Merging published files moves the
   * partition, which copies its large files too. So unless copies are free, it waits until the
   * small files are a fair share, which bounds all copying to a few times the table's size.
   */
  private void grow(
      @Nullable Partition old, Partition next, List<FileStatus> existing, List<FileStatus> staged)
      throws IOException {
    List<FileStatus> small =
        Stream.concat(existing.stream(), staged.stream()).filter(this::isSmall).toList();
    List<FileStatus> smallStaged = staged.stream().filter(this::isSmall).toList();
    List<FileStatus> large = existing.stream().filter(file -> !isSmall(file)).toList();
    List<String> incoming =
        new ArrayList<>(names(staged.stream().filter(file -> !isSmall(file)).toList()));
    boolean mergesStaged = smallStaged.size() >= MANY_SMALL_FILES;
    int smallIfStaying = small.size() - (mergesStaged ? smallStaged.size() - 1 : 0);
    boolean worthMoving =
        folder.copiesAreFree() || bytes(small) * COPIED_PER_MERGED_BYTE >= bytes(large);
    boolean moves =
        old == null
            || (old.isAway() && canBeHome(next))
            || (smallIfStaying >= (next.complete() && !old.complete() ? 2 : MANY_SMALL_FILES)
                && worthMoving);
    if (!moves) {
      incoming.addAll(mergesStaged ? staging.merge(smallStaged) : names(smallStaged));
      partitions.put(
          next.home(), next.movedTo(next.folder(), existing.size() + incoming.size(), incoming));
      return;
    }
    incoming.addAll(staging.copy(large));
    if (small.size() > 1) {
      incoming.addAll(staging.merge(small));
    } else {
      incoming.addAll(smallStaged.isEmpty() ? staging.copy(small) : names(smallStaged));
    }
    relocate(next, incoming);
  }

  private boolean isSmall(FileStatus file) {
    return file.getLen() < commit.layout().targetFileBytes() / 2;
  }

  private static long bytes(List<FileStatus> files) {
    return files.stream().mapToLong(FileStatus::getLen).sum();
  }

  private static List<String> names(List<FileStatus> files) {
    return files.stream().map(file -> file.getPath().getName()).toList();
  }

  /** The partition after a change, still in its old folder. */
  private Partition changed(
      @Nullable Partition old, List<String> values, long rows, String source) {
    String home = commit.layout().home(values);
    long createdAt = old == null ? now : old.createdAt();
    boolean complete =
        (old != null && old.complete()) || commit.isDue(values, createdAt, watermark);
    return new Partition(
        values,
        home,
        old == null ? home : old.folder(),
        rows,
        old == null ? 0 : old.files(),
        source,
        createdAt,
        complete,
        List.of(),
        Step.SHOW,
        false);
  }

  /** Gives a partition a new folder with these staged files. */
  private void relocate(Partition next, List<String> files) throws IOException {
    String place =
        canBeHome(next) ? HiveFolder.usual(next.home()) : HiveFolder.awayFrom(next.home());
    Partition old = partitions.get(next.home());
    if (old != null) {
      retire(old);
    }
    occupied.add(folded(place));
    partitions.put(next.home(), next.movedTo(place, files.size(), files));
  }

  /** An incomplete partition leaves its usual folder free, to move there when it completes. */
  private boolean canBeHome(Partition partition) throws IOException {
    return !occupied.contains(folded(HiveFolder.usual(partition.home())))
        && (partition.complete() || !commit.canComplete(partition.values()))
        && folder.isVacant(HiveFolder.usual(partition.home()), expiredFiles);
  }

  private void retire(Partition old) throws IOException {
    partitions.remove(old.home());
    replaced.add(
        new Replaced(old.values(), old.home(), old.folder(), names(filesOf(old)), 0, false));
  }

  private List<FileStatus> filesOf(Partition partition) throws IOException {
    return folder.dataFiles(folder.resolve(partition.folder()));
  }

  private static void checkCount(long count) {
    if (count > MOST_PARTITIONS) {
      throw new TableProblem(
          ProblemCode.BAD_SETTINGS,
          "It would have %,d partitions, and Lakehop keeps up to %,d. Choose a coarser hive.partition-by."
              .formatted(count, MOST_PARTITIONS));
    }
  }
}
