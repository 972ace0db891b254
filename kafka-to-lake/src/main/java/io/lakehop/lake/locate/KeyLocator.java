package io.lakehop.lake.locate;

import static java.util.Objects.requireNonNull;

import io.lakehop.contract.error.TableProblem;
import io.lakehop.contract.wire.TableSchema;
import io.lakehop.lake.catalog.TaskRows;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.io.CloseableIterable;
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
    this.keys = KeyMaker.of(table, source);
    this.locations = new KeyTable(scratch);
    try (CloseableIterable<FileScanTask> tasks = keys.withBounds(table.newScan()).planFiles()) {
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

  /**
   * Takes a compaction's outputs in place of its inputs. A copied row is deleted again if its
   * original has been, or if that file has left the table.
   *
   * @return the inputs that were still in the table
   */
  public List<LiveFile> move(List<DataFile> inputs, List<DataFile> outputs, Moves moves)
      throws IOException {
    Map<String, Integer> places = new HashMap<>();
    inputs.forEach(input -> places.put(input.location(), places.size()));
    @Nullable LiveFile[] sources = new LiveFile[inputs.size()];
    Set<Integer> replaced = new HashSet<>();
    loaded.forEach(
        (number, file) -> {
          Integer place = places.get(file.data().location());
          if (place != null) {
            sources[place] = file;
            replaced.add(number);
          }
        });
    loaded.keySet().removeAll(replaced);
    for (LiveFile file : unloaded) {
      Integer place = places.get(file.data().location());
      if (place != null) {
        readDeletes(file);
        sources[place] = file;
      }
    }
    unloaded.removeIf(file -> places.containsKey(file.data().location()));
    moves.rewind();
    long carried = 0;
    for (DataFile output : outputs) {
      carried += takeOver(output, moves, sources, replaced);
    }
    List<LiveFile> present = Stream.of(sources).filter(Objects::nonNull).toList();
    if (carried != present.stream().mapToLong(LiveFile::liveRows).sum()) {
      throw new ValidationException(
          "Rows of %s have come back since they were compacted", table.name());
    }
    return present;
  }

  /** Gives how many of its rows are live. If no input's keys were known, nor are its own. */
  private long takeOver(
      DataFile output, Moves moves, @Nullable LiveFile[] sources, Set<Integer> replaced)
      throws IOException {
    int number = ++lastFileNumber;
    LiveFile file = new LiveFile(output, List.of());
    boolean keepsKeys = !replaced.isEmpty();
    long[] carried = {0};
    loaded.put(number, file);
    moves.read(
        output.recordCount(),
        (row, key, input, position) -> {
          LiveFile source = sources[input];
          if (source == null || source.deleted().contains(position)) {
            markDeleted(location(number, row));
            return;
          }
          carried[0]++;
          long previous = keepsKeys ? locations.put(key, location(number, row)) : KeyTable.ABSENT;
          if (!replaced.contains((int) (previous >>> 32))) {
            markDeleted(previous);
          }
        });
    if (!keepsKeys) {
      loaded.remove(number);
      if (!file.isAllDeleted()) {
        unloaded.add(file);
      }
    }
    return carried[0];
  }

  private static long location(int fileNumber, int row) {
    return (long) fileNumber << 32 | row;
  }

  private void markDeleted(long location) {
    if (location != KeyTable.ABSENT) {
      int number = (int) (location >>> 32);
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
    TaskRows.read(
        table,
        file.data(),
        file.deleted(),
        keys.schema(),
        (row, position) -> markDeleted(locations.put(keys.of(row), location(number, position))));
  }

  private void readDeletes(LiveFile file) {
    file.deleted().or(TaskRows.deleted(table, file.data(), file.deleteFiles()));
  }

  @Override
  public void close() throws IOException {
    locations.close();
  }
}
