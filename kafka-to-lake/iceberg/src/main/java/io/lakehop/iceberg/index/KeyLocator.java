package io.lakehop.iceberg.index;

import io.lakehop.iceberg.parquet.DataFileRows;
import io.lakehop.iceberg.table.TableFiles;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.schema.TableSchema;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ObjIntConsumer;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.io.CloseableIterator;
import org.roaringbitmap.RoaringBitmap;

/**
 * The key index: finds the file and row of each key of a table, which turns an update or a delete
 * into a position delete.
 *
 * <p>It is only a cache of one snapshot plus the changes made through it, and is discarded when
 * anyone else commits. Each file has its own sorted keys, which never change, and are loaded when a
 * changed key first falls within its bounds. A lookup sorts the changed keys, and merges them with
 * each file's.
 */
public final class KeyLocator implements Closeable {
  private static final int KEYS_PER_RUN = 1 << 20;

  private final Table table;
  private final KeyMaker keys;
  private final WordPages pages;
  private final Map<LiveFile, List<KeyRun>> loaded = new LinkedHashMap<>();
  private final Set<LiveFile> unloaded = new LinkedHashSet<>();
  private final Set<LiveFile> changed = new LinkedHashSet<>();

  /** Compacted files that the next changes are likely to need. */
  private final Deque<LiveFile> expected = new ArrayDeque<>();

  /** Starts from the table's current snapshot. */
  public KeyLocator(Table table, TableSchema source, Path scratch) throws IOException {
    this.table = table;
    this.keys = KeyMaker.of(table, source);
    this.pages = new WordPages(scratch);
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

  /** Adds data files, each with its rows' keys. A row replaces all earlier rows with its key. */
  public void add(List<DataFile> files, List<KeyList> rows) throws IOException {
    KeyList all = rows.size() == 1 ? rows.get(0) : KeyList.of(rows);
    SortedKeys sorted = all.sorted(keys);
    match(all, sorted, this::delete);
    NavigableMap<Integer, LiveFile> byFirstRow = new TreeMap<>();
    for (int i = 0, first = 0; i < files.size(); first += rows.get(i).size(), i++) {
      LiveFile file = new LiveFile(files.get(i), List.of());
      byFirstRow.put(first, file);
      loaded.put(
          file,
          rows.get(i).size() == 0
              ? List.of()
              : List.of(
                  new KeyRun(pages, files.size() == 1 ? sorted : rows.get(i).sorted(keys), 0)));
    }
    for (int at = 0; at + 1 < sorted.size(); at++) {
      if (sorted.equalsNext(at)) {
        deleteAmong(byFirstRow, sorted.indexes()[at]);
      }
    }
  }

  /** Deletes every row. Call it only on a new locator. */
  public void deleteAll() {
    unloaded.forEach(file -> file.deleted().add(0, file.data().recordCount()));
    changed.addAll(unloaded);
    unloaded.clear();
  }

  public void delete(KeyList gone) throws IOException {
    match(gone, gone.sorted(keys), this::delete);
  }

  private void delete(LiveFile file, int position) {
    file.delete(position);
    changed.add(file);
  }

  /** Deletes a row that is numbered across several files. */
  private void deleteAmong(NavigableMap<Integer, LiveFile> byFirstRow, int row) {
    Map.Entry<Integer, LiveFile> file = byFirstRow.floorEntry(row);
    delete(file.getValue(), row - file.getKey());
  }

  /** The rows that have these keys. */
  public Collection<FileRows> find(KeyList wanted) throws IOException {
    Map<LiveFile, FileRows> found = new LinkedHashMap<>();
    match(
        wanted,
        wanted.sorted(keys),
        (file, position) ->
            found
                .computeIfAbsent(file, none -> new FileRows(file.data(), new RoaringBitmap()))
                .positions()
                .add(position));
    return found.values();
  }

  /** Passes on each live row that has one of the keys. */
  private void match(KeyList wanted, SortedKeys sorted, ObjIntConsumer<LiveFile> rows)
      throws IOException {
    if (sorted.size() == 0) {
      return;
    }
    if (!unloaded.isEmpty()) {
      long[] ranks = keys.ranksAreKeys() ? sorted.words() : wanted.sortedRanks();
      for (LiveFile file : unloaded.stream().filter(each -> mayHold(each.data(), ranks)).toList()) {
        load(file);
      }
    }
    loaded.forEach(
        (file, runs) ->
            runs.forEach(
                run ->
                    run.match(
                        sorted,
                        position -> {
                          if (!file.deleted().contains(position)) {
                            rows.accept(file, position);
                          }
                        })));
  }

  /** The live rows of all files but those at the given locations. */
  public List<FileRows> rowsOutside(Set<String> skipped) {
    unloaded.forEach(this::readDeletes);
    return files()
        .filter(file -> !skipped.contains(file.data().location()))
        .map(
            file ->
                new FileRows(
                    file.data(), RoaringBitmap.flip(file.deleted(), 0, file.data().recordCount())))
        .toList();
  }

  private Stream<LiveFile> files() {
    return Stream.concat(loaded.keySet().stream(), unloaded.stream());
  }

  /** The files that have lost rows since the last call. Files with no live row are forgotten. */
  public List<LiveFile> takeChanged() {
    List<LiveFile> files = List.copyOf(changed);
    files.stream().filter(LiveFile::isAllDeleted).forEach(this::forget);
    changed.clear();
    return files;
  }

  private void forget(LiveFile file) {
    unloaded.remove(file);
    loaded.getOrDefault(file, List.of()).forEach(KeyRun::free);
    loaded.remove(file);
  }

  /**
   * Replaces a compaction's inputs with its outputs. A copied row is deleted if its original has
   * been deleted since, or its input file has left the table.
   *
   * @return the inputs that were still in the table
   * @throws ValidationException if a row that the compaction left out is live again
   */
  public List<LiveFile> move(List<DataFile> outputs, RowMoves moves) {
    Map<String, LiveFile> known = new HashMap<>();
    files().forEach(file -> known.put(file.data().location(), file));
    NavigableMap<Integer, LiveFile> fresh = new TreeMap<>();
    int rows = 0;
    for (DataFile output : outputs) {
      fresh.put(rows, new LiveFile(output, List.of()));
      rows += (int) output.recordCount();
    }
    List<LiveFile> present = new ArrayList<>();
    boolean isChanging = false;
    for (RowMoves.Input input : moves.inputs()) {
      LiveFile file = known.get(input.location());
      if (file == null) {
        input.copies().forEach((int copy) -> deleteAmong(fresh, copy));
        continue;
      }
      if (unloaded.contains(file)) {
        readDeletes(file);
      } else {
        isChanging |= !file.deleted().isEmpty();
      }
      if (!file.deleted().contains(input.skipped())) {
        throw new ValidationException(
            "Rows of %s have come back since they were compacted", table.name());
      }
      RoaringBitmap.andNot(file.deleted(), input.skipped())
          .forEach((int position) -> deleteAmong(fresh, input.copyOf(position)));
      forget(file);
      present.add(file);
    }
    unloaded.addAll(fresh.values());
    expected.addAll(isChanging ? fresh.values() : List.of());
    return present;
  }

  /**
   * Loads the keys of one compacted file, so that no commit need wait for that. Returns whether
   * more are left.
   */
  public boolean settle() throws IOException {
    LiveFile file = expected.poll();
    if (file != null && unloaded.contains(file)) {
      load(file);
    }
    return !expected.isEmpty();
  }

  private boolean mayHold(DataFile file, long[] ranks) {
    int found = Arrays.binarySearch(ranks, keys.lowestRank(file));
    int first = found >= 0 ? found : -found - 1;
    return first < ranks.length && ranks[first] <= keys.highestRank(file);
  }

  private void load(LiveFile file) throws IOException {
    List<KeyRun> runs = new ArrayList<>();
    unloaded.remove(file);
    loaded.put(file, runs);
    readDeletes(file);
    try (CloseableIterator<StructLike> rows =
        DataFileRows.openUndecoded(table, file.data(), keys.schema())) {

      KeyList slice = new KeyList();
      for (int first = 0; rows.hasNext(); first += KEYS_PER_RUN) {
        slice.clear();
        while (slice.size() < KEYS_PER_RUN && rows.hasNext()) {
          slice.add(keys.of(rows.next()));
        }
        runs.add(new KeyRun(pages, slice.sorted(keys), first));
      }
    }
  }

  private void readDeletes(LiveFile file) {
    if (!file.knowsDeletes()) {
      file.learn(DataFileRows.deleted(table, file.data(), file.deleteFiles()));
    }
  }

  @Override
  public void close() throws IOException {
    pages.close();
  }
}
