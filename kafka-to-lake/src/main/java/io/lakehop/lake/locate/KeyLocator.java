package io.lakehop.lake.locate;

import static java.util.Objects.requireNonNull;

import io.lakehop.contract.error.TableProblem;
import io.lakehop.contract.wire.TableSchema;
import io.lakehop.lake.catalog.Layout;
import io.lakehop.lake.catalog.TaskRows;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Knows in which file and row each key of a table is, which turns an update or a delete into a
 * position delete.
 *
 * <p>It is only a cache of one snapshot and the changes made through it, and is thrown away when
 * anyone else commits. A file's keys are read when a changed key first falls within its bounds.
 */
public final class KeyLocator implements Closeable {
  private final Table table;
  private final KeyMaker keys;
  private final KeyTable locations;
  private final Map<Integer, LiveFile> loaded = new HashMap<>();
  private final List<LiveFile> unloaded = new ArrayList<>();
  private final Map<Integer, LiveFile> changed = new LinkedHashMap<>();
  private int lastFileNumber;

  /** Starts from the table's current snapshot. */
  public KeyLocator(Table table, TableSchema source, Path scratch) throws IOException {
    this.table = table;
    this.keys = new KeyMaker(Layout.fieldsOf(table.schema(), source, source.keyColumns()));
    this.locations = new KeyTable(scratch);
    try (CloseableIterable<FileScanTask> tasks =
        table.newScan().includeColumnStats(List.of(keys.firstColumn().name())).planFiles()) {
      for (FileScanTask task : tasks) {
        if (task.deletes().stream()
            .anyMatch(file -> file.content() != FileContent.POSITION_DELETES)) {
          throw new TableProblem(
              "Another writer has added equality deletes to it. Keep that writer off the table, and run %s."
                  .formatted(source.table().resyncCommand()));
        }
        unloaded.add(new LiveFile(task.file(), List.copyOf(task.deletes())));
      }
    }
  }

  /** Adds a file whose rows replace any that have their keys. */
  public void add(DataFile file, KeyList rows) throws IOException {
    loadFilesThatMayHold(rows);
    int number = ++lastFileNumber;
    loaded.put(number, new LiveFile(file, List.of()));
    for (int row = 0; row < rows.size(); row++) {
      markDeleted(locations.put(rows.get(row), location(number, row)));
    }
  }

  /** Deletes every row, of a locator that has not been used. */
  public void deleteAll() {
    for (LiveFile file : unloaded) {
      file.deleted().add(0, file.data().recordCount());
      changed.put(++lastFileNumber, file);
    }
    unloaded.clear();
  }

  public void delete(KeyList gone) throws IOException {
    loadFilesThatMayHold(gone);
    for (int i = 0; i < gone.size(); i++) {
      markDeleted(locations.remove(gone.get(i)));
    }
  }

  /** The files that have lost rows since the last call. One with none left is forgotten. */
  public List<LiveFile> takeChanged() {
    List<LiveFile> files = List.copyOf(changed.values());
    changed.forEach(
        (number, file) ->
            loaded.compute(number, (same, known) -> file.isAllDeleted() ? null : known));
    changed.clear();
    return files;
  }

  private static long location(int fileNumber, int row) {
    return (long) fileNumber << 32 | row;
  }

  private void markDeleted(long location) {
    if (location != KeyTable.ABSENT) {
      int number = (int) (location >>> 32);
      LiveFile file = requireNonNull(loaded.get(number));
      file.deleted().add((int) location);
      changed.putIfAbsent(number, file);
    }
  }

  private void loadFilesThatMayHold(KeyList wanted) throws IOException {
    if (unloaded.isEmpty()) {
      return;
    }
    long[] ranks = wanted.ranks().sorted().toArray();
    Map<Boolean, List<LiveFile>> needed =
        unloaded.stream().collect(Collectors.partitioningBy(file -> mayHold(file.data(), ranks)));
    List<LiveFile> files = requireNonNull(needed.get(true));
    unloaded.clear();
    unloaded.addAll(requireNonNull(needed.get(false)));
    locations.reserve(files.stream().mapToLong(file -> file.data().recordCount()).sum());
    for (LiveFile file : files) {
      load(file);
    }
  }

  private boolean mayHold(DataFile file, long[] ranks) {
    int found = Arrays.binarySearch(ranks, bound(file.lowerBounds(), Long.MIN_VALUE));
    int first = found >= 0 ? found : -found - 1;
    return first < ranks.length && ranks[first] <= bound(file.upperBounds(), Long.MAX_VALUE);
  }

  private long bound(@Nullable Map<Integer, ByteBuffer> bounds, long unknown) {
    Types.NestedField column = keys.firstColumn();
    ByteBuffer bound = bounds == null ? null : bounds.get(column.fieldId());
    return bound == null
        ? unknown
        : KeyMaker.rank(Conversions.fromByteBuffer(column.type(), bound));
  }

  private void load(LiveFile file) throws IOException {
    int number = ++lastFileNumber;
    loaded.put(number, file);
    file.deleted().or(TaskRows.deleted(table, file.data(), file.deleteFiles()));
    TaskRows.read(
        table,
        file.data(),
        file.deleted(),
        keys.schema(),
        (row, position) -> markDeleted(locations.put(keys.of(row), location(number, position))));
  }

  @Override
  public void close() throws IOException {
    locations.close();
  }
}
