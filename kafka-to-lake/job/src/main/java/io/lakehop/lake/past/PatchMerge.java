package io.lakehop.lake.past;

import static java.util.Objects.requireNonNull;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.commit.Committer;
import io.lakehop.iceberg.commit.Stager;
import io.lakehop.iceberg.index.FileRows;
import io.lakehop.iceberg.index.Key;
import io.lakehop.iceberg.index.KeyList;
import io.lakehop.iceberg.table.LakeProperties;
import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.iceberg.table.TableLayout;
import io.lakehop.iceberg.write.ChangeBatch;
import io.lakehop.lake.format.Struct;
import io.lakehop.lake.order.PackedRows;
import io.lakehop.lake.past.Patches.Patch;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.Offsets;
import io.lakehop.model.schema.TableSchema;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.iceberg.data.GenericRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stages one commit of a stream's mirror. It fills in the values that were not sent from the rows
 * before them.
 */
final class PatchMerge implements Stager {
  private static final Logger LOG = LoggerFactory.getLogger(PatchMerge.class);
  private static final int FIRST_SLICE = 500;
  private static final long BUDGET = Runtime.getRuntime().maxMemory() / 32;

  private final TargetTable target;
  private final Committer committer;
  private final TableRows rows;
  private final SortedOutput output;
  private final int[] positions;
  private final int[] keyPositions;
  private final int[] widened;
  private final List<Long> applied;
  private boolean hasUnsentValues;
  private int slice = FIRST_SLICE;

  PatchMerge(Lake lake, TargetTable target, Committer committer) {
    TableSchema schema = target.rows().schema();
    this.target = target;
    this.committer = committer;
    this.applied = StoredOffsets.read(committer.table(), target.feed()).orElse(List.of());
    this.rows = new TableRows(target, committer.table());
    this.output = new SortedOutput(lake, committer, rows, BUDGET);
    this.positions = TableLayout.positionsOf(rows.schema(), schema, schema.columns());
    this.keyPositions = TableLayout.positionsOf(rows.schema(), schema, schema.keyColumns());
    this.widened = TableLayout.widenedPositions(rows.schema(), schema);
  }

  @Override
  public void add(ChangeBatch batch) throws IOException {
    Patches patches = Patches.read(batch.records());
    if (patches.truncates()) {
      committer.clear();
    }
    committer.stage(batch.rows());
    List<Patch> all = patches.changes();
    for (int from = 0; from < all.size(); ) {
      List<Patch> some = all.subList(from, Math.min(all.size(), from + slice));
      from += some.size();
      // The values that were not sent are large ones, so the rows that were read tell how many fit.
      long bytes = apply(some);
      slice = (int) Math.max(1, Math.min(10L * slice, BUDGET * some.size() / Math.max(1, bytes)));
      slice = Math.min(slice, all.size() + FIRST_SLICE);
    }
  }

  /** Returns the memory that the rows took. */
  private long apply(List<Patch> patches) throws IOException {
    Set<Key> sources = new HashSet<>();
    KeyList wanted = new KeyList();
    for (Patch patch : patches) {
      if (patch.source != null && sources.add(keyOf(patch.source))) {
        wanted.add(keyOf(patch.source));
      }
      if (patch.source != null && isReplayed(patch) && sources.add(keyOf(patch.key))) {
        wanted.add(keyOf(patch.key));
      }
    }
    Map<Key, GenericRecord> present = new HashMap<>();
    for (FileRows found : committer.find(wanted)) {
      rows.read(found, row -> present.put(rows.keyOf(row), row));
    }
    long bytes = present.values().stream().mapToLong(TableRows::bytesOf).sum();
    Set<Key> changed = new HashSet<>();
    for (Patch patch : patches) {
      Key key = keyOf(patch.key);
      GenericRecord before = patch.source == null ? null : present.get(keyOf(patch.source));
      hasUnsentValues |= patch.source != null;
      if (patch.row == null) {
        present.remove(key);
      } else if (patch.source != null && before == null && isReplayed(patch)) {
        // The row has gone on since: to this key, or to where a later record will take it.
        if (present.computeIfPresent(key, (same, row) -> rowOf(requireNonNull(patch.row), row))
            == null) {
          continue;
        }
      } else if (patch.source != null && before == null && patch.needsSource) {
        refuse(patch);
        continue;
      } else {
        present.put(key, rowOf(patch.row, before));
      }
      changed.add(key);
    }
    for (Key key : changed) {
      GenericRecord row = present.get(key);
      output.add(key, new PastRules.Outcome(row == null ? List.of() : List.of(row), row == null));
    }
    output.flush();
    return bytes;
  }

  private boolean isReplayed(Patch patch) {
    return patch.offset < Offsets.of(applied, patch.partition);
  }

  private void refuse(Patch patch) {
    String cause =
        target.source().placeOf(patch.partition, patch.offset)
            + " has a placeholder for a value that was not sent, and the table has no row to take it from.";
    if (target.deadLetters() == null) {
      throw new TableProblem(
          ProblemCode.BAD_RECORD,
          cause
              + " To go on without that row, set `on-error: dead-letter` and restart. Then have the producer send it whole, as a snapshot does.");
    }
    LOG.warn("{} {} goes on without that row.", cause, target.rows());
  }

  private Key keyOf(byte[] packed) throws IOException {
    GenericRecord row = GenericRecord.create(rows.schema());
    PackedRows.unpack(packed, 0, packed.length, keyPositions, row);
    return rows.keyOf(row);
  }

  private GenericRecord rowOf(byte[] packed, @Nullable GenericRecord before) {
    GenericRecord row = GenericRecord.create(rows.schema());
    PackedRows.unpack(packed, 0, packed.length, positions, row);
    for (int position : positions) {
      if (row.get(position) == Struct.UNSENT) {
        row.set(position, before == null ? null : before.get(position));
      }
    }
    IntStream.of(widened).forEach(position -> TableLayout.widen(row, position));
    return row;
  }

  @Override
  public Map<String, String> finish() {
    return hasUnsentValues ? Map.of(LakeProperties.HAS_UNSENT_VALUES, "true") : Map.of();
  }

  @Override
  public void abandon() {
    output.abandon();
  }
}
