package io.lakehop.iceberg.index;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lakehop.iceberg.parquet.Utf8Text;
import io.lakehop.iceberg.table.TableLayout;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.MergedTable;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Makes the same {@link Key} from a row's key columns, whether the row came from JSON or parquet. A
 * key of one or two integers is stored as it is, and so is one integer beside a hash of its shard.
 * Any other key is hashed with SHA-256, so that nobody can craft a collision. Not thread-safe.
 */
public final class KeyMaker {
  private final Schema schema;
  private final int width;
  private final boolean nullable;
  private final boolean fitsAsIs;
  private final MessageDigest digest;
  private final ByteBuffer word = ByteBuffer.allocate(Long.BYTES);

  private final boolean hasShardOnly;
  private final Map<Object, long[]> shardHashes = new HashMap<>();

  KeyMaker(List<Types.NestedField> key, boolean nullable) {
    this(key, nullable, false);
  }

  private KeyMaker(List<Types.NestedField> key, boolean nullable, boolean isMerged) {
    this.hasShardOnly =
        isMerged
            && isInteger(key.get(0))
            && key.stream().skip(1).allMatch(field -> MergedTable.ORIGIN.contains(field.name()));
    this.nullable = nullable;
    this.schema = new Schema(key);
    this.width = key.size();
    this.fitsAsIs = width <= 2 && !nullable && key.stream().allMatch(KeyMaker::isInteger);
    try {
      this.digest = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  private static boolean isInteger(Types.NestedField field) {
    Class<?> type = field.type().typeId().javaClass();
    return type == Integer.class || type == Long.class;
  }

  public static KeyMaker of(Table table, TableSchema source) {
    return new KeyMaker(
        TableLayout.fieldsOf(table.schema(), source, source.keyColumns()),
        source.keyColumns().stream().anyMatch(Column::mayBeNullInKey),
        source.table().isMerged());
  }

  /** The key's columns, in key order. */
  public Schema schema() {
    return schema;
  }

  /** Whether equal ranks imply equal keys. */
  public boolean ranksAreKeys() {
    return fitsAsIs && width == 1;
  }

  /** Whether keys are hashes, which only their ranks put in any order. */
  boolean hashes() {
    return !fitsAsIs && !hasShardOnly;
  }

  /** Whether keys of one rank differ only in their shard, and so need no order. */
  public boolean tiesAreShards() {
    return hasShardOnly;
  }

  /** Makes a scan keep the statistics that {@link #lowestRank} and {@link #highestRank} need. */
  public TableScan withBounds(TableScan scan) {
    return scan.includeColumnStats(List.of(schema.columns().get(0).name()));
  }

  public long lowestRank(DataFile file) {
    int column = schema.columns().get(0).fieldId();
    Map<Integer, Long> nulls = requireNonNullElse(file.nullValueCounts(), Map.of());
    Map<Integer, Long> nans = requireNonNullElse(file.nanValueCounts(), Map.of());
    // Bounds say nothing of NULL and NaN, which rank first.
    return (nullable && nulls.getOrDefault(column, 1L) > 0) || nans.getOrDefault(column, 0L) > 0
        ? Long.MIN_VALUE
        : bound(file.lowerBounds(), Long.MIN_VALUE);
  }

  long highestRank(DataFile file) {
    return bound(file.upperBounds(), Long.MAX_VALUE);
  }

  private long bound(@Nullable Map<Integer, ByteBuffer> bounds, long unknown) {
    Types.NestedField column = schema.columns().get(0);
    ByteBuffer bound = bounds == null ? null : bounds.get(column.fieldId());
    return bound == null ? unknown : rank(Conversions.fromByteBuffer(column.type(), bound));
  }

  /** Compares two keys in Iceberg's order. Each comes with the row that it was made from. */
  public static int compare(Key one, StructLike oneRow, Key other, StructLike otherRow) {
    int order = Long.compare(one.rank(), other.rank());
    for (int column = 0; order == 0 && column < oneRow.size(); column++) {
      order = compare(oneRow.get(column, Object.class), otherRow.get(column, Object.class));
    }
    return order;
  }

  @SuppressWarnings("unchecked") // Both values are from the same column.
  private static int compare(@Nullable Object one, @Nullable Object other) {
    if (one == null || other == null) {
      return Boolean.compare(one != null, other != null);
    }
    return one instanceof CharSequence || one instanceof ByteBuffer
        ? Comparators.unsignedBytes().compare(bytes(one), bytes(other))
        : ((Comparable<Object>) one).compareTo(other);
  }

  /** The row has the columns of {@link #schema}. Throws if a column that can't be null is null. */
  public Key of(StructLike row) throws IOException {
    long rank = rank(cell(row, 0));
    if (fitsAsIs) {
      return new Key(rank, width == 1 ? 0 : rank(cell(row, 1)), rank);
    }
    if (hasShardOnly) {
      long shard = 0;
      for (int column = 1; column < width; column++) {
        shard ^= hashesOf(Utf8Text.decoded(requireNonNull(cell(row, column))))[column];
      }
      return new Key(shard, rank, rank);
    }
    digest.reset();
    for (int column = 0; column < width; column++) {
      Object value = cell(row, column);
      ByteBuffer bytes = bytes(value == null ? "" : value);
      digest.update(word.clear().putLong(value == null ? -1 : bytes.remaining()).flip());
      digest.update(bytes);
    }
    ByteBuffer hash = ByteBuffer.wrap(digest.digest());
    return new Key(hash.getLong(), hash.getLong(), rank);
  }

  /** A name's hash for each column of the key that it may stand in. */
  private long[] hashesOf(Object name) {
    long[] hashes = shardHashes.get(name);
    if (hashes == null) {

      hashes = new long[MergedTable.ORIGIN.size() + 1];
      digest.update(bytes(name));
      ByteBuffer.wrap(digest.digest()).asLongBuffer().get(hashes);
      shardHashes.put(name, hashes);
    }
    return hashes;
  }

  private @Nullable Object cell(StructLike row, int column) throws IOException {
    Object value = row.get(column, Object.class);
    if (value == null && !nullable) {
      throw new IOException("its key holds a null");
    }
    return value;
  }

  /** A larger value, in Iceberg's order, never has a smaller rank. */
  static long rank(@Nullable Object value) {
    if (value == null || value.equals(Double.NaN) || value.equals(Float.NaN)) {
      return Long.MIN_VALUE;
    }
    if (value instanceof BigDecimal decimal) {
      return (long) decimal.doubleValue();
    }
    if (value instanceof Number number) {
      return number.longValue();
    }
    ByteBuffer bytes = bytes(value);
    long prefix = 0;
    for (int i = 0; i < Long.BYTES; i++) {
      prefix = prefix << 8 | (bytes.hasRemaining() ? bytes.get() & 0xFF : 0);
    }
    return prefix ^ Long.MIN_VALUE;
  }

  private static ByteBuffer bytes(Object value) {
    if (value instanceof Utf8Text text) {
      return text.utf8();
    }
    return value instanceof ByteBuffer binary
        ? binary.duplicate()
        : ByteBuffer.wrap(value.toString().getBytes(UTF_8));
  }
}
