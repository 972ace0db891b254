package io.lakehop.iceberg.commit;

import com.google.common.util.concurrent.MoreExecutors;
import io.lakehop.iceberg.index.FileRows;
import io.lakehop.iceberg.index.KeyList;
import io.lakehop.iceberg.index.KeyLocator;
import io.lakehop.iceberg.index.KeyMaker;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.FileNames;
import io.lakehop.iceberg.table.HiddenColumns;
import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.iceberg.table.Ownership;
import io.lakehop.iceberg.table.Restatement;
import io.lakehop.iceberg.table.StoredCut;
import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.iceberg.table.TableFiles;
import io.lakehop.iceberg.write.Changes;
import io.lakehop.iceberg.write.NewFile;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.Input;
import io.lakehop.model.process.Quietly;
import io.lakehop.model.schema.Mode;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Commits to one Iceberg table. Each commit starts with {@link #begin}, and succeeds only if the
 * table is still at that snapshot, because position deletes are valid only for that snapshot. After
 * a failure, the caller must {@link #close} the committer before it begins again.
 */
public final class Committer implements Closeable {
  /** The submission time of a writer that is not a job, and takes no part in fencing. */
  public static final long NO_JOB = 0;

  private static final Logger LOG = LoggerFactory.getLogger(Committer.class);
  private static final int MOST_CLAIMS = 5;
  private static final int KEYS_AT_ONCE = 100_000;
  private static final String JOB = "lakehop.job-submitted-at";
  private static final String UPKEEP = "lakehop.upkeep";
  private static final String ORPHANS_BEFORE = "lakehop.orphans-before";

  private final Table table;
  private final Destination destination;
  private final Input input;
  private final Path scratch;
  private final long submittedAt;
  private final long openedAtSequence;
  private FileEdits edits = new FileEdits();
  private @Nullable KeyLocator locator;
  private @Nullable Long base;

  /** {@code submittedAt} is the job's submission time. A later job fences an earlier job. */
  public Committer(
      Table table, Destination destination, Input input, Path scratch, long submittedAt) {
    this.table = table;
    this.destination = destination;
    this.input = input;
    this.scratch = scratch;
    this.submittedAt = submittedAt;
    this.openedAtSequence =
        table.currentSnapshot() == null ? 0 : table.currentSnapshot().sequenceNumber();
  }

  public Table table() {
    return table;
  }

  public Destination destination() {
    return destination;
  }

  public Input input() {
    return input;
  }

  /** Whether a snapshot is from Lakehop's table maintenance, and so changed no row. */
  public static boolean isUpkeep(Snapshot snapshot) {
    return snapshot.summary().containsKey(UPKEEP);
  }

  /**
   * Refreshes the table and returns its offsets, or empty if its rows are not from this input.
   * Throws if a job that was submitted later has committed since this committer was created.
   */
  public Optional<List<Long>> begin() throws IOException {
    table.refresh();
    Ownership.checkStillOurs(destination, table.properties());
    Long current = idOf(table.currentSnapshot());
    if (!Objects.equals(current, base)) {
      close();
    }
    base = current;
    edits = new FileEdits();
    if (submittedAt != NO_JOB && lastWriter() > submittedAt) {
      throw takenOver(command(), destination.place());
    }
    if (submittedAt != NO_JOB) {
      StoredOffsets.checkNotRolledBack(table, input, destination.schema().table());
    }
    if (HiddenColumns.mayHaveLostValues(table)) {
      throw new TableProblem(
          ProblemCode.TABLE_MOVED,
          "Another engine has rewritten its files without the columns that are yet to be shown, so it is built again from Kafka.");
    }
    return StoredOffsets.read(table, input);
  }

  /** The name of the command whose job writes the table. */
  public String command() {
    return input.mode() == Mode.DERIVED ? "derive" : "kafka-to-lake";
  }

  public static LakehopException takenOver(String command, LakeTableId place) {
    return LakehopException.setup(
        "Another %s, which was started later, has taken over lake table %s. Nothing is lost. Keep one copy of each hop running."
            .formatted(command, place));
  }

  /** If an earlier job still commits, makes an empty commit, on seeing which that job stops. */
  public void fenceEarlierJob() throws IOException {
    for (int attempt = 0;
        attempt < MOST_CLAIMS
            && begin().isPresent()
            && lastWriter() != NO_JOB
            && lastWriter() < submittedAt;
        attempt++) {
      try {
        Transaction transaction = FreshOperations.begin(table);
        commitUpkeep(transaction, transaction.newAppend(), Map.of());
      } catch (ValidationException | CommitFailedException e) {
        LOG.debug("The earlier job was first again", e);
      }
    }
  }

  private long lastWriter() {
    return StoredOffsets.lastWithOffsets(table)
        .filter(last -> last.sequenceNumber() > openedAtSequence)
        .map(last -> PropertyUtil.propertyAsLong(last.summary(), JOB, NO_JOB))
        .orElse(NO_JOB);
  }

  /** Makes the commit delete every row of the table, and those that were staged so far. */
  public void clear() throws IOException {
    close();
    edits.dropAddedRows();
    locator().deleteAll();
  }

  /**
   * Takes over the key index of the committer for the table's last schema version, if it still
   * fits.
   */
  public void inherit(Committer earlier) {
    KeyLocator keys = earlier.locator;
    if (keys != null
        && locator == null
        && earlier.base != null
        && keys.hasKeyOf(table, destination.schema())) {
      earlier.locator = null;
      locator = keys;
      base = earlier.base;
    }
  }

  /** Deletes the rows that pass a test, of those that the table had when the commit began. */
  public void deleteWhere(Expression mayMatch, Predicate<StructLike> matchesKey)
      throws IOException {
    KeyMaker keys = KeyMaker.of(table, destination.schema());
    InternalRecordWrapper internal = new InternalRecordWrapper(keys.schema().asStruct());
    KeyList found = new KeyList();
    try (CloseableIterable<Record> rows =
        IcebergGenerics.read(table)
            .project(keys.schema())
            .where(mayMatch)
            .reuseContainers()
            .build()) {
      for (Record row : rows) {
        if (matchesKey.test(row)) {
          found.add(keys.of(internal.wrap(row)));
        }
        if (found.size() == KEYS_AT_ONCE) {
          locator().delete(found);
          found = new KeyList();
        }
      }
    }
    locator().delete(found);
  }

  public void stage(Changes changes) throws IOException {
    changes.files().forEach(file -> edits.add(file.file()));
    if (!destination.isAppendOnly()) {
      KeyLocator keys = locator();
      keys.delete(changes.deleted());
      keys.add(
          changes.files().stream().map(NewFile::file).toList(),
          changes.files().stream().map(NewFile::keys).toList());
    }
  }

  /** Finds the rows that have these keys, among the table's and the staged ones. */
  public Collection<FileRows> find(KeyList keys) throws IOException {
    return locator().find(keys);
  }

  /**
   * All rows of the table and of the staged files, except those of the files at these locations.
   */
  public List<FileRows> rowsOutside(Set<String> locations) throws IOException {
    return locator().rowsOutside(locations);
  }

  private KeyLocator locator() throws IOException {
    if (locator == null) {
      locator = new KeyLocator(table, destination.schema(), scratch);
    }
    return locator;
  }

  /**
   * Commits the staged changes together with the offsets and further table properties. Throws a
   * {@link ValidationException} if another commit came first.
   */
  public void finish(List<Long> from, List<Long> to, Map<String, String> properties)
      throws IOException {
    finish(from, to, properties, null);
  }

  /** Like {@link #finish(List, List, Map)}, for changes that end at a cut. */
  public void finish(
      List<Long> from, List<Long> to, Map<String, String> properties, @Nullable StoredCut cut)
      throws IOException {
    Transaction transaction = FreshOperations.begin(table);
    if (!destination.isAppendOnly()) {
      PositionDeletes.stage(table, edits, locator().takeChanged());
    }
    SnapshotUpdate<?> update =
        destination.isAppendOnly() ? edits.asAppend(transaction) : edits.asDelta(transaction, base);
    if (cut != null) {
      cut.statedBy(table).addTo(update);
    }
    commit(transaction, update, from, to, properties);
  }

  /** Commits a snapshot that changes no row, and says that the rows stand at this cut. */
  public void relabel(StoredCut cut) {
    Transaction transaction = FreshOperations.begin(table);
    commitUpkeep(transaction, transaction.newAppend(), Map.of(), Optional.of(cut.statedBy(table)));
  }

  /**
   * Commits a compaction. Rows that were updated or deleted since it began are deleted from its
   * output, so commits in between don't invalidate it. Returns false if a rollback or another
   * engine's compaction has made it useless.
   */
  public boolean replace(CompactionResult rewrite) throws IOException {
    if (base == null || !SnapshotUtil.isAncestorOf(table, base, rewrite.snapshotId())) {
      return false;
    }
    long since = rewrite.snapshotId();
    rewrite.outputs().forEach(edits::add);
    rewrite.dangling().forEach(edits::remove);
    if (rewrite.moves() == null) {
      rewrite.inputs().forEach(input -> edits.remove(input.file(), input.deletes()));
    } else {
      since = base;
      locator()
          .move(rewrite.outputs(), rewrite.moves())
          .forEach(input -> edits.remove(input.data(), input.deleteFiles()));
      PositionDeletes.stage(table, edits, locator().takeChanged());
    }
    if (!edits.removesAny()) {
      close();
      return false;
    }
    Transaction transaction = FreshOperations.begin(table);
    commitUpkeep(transaction, edits.asRewrite(transaction, since), Map.of());
    return true;
  }

  /**
   * Loads one compacted file into the key index, and returns whether any are left. Needs no {@link
   * #begin}.
   */
  public boolean settle() throws IOException {
    return locator != null && locator.settle();
  }

  /** Drops manifest entries of removed files, whose column bounds may hold deleted values. */
  public void purgeDeletedEntries(Map<String, String> properties) {
    Transaction transaction = FreshOperations.begin(table);
    commitUpkeep(
        transaction,
        transaction
            .rewriteManifests()
            .rewriteIf(ManifestFile::hasDeletedFiles)
            .clusterBy(file -> 0),
        properties);
  }

  /**
   * Ensures that no process ever commits a Lakehop file that was written before this time, so that
   * such files can be deleted as orphans. The empty snapshot fails commits that are under way.
   */
  public void fenceFilesBefore(long epochMillis) {
    Transaction transaction = FreshOperations.begin(table);
    commitUpkeep(
        transaction,
        transaction.newAppend(),
        Map.of(ORPHANS_BEFORE, Long.toString(Math.max(epochMillis, fencedBefore()))));
  }

  private long fencedBefore() {
    return PropertyUtil.propertyAsLong(table.properties(), ORPHANS_BEFORE, 0);
  }

  private void commitUpkeep(
      Transaction transaction, SnapshotUpdate<?> update, Map<String, String> properties) {
    commitUpkeep(
        transaction,
        update,
        properties,
        StoredCut.ofRows(table).or(() -> StoredCut.of(table).map(StoredCut::inexact)));
  }

  private void commitUpkeep(
      Transaction transaction,
      SnapshotUpdate<?> update,
      Map<String, String> properties,
      Optional<StoredCut> cut) {
    List<Long> held = StoredOffsets.read(table, input).orElseThrow();
    cut.ifPresent(same -> same.addTo(update));
    Restatement.dueIn(table).ifPresent(due -> due.addTo(update));
    update.set(UPKEEP, "true");
    commit(transaction, update, held, held, properties);
  }

  private void commit(
      Transaction transaction,
      SnapshotUpdate<?> update,
      List<Long> from,
      List<Long> to,
      Map<String, String> properties) {
    long fenced = fencedBefore();
    if (edits
        .addedLocations()
        .anyMatch(file -> FileNames.madeAt(table, file).orElse(fenced) < fenced)) {
      throw new TableProblem(
          ProblemCode.TABLE_MOVED,
          "Files for %s from before %s waited so long for their commit that they count as orphans, so their rows are written again. If this repeats, check the machines' clocks."
              .formatted(destination.place(), Instant.ofEpochMilli(fenced)));
    }
    Long begunOn = base;
    update.set(JOB, Long.toString(submittedAt));
    if (TableFiles.areLocal(table)) {
      // Iceberg sleeps for 10 ms each time that it waits for its pool.
      update.scanManifestsWith(MoreExecutors.newDirectExecutorService());
    }
    update.validateWith(
        history ->
            Objects.equals(
                    idOf(history.iterator().hasNext() ? history.iterator().next() : null), begunOn)
                && StoredOffsets.isLaidOutFor(transaction.table(), input));
    base = StoredOffsets.commit(transaction, update, input, from, to, properties);
    edits.unused().forEach(file -> Quietly.close(() -> table.io().deleteFile(file.location())));
  }

  private static @Nullable Long idOf(@Nullable Snapshot snapshot) {
    return snapshot == null ? null : snapshot.snapshotId();
  }

  /** Drops the key index. The next commit builds another. */
  @Override
  public void close() throws IOException {
    if (locator != null) {
      locator.close();
      locator = null;
    }
  }
}
