package io.lakehop.iceberg.index;

import static java.util.Objects.requireNonNull;

import io.lakehop.iceberg.parquet.DataFileRows;
import io.lakehop.iceberg.table.TableFiles;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.schema.TableSchema;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.io.CloseableIterable;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The key index: maps each key of a table to its file and row, which turns an update or a delete
 * into a position delete.
 *
 * <p>It is only a cache of one snapshot plus the changes made through it, and is discarded when
 * anyone else commits. A file's keys are loaded when a changed key first falls within its bounds.
 */
public final class KeyLocator implements Closeable {
  private static final int KEYS_PER_SLICE = 100_000;
  private static final int KEYS_AT_ONCE = 64;
  private static final Key UNUSED = new Key(0, 0, 0);

  private final Table table;
  private final KeyMaker keys;
  private final KeyTable locations;
  private final Map<Integer, LiveFile> loaded = new HashMap<>();
  private final List<LiveFile> unloaded = new ArrayList<>();
  private final Map<Integer, LiveFile> changed = new LinkedHashMap<>();
  private final RoaringBitmap forgotten = new RoaringBitmap();
  private @Nullable CompactionForwarding forwarding;
  private int lastFileNumber;

  /** Starts from the table's current snapshot. */
  public KeyLocator(Table table, TableSchema source, Path scratch) throws IOException {
    this.table = table;
    this.keys = KeyMaker.of(table, source);
    this.locations = new KeyTable(scratch);
    for (FileScanTask task : TableFiles.plan(keys.withBounds(table.newScan()))) {
      if (task.deletes().stream()
          .anyMatch(file -> file.content() != FileContent.POSITION_DELETES)) {
        throw new TableProblem(
            ProblemCode.DAMAGED_MIRROR,
            "Another writer has added equality deletes to it. Keep that writer off the table, and run %s."
                .formatted(source.table().resyncCommand()));
      }
      unloaded.add(new LiveFile(task.file(), List.copyOf(task.deletes())));
    }
  }

  /** Whether it still tells the keys of its table, once that has another schema version. */
  public boolean hasKeyOf(Table altered, TableSchema source) {
    return keys.schema().asStruct().equals(KeyMaker.of(altered, source).schema().asStruct());
  }

  /** Makes room in one step if more keys are coming than are known, as most must then be new. */
  public void expect(long count) throws IOException {
    if (count > locations.size()) {
      locations.reserve(count);
    }
  }

  /** Adds a data file. Its rows replace existing rows with the same keys. */
  public void add(DataFile file, KeyList rows) throws IOException {
    loadFilesThatMayHold(rows);
    int number = ++lastFileNumber;
    loaded.put(number, new LiveFile(file, List.of()));
    putAll(rows, number, 0, new RoaringBitmap());
  }

  /** Indexes a file's rows from position {@code first} on, except the skipped positions. */
  private void putAll(KeyList rows, int file, int first, RoaringBitmap skipped) throws IOException {
    for (int from = 0; from < rows.size(); from += KEYS_AT_ONCE) {
      int to = Math.min(rows.size(), from + KEYS_AT_ONCE);
      locations.fetchAhead(rows, from, to);
      for (int row = from; row < to; row++) {
        if (!skipped.contains(first + row)) {
          markDeleted(locations.put(rows.get(row), location(file, first + row)));
        }
      }
    }
  }

  /** Deletes every row. Call it only on a new locator. */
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

  /** The rows that have these keys. */
  public Collection<FileRows> find(KeyList wanted) throws IOException {
    loadFilesThatMayHold(wanted);
    Map<Integer, FileRows> found = new TreeMap<>();
    for (int i = 0; i < wanted.size(); i++) {
      long location = follow(locations.get(wanted.get(i)));
      if (location != KeyTable.ABSENT) {
        found
            .computeIfAbsent(
                fileOf(location),
                number ->
                    new FileRows(requireNonNull(loaded.get(number)).data(), new RoaringBitmap()))
            .positions()
            .add((int) location);
      }
    }
    return found.values();
  }

  /** The live rows of all files but those at the given locations. */
  public List<FileRows> rowsOutside(Set<String> skipped) {
    unloaded.forEach(this::readDeletes);
    return Stream.concat(loaded.values().stream(), unloaded.stream())
        .filter(file -> !skipped.contains(file.data().location()))
        .map(
            file ->
                new FileRows(
                    file.data(), RoaringBitmap.flip(file.deleted(), 0, file.data().recordCount())))
        .toList();
  }

  /** The files that have lost rows since the last call. Files with no live row are forgotten. */
  public List<LiveFile> takeChanged() {
    List<LiveFile> files = List.copyOf(changed.values());
    changed.forEach(
        (number, file) ->
            loaded.compute(number, (same, known) -> file.isAllDeleted() ? null : known));
    changed.clear();
    return files;
  }

  /**
   * Replaces a compaction's inputs with its outputs. A copied row is deleted if its original has
   * been deleted since, or its input file has left the table. The caller must then call {@link
   * #settle} until it returns false, or {@link #close}.
   *
   * @return the inputs that were still in the table
   * @throws ValidationException if a row that the compaction left out is live again
   */
  public List<LiveFile> move(List<DataFile> outputs, RowMoves moves) {
    CompactionForwarding next = new CompactionForwarding(moves);
    Map<Integer, LiveFile> fresh = new HashMap<>();
    for (DataFile output : outputs) {
      LiveFile file = new LiveFile(output, List.of());
      fresh.put(++lastFileNumber, file);
      next.addOutput(lastFileNumber, file);
    }
    Map<String, Integer> numbers = new HashMap<>();
    loaded.forEach((number, file) -> numbers.put(file.data().location(), number));
    Map<String, LiveFile> others = new HashMap<>();
    unloaded.forEach(file -> others.put(file.data().location(), file));
    loaded.putAll(fresh);
    List<LiveFile> present = new ArrayList<>();
    for (RowMoves.Input input : moves.inputs()) {
      Integer number = numbers.get(input.location());
      LiveFile file = number == null ? others.remove(input.location()) : loaded.remove(number);
      if (file == null) {
        input.copies().forEach((int copy) -> markDeleted(next.locationOf(copy)));
        continue;
      }
      if (number == null) {
        readDeletes(file);
      } else {
        next.addInput(number, input);
      }
      if (!file.deleted().contains(input.skipped())) {
        throw new ValidationException(
            "Rows of %s have come back since they were compacted", table.name());
      }
      RoaringBitmap.andNot(file.deleted(), input.skipped())
          .forEach((int position) -> markDeleted(next.locationOf(input.copyOf(position))));
      present.add(file);
    }
    if (unloaded.removeIf(file -> !others.containsKey(file.data().location()))) {
      // Some inputs' keys were never loaded, so the outputs are loaded on demand as well.
      loaded.keySet().removeAll(fresh.keySet());
      fresh.values().stream().filter(file -> !file.isAllDeleted()).forEach(unloaded::add);
      moves.inputs().stream()
          .map(input -> numbers.get(input.location()))
          .filter(Objects::nonNull)
          .forEach(forgotten::add);
    } else {
      forwarding = next;
    }
    return present;
  }

  /** Moves a slice of the last compaction's keys, and returns whether any are left. */
  public boolean settle() throws IOException {
    if (forwarding != null && !forwarding.settle(locations, KEYS_PER_SLICE)) {
      forwarding = null;
    }
    return forwarding != null;
  }

  static long location(int fileNumber, int row) {
    return (long) fileNumber << 32 | row;
  }

  static int fileOf(long location) {
    return (int) (location >>> 32);
  }

  /** Where an indexed row is now, after any compaction. */
  private long follow(long known) {
    if (known == KeyTable.ABSENT || forgotten.contains(fileOf(known))) {
      return KeyTable.ABSENT;
    }
    return forwarding == null ? known : forwarding.follow(known);
  }

  private void markDeleted(long known) {
    long location = follow(known);
    if (location != KeyTable.ABSENT) {
      int number = fileOf(location);
      LiveFile file = requireNonNull(loaded.get(number));
      file.delete((int) location);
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
    int found = Arrays.binarySearch(ranks, keys.lowestRank(file));
    int first = found >= 0 ? found : -found - 1;
    return first < ranks.length && ranks[first] <= keys.highestRank(file);
  }

  private void load(LiveFile file) throws IOException {
    int number = ++lastFileNumber;
    loaded.put(number, file);
    readDeletes(file);
    try (CloseableIterable<StructLike> all = DataFileRows.open(table, file.data(), keys.schema())) {
      Iterator<StructLike> rows = all.iterator();
      for (int first = 0; rows.hasNext(); first += KEYS_PER_SLICE) {
        KeyList slice = new KeyList();
        while (slice.size() < KEYS_PER_SLICE && rows.hasNext()) {
          StructLike row = rows.next();
          slice.add(file.deleted().contains(first + slice.size()) ? UNUSED : keys.of(row));
        }
        putAll(slice, number, first, file.deleted());
      }
    }
  }

  private void readDeletes(LiveFile file) {
    file.deleted().or(DataFileRows.deleted(table, file.data(), file.deleteFiles()));
  }

  @Override
  public void close() throws IOException {
    locations.close();
  }
}
