package io.lakehop.mysql.encode;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.Mask;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.schema.ValueType.Kind;
import io.lakehop.mysql.mask.HashKey;
import java.time.YearMonth;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Assembles cells into a row's JSON value and key, for one thread. Both encoders use it, and the
 * key is copied from the value's bytes, so a row has the same key in a snapshot and in the binlog.
 */
final class RowWriter {
  private static final byte[] NULL = "null".getBytes(US_ASCII);

  private static final byte[] NO_KEY = {};

  private final JsonBuffer value = new JsonBuffer();
  private final JsonBuffer key = new JsonBuffer();
  private final TableSchema schema;
  private final int maxBytes;
  private final byte[][] prefixes;
  private final int[] keyPositions;
  private final boolean[] inKey;
  private final Kind[] kinds;
  private final @Nullable CellHash[] hashes;
  private final int[] starts;
  private final int[] ends;
  private int zeroDates;

  /** A writer that only copies cells, and so needs no hash key. */
  static RowWriter ofMaskedCells(TableSchema schema, int maxBytes) {
    List<Column> unmasked = schema.columns().stream().map(column -> column.withMask(null)).toList();
    return new RowWriter(schema.with(schema.version(), unmasked), maxBytes, null);
  }

  RowWriter(TableSchema schema, int maxBytes, @Nullable HashKey hashKey) {
    int width = schema.columns().size();
    this.schema = schema;
    this.maxBytes = maxBytes;
    this.keyPositions = schema.keyPositions();
    this.prefixes = new byte[width][];
    this.inKey = new boolean[width];
    this.kinds = schema.columns().stream().map(column -> column.type().kind()).toArray(Kind[]::new);
    this.hashes = new CellHash[width];
    this.starts = new int[width];
    this.ends = new int[width];
    for (int column = 0; column < width; column++) {
      prefixes[column] = key.put(column == 0 ? '{' : ',').string(name(column)).put(':').take();
      Column described = schema.columns().get(column);
      if (described.mask() == Mask.HASH) {
        hashes[column] = new CellHash(described, requireNonNull(hashKey));
      }
    }
    for (int column : keyPositions) {
      inKey[column] = true;
    }
  }

  boolean isKey(int column) {
    return inKey[column];
  }

  void beginRow() {
    value.truncate(0);
    zeroDates = 0;
  }

  /** Starts a cell of at least {@code leastBytes}, and returns the buffer to write it to. */
  JsonBuffer beginCell(int column, int leastBytes) {
    checkSize((long) value.size() + (hashes[column] == null ? leastBytes : 0));
    starts[column] = value.size() + 1;
    return value.put(prefixes[column]);
  }

  /** Ends a cell: makes an impossible date NULL, marks a TIMESTAMP as UTC, and applies a hash. */
  void endCell(int column) {
    int valueAt = starts[column] - 1 + prefixes[column].length;
    Kind kind = kinds[column];
    if (value.takeLossy() && inKey[column]) {
      throw lossyKey(column);
    }
    boolean isDate = kind == Kind.DATE || kind == Kind.TIMESTAMP || kind == Kind.TIMESTAMPTZ;
    if (isDate && !isPossibleDate(valueAt + 1)) {
      if (inKey[column]) {
        throw new TableProblem(
            ProblemCode.BAD_SETTINGS,
            "Key column %s holds a zero or impossible date, and NULL in its place would merge rows. Set `columns: {zero-dates-as-text: [%s]}` for this table and restart."
                .formatted(name(column), name(column)));
      }
      value.truncate(valueAt).put(NULL);
      zeroDates++;
    } else if (kind == Kind.TIMESTAMPTZ) {
      value.truncate(value.size() - 1).put('Z').put('"');
    }
    CellHash hash = hashes[column];
    if (hash != null) {
      hash.replace(value, valueAt);
    }
    ends[column] = value.size();
  }

  private boolean isPossibleDate(int at) {
    int year = twoDigits(at) * 100 + twoDigits(at + 2);
    int month = twoDigits(at + 5);
    int day = twoDigits(at + 8);
    return month >= 1 && day >= 1 && (day <= 28 || YearMonth.of(year, month).isValidDay(day));
  }

  private int twoDigits(int at) {
    return (value.array()[at] - '0') * 10 + (value.array()[at + 1] - '0');
  }

  TableProblem lossyKey(int column) {
    return new TableProblem(
        ProblemCode.BAD_KEY_VALUE,
        "Key column %s holds text that has no spelling of its own in Unicode, so two rows could get one key. Mend that value, or make the column VARBINARY, or set another `key`; then run %s."
            .formatted(name(column), schema.table().resyncCommand()));
  }

  void nullCell(int column) {
    if (inKey[column]) {
      throw TableProblem.nullKey(schema.table(), name(column));
    }
    value.put(prefixes[column]).put(NULL);
  }

  /** Writes a cell that an encoder has written before. */
  void copyCell(int column, String json) {
    if (json.equals(RowCells.NULL)) {
      nullCell(column);
    } else {
      beginCell(column, json.length()).put(json.getBytes(UTF_8));
      ends[column] = value.size();
    }
  }

  /** The cell that was written last. */
  String lastCell(int column) {
    int from = starts[column] - 1 + prefixes[column].length;
    return new String(value.array(), from, value.size() - from, UTF_8);
  }

  /** Empty for a table that has no key. */
  byte[] key() {
    if (keyPositions.length == 0) {
      return NO_KEY;
    }
    char separator = '{';
    for (int column : keyPositions) {
      key.put(separator).put(value.array(), starts[column], ends[column] - starts[column]);
      separator = ',';
    }
    return key.put('}').take();
  }

  EncodedRow row() {
    byte[] keyBytes = key();
    checkSize((long) value.put('}').size() + keyBytes.length);
    return new EncodedRow(keyBytes, value.take(), zeroDates);
  }

  private void checkSize(long bytes) {
    if (bytes > maxBytes) {
      value.truncate(0).take();
      throw new TableProblem(
          ProblemCode.ROW_TOO_LARGE,
          "A row takes at least %,d bytes as JSON, and its topic takes %,d. Shrink or delete the row, then run %s."
              .formatted(bytes, maxBytes, schema.table().resyncCommand()));
    }
  }

  private String name(int column) {
    return schema.columns().get(column).name();
  }
}
