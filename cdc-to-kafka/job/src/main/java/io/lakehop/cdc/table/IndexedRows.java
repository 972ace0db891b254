package io.lakehop.cdc.table;

import static java.util.Objects.requireNonNull;

import io.lakehop.cdc.index.IndexEntry;
import io.lakehop.cdc.index.RowIndex;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.mysql.encode.RowCells;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A table's row index, read and written by the table's columns. One thread uses it at a time. */
public final class IndexedRows {
  private final RowIndex index;
  private final List<IndexedKey> keys;
  private final SchemaHistory history;
  private final Supplier<Map<Integer, String>> defaults;
  private final Map<Integer, List<Projection>> keysByVersion = new HashMap<>();
  private final Map<List<Integer>, Projection> rowsByVersions = new HashMap<>();

  /**
   * Picks columns from the rows of one version. A column that the version lacks gets its default.
   */
  private record Projection(int[] positions, List<String> defaults) {
    String[] of(byte[] value) {
      String[] cells = RowCells.pick(value, positions);
      for (int i = 0; i < cells.length; i++) {
        cells[i] = positions[i] < 0 ? defaults.get(i) : cells[i];
      }
      return cells;
    }
  }

  public IndexedRows(RowIndex index, List<IndexedKey> keys, CapturedTable table) {
    this.index = index;
    this.keys = keys;
    this.history = table.history();
    this.defaults = table.rows()::defaults;
  }

  public RowIndex index() {
    return index;
  }

  /** Takes a record of the table's topic. */
  public void put(byte[] key, int version, byte @Nullable [] value) {
    index.put(
        new IndexEntry(key, version, value, value == null ? List.of() : terms(version, value)));
  }

  /** A row's term for each foreign key that it has a value for. */
  List<byte[]> terms(int version, byte[] value) {
    List<Projection> projections =
        keysByVersion.computeIfAbsent(
            version, from -> keys.stream().map(key -> projection(from, key.columns())).toList());
    List<byte[]> terms = new ArrayList<>(keys.size());
    for (int i = 0; i < keys.size(); i++) {
      byte[] term = keys.get(i).term(projections.get(i).of(value));
      if (term != null) {
        terms.add(term);
      }
    }
    return terms;
  }

  /** Whether some row has a text for this key that may equal texts which are spelled otherwise. */
  public boolean hasUnusual(IndexedKey key) {
    if (!key.hasText()) {
      return false;
    }
    List<IndexEntry> found = new ArrayList<>();
    index.forEachWith(key.unusual(), entry -> !found.add(entry));
    if (found.isEmpty()) {
      index.takeEachWith(key.unusual(), none -> true);
    }
    return !found.isEmpty();
  }

  /** A live entry's cells, as the table's present schema has them. */
  public String[] cells(IndexEntry entry) {
    TableSchema now = requireNonNull(history.last());
    return rowsByVersions
        .computeIfAbsent(
            List.of(entry.version(), now.version()),
            none -> projection(entry.version(), Column.ids(now.columns())))
        .of(requireNonNull(entry.value()));
  }

  /** The cells of the row that has a key, if there is one. */
  public String @Nullable [] row(byte[] key) {
    IndexEntry entry = index.get(key);
    return entry == null ? null : cells(entry);
  }

  private Projection projection(int version, List<Integer> columns) {
    List<Integer> stored = Column.ids(history.version(version).columns());
    return new Projection(
        columns.stream().mapToInt(stored::indexOf).toArray(),
        columns.stream().map(id -> defaults.get().getOrDefault(id, RowCells.NULL)).toList());
  }
}
