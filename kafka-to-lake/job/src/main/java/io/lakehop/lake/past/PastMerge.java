package io.lakehop.lake.past;

import static java.util.Objects.requireNonNull;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.commit.Committer;
import io.lakehop.iceberg.commit.Stager;
import io.lakehop.iceberg.index.FileRows;
import io.lakehop.iceberg.index.Key;
import io.lakehop.iceberg.index.KeyList;
import io.lakehop.iceberg.table.AddedColumns;
import io.lakehop.iceberg.table.Keeps;
import io.lakehop.iceberg.table.Restatement;
import io.lakehop.iceberg.table.StoredCut;
import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.iceberg.table.TableLayout;
import io.lakehop.iceberg.write.ChangeBatch;
import io.lakehop.iceberg.write.OffsetRange;
import io.lakehop.kafka.protocol.RowHeaders;
import io.lakehop.lake.decode.ChangeColumns;
import io.lakehop.lake.table.MergedTopics;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.Offsets;
import io.lakehop.model.position.Operation;
import io.lakehop.model.schema.Mode;
import java.io.DataInputStream;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stages one commit of a table that keeps past rows. It gathers records by key, reads back the rows
 * that they replace, and writes what the table's {@link PastRules} make of both. It takes as many
 * records at a time as its memory holds.
 */
public final class PastMerge implements Stager {
  /** The table property that has the commit time up to which versions may be missing. */
  public static final String MISSING_UNTIL = "lakehop.versions-missing-until";

  private static final Logger LOG = LoggerFactory.getLogger(PastMerge.class);

  /** A few tables commit at once, and each holds both records and rows. */
  private static final long BUDGET = Runtime.getRuntime().maxMemory() / 32;

  private final TargetTable target;
  private final Committer committer;
  private final @Nullable Restatement restatement;
  private final TableRows rows;
  private final PastRules rules;
  private final SortedOutput output;
  private final long compactedBefore;
  private final long endTime;
  private final Map<Key, List<Change>> byKey = new HashMap<>();
  private final Set<String> restatedFiles = new HashSet<>();
  private boolean isInEarlierGenerations = true;
  private long bytes;
  private long missingUntil;

  private PastMerge(
      Lake lake,
      TargetTable target,
      Committer committer,
      @Nullable Restatement restatement,
      Supplier<Duration> compactionLag) {
    this.target = target;
    this.committer = committer;
    this.restatement = restatement;
    this.rows = new TableRows(target, committer.table());
    this.output = new SortedOutput(lake, committer, rows, BUDGET);
    boolean isHistory = target.rows().keeps() == Keeps.VERSIONS;
    long startedAt = target.feed().startedAt();
    this.compactedBefore =
        isHistory ? System.currentTimeMillis() - compactionLag.get().toMillis() : 0;
    // A row that is gone was there at the table's last cut, and left as its generation ended, or
    // soon after that cut.
    long lastCut =
        StoredCut.of(committer.table())
            .map(StoredCut::time)
            .orElse(StoredOffsets.committedAt(committer.table()));
    this.endTime = startedAt >= lastCut * 1000 ? startedAt : (lastCut + 1) * 1000;
    Schema schema = rows.schema();
    ChangeColumns columns = ChangeColumns.of(target.rows(), schema);
    this.rules =
        isHistory
            ? new RowVersions(
                rows,
                requireNonNull(columns),
                TableLayout.positionOf(schema, AddedColumns.VALID_TO),
                TableLayout.positionOf(schema, AddedColumns.GAP_BEFORE),
                restatement,
                startedAt,
                compactedBefore)
            : new DeletedRows(
                rows, columns, TableLayout.positionOf(schema, AddedColumns.DELETED_AT));
  }

  /**
   * How a table's batches are staged.
   *
   * @param isWhole whether the batches have every row, though the table has no restatement due
   * @param compactionLag gives the least age of a record that Kafka may compact
   */
  public static Stager.Factory stagers(
      Lake lake, TargetTable target, boolean isWhole, Supplier<Duration> compactionLag) {
    if (target.feed().mode() == Mode.STREAM_MIRROR) {
      return committer -> new PatchMerge(lake, target, committer);
    }
    if (target.source() instanceof MergedTopics merged && target.feed().mode() == Mode.MIRROR) {
      return committer -> new ShardReplacement(merged, committer);
    }
    if (target.rows().keeps() == Keeps.NOTHING) {
      return Stager.Factory.OF_FILES;
    }
    return committer ->
        new PastMerge(
            lake,
            target,
            committer,
            Restatement.dueIn(committer.table())
                .orElse(isWhole ? new Restatement(List.of()) : null),
            compactionLag);
  }

  /**
   * The records of earlier generations go first. A key that gained a column has changed its
   * partition.
   */
  @Override
  public boolean previews(Map<Integer, OffsetRange> ranges) {
    return ranges.entrySet().stream()
        .anyMatch(
            range ->
                range.getValue().from() < Offsets.of(target.feed().firstOffsets(), range.getKey()));
  }

  @Override
  public void preview(ChangeBatch batch) throws IOException {
    take(batch);
  }

  @Override
  public void add(ChangeBatch batch) throws IOException {
    if (isInEarlierGenerations) {
      merge();
      isInEarlierGenerations = false;
    }
    take(batch);
  }

  private void take(ChangeBatch batch) throws IOException {
    DataInputStream records = batch.records().open();
    while (records.available() > 0) {
      take(Change.readFrom(records));
      if (bytes > BUDGET) {
        merge();
      }
    }
  }

  private void take(Change change) {
    boolean isEarlier = change.isBelow(target.feed().firstOffsets());
    if (isEarlier != isInEarlierGenerations
        || (!isEarlier && change.version == RowHeaders.EARLIER_GENERATION)) {
      return;
    }
    Key key;
    try {
      key = rows.keyOf(change);
      if (isEarlier && !change.isDelete()) {
        rows.rowOf(change);
      }
    } catch (IOException | TableProblem e) {
      // A new generation is the way past a record that can't be read.
      if (isEarlier) {
        return;
      }
      throw target.unreadable(change.partition, change.offset, e.getMessage());
    }
    if (change.sentAt < compactedBefore
        && (restatement == null || !change.isBelow(restatement.applied()))) {
      missingUntil = Math.max(missingUntil, change.micros);
    }
    append(byKey.computeIfAbsent(key, none -> new ArrayList<>(1)), change);
    bytes += change.bytes();
  }

  /** Of a transaction's changes to one row, only their net effect was ever committed. */
  private static void append(List<Change> changes, Change next) {
    Change last = changes.isEmpty() ? null : changes.get(changes.size() - 1);
    if (last == null || !last.isInTransactionOf(next)) {
      changes.add(next);
      return;
    }
    if (!next.isDelete()) {
      next.operation = last.operation == Operation.INSERT ? Operation.INSERT : Operation.UPDATE;
    }
    changes.set(changes.size() - 1, next);
  }

  private void merge() throws IOException {
    if (byKey.isEmpty()) {
      return;
    }
    int filesBefore = output.staged().size();
    KeyList wanted = new KeyList();
    byKey.forEach(
        (key, changes) -> {
          if (rules.needsRow(changes)) {
            wanted.add(key);
          }
        });
    for (FileRows found : committer.find(wanted)) {
      rows.read(
          found,
          row -> {
            Key key = rows.keyOf(row);
            output.add(key, rules.apply(row, requireNonNull(byKey.remove(key))));
          });
    }
    List<Key> rest = byKey.keySet().stream().sorted(Comparator.comparingLong(Key::rank)).toList();
    for (Key key : rest) {
      output.add(key, rules.apply(null, requireNonNull(byKey.remove(key))));
    }
    output.flush();
    if (!isInEarlierGenerations) {
      restatedFiles.addAll(output.staged().subList(filesBefore, output.staged().size()));
    }
    bytes = 0;
  }

  @Override
  public Map<String, String> finish() throws IOException {
    merge();
    if (restatement != null) {
      for (FileRows left : committer.rowsOutside(restatedFiles)) {
        rows.read(left, row -> output.add(rows.keyOf(row), rules.end(row, endTime)));
      }
      output.flush();
    }
    if (missingUntil == 0) {
      return Map.of();
    }
    String time = Instant.EPOCH.plus(missingUntil, ChronoUnit.MICROS).toString();
    LOG.warn("Kafka may have compacted versions that {} lacks, up to {}", target.rows(), time);
    return Map.of(MISSING_UNTIL, time);
  }

  @Override
  public void abandon() {
    output.abandon();
  }
}
