package io.lakehop.hive.publish;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.hive.files.FileColumns;
import io.lakehop.hive.files.HiveColumn;
import io.lakehop.hive.files.HiveFolder;
import io.lakehop.hive.files.HiveLayout;
import io.lakehop.iceberg.table.LakeProperties;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * What a Hive table should show, and the steps left to get there. The state is stored before any
 * step is taken, so after a crash the next publisher rolls the same steps forward.
 *
 * @param build the {@link LakeProperties#BUILD} of the ledger that the rows came from
 * @param snapshotId the published ledger snapshot; the sequence number and offsets are its too
 * @param keptColumns source columns that stay in the table, because the partition column of the
 *     same name has had a stand-in value
 * @param fileColumns the files have these columns or a prefix of them; null for the ledger's order
 */
public record PublishedState(
    int format,
    String build,
    int schemaVersion,
    long snapshotId,
    long sequence,
    List<Long> offsets,
    Set<String> keptColumns,
    List<Partition> partitions,
    List<Replaced> replaced,
    @Nullable List<String> fileColumns) {
  static final int FORMAT = 1;
  static final long NO_SNAPSHOT = -1;
  static final PublishedState NOTHING =
      new PublishedState(
          FORMAT, "", 0, NO_SNAPSHOT, 0, List.of(), Set.of(), List.of(), List.of(), null);

  /** The next thing to do for a partition. */
  public enum Step {
    /** Move its incoming files in, and tell the metastore. */
    SHOW,
    /** Run its commit policies. */
    ANNOUNCE,
    NONE
  }

  /**
   * One partition, or the whole of an unpartitioned table.
   *
   * @param home the partition's name, which gives its {@link HiveFolder#usual} folder
   * @param folder the folder that its files are in now
   * @param source for a mirror, a digest of the ledger's files that it was written from
   * @param createdAt in epoch milliseconds
   * @param incoming staged files that must be moved into its folder
   * @param quiet whether it has only been moved or rewritten since its rows last changed, in which
   *     case it is not newly registered and users' commit policies don't run
   */
  public record Partition(
      List<String> values,
      String home,
      String folder,
      long rows,
      int files,
      String source,
      long createdAt,
      boolean complete,
      List<String> incoming,
      Step step,
      boolean quiet) {

    boolean isAway() {
      return !folder.equals(HiveFolder.usual(home));
    }

    Partition from(String other) {
      return new Partition(
          values, home, folder, rows, files, other, createdAt, complete, incoming, step, quiet);
    }

    Partition movedTo(String to, int fileCount, List<String> staged) {
      return new Partition(
          values,
          home,
          to,
          rows,
          fileCount,
          source,
          createdAt,
          complete,
          List.copyOf(staged),
          Step.SHOW,
          quiet);
    }

    Partition quietly(boolean isQuiet) {
      return new Partition(
          values, home, folder, rows, files, source, createdAt, complete, incoming, step, isQuiet);
    }

    Partition at(Step next) {
      return new Partition(
          values, home, folder, rows, files, source, createdAt, complete, List.of(), next, quiet);
    }
  }

  /**
   * A partition's former files, which are kept for a while for running queries.
   *
   * @param since the epoch millisecond of the switch; 0 while the metastore may still point to them
   * @param expired whether to delete them now, before any other files enter their folder
   */
  public record Replaced(
      List<String> values,
      String home,
      String folder,
      List<String> files,
      long since,
      boolean expired) {
    Replaced expiring() {
      return new Replaced(values, home, folder, files, since, true);
    }

    Replaced keptFrom(long now) {
      return since > 0 ? this : new Replaced(values, home, folder, files, now, false);
    }
  }

  long rows() {
    return partitions.stream().mapToLong(Partition::rows).sum();
  }

  /** Whether the files and the metastore match this state. Public, since the JSON has it. */
  public boolean isPublished() {
    return partitions.stream().noneMatch(partition -> partition.step == Step.SHOW)
        && replaced.stream().allMatch(old -> old.since > 0 && !old.expired);
  }

  /** Whether the published files read correctly by position in a table with these columns. */
  boolean fits(FileColumns columns, HiveLayout layout) {
    return partitions.isEmpty()
        || columns.fit(
            requireNonNullElse(
                fileColumns, layout.columns().stream().map(HiveColumn::name).toList()));
  }

  boolean isAnnounced() {
    return partitions.stream().allMatch(partition -> partition.step == Step.NONE);
  }

  /** Whether this state comes from the ledger's current build, and not from before a rebuild. */
  boolean isOf(Table ledger) {
    return build.equals(ledger.properties().get(LakeProperties.BUILD));
  }

  /** The replaced files whose partition is gone, and which the metastore may still have. */
  List<Replaced> dropped() {
    Set<String> homes = partitions.stream().map(Partition::home).collect(Collectors.toSet());
    return replaced.stream().filter(old -> old.since == 0 && !homes.contains(old.home)).toList();
  }

  PublishedState with(List<Partition> newPartitions, List<Replaced> newReplaced) {
    return new PublishedState(
        format,
        build,
        schemaVersion,
        snapshotId,
        sequence,
        offsets,
        keptColumns,
        newPartitions,
        newReplaced,
        fileColumns);
  }
}
