package io.lakehop.iceberg.maintenance;

import static java.util.Objects.requireNonNull;

import io.lakehop.iceberg.commit.Committer;
import io.lakehop.iceberg.commit.CompactionResult;
import io.lakehop.iceberg.index.Key;
import io.lakehop.iceberg.index.KeyMaker;
import io.lakehop.iceberg.index.RowMoves;
import io.lakehop.iceberg.parquet.DataFileRows;
import io.lakehop.iceberg.parquet.IcebergFiles;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.FileNames;
import io.lakehop.iceberg.table.HiddenColumns;
import io.lakehop.iceberg.table.TableLayout;
import io.lakehop.model.process.Quietly;
import io.lakehop.model.schema.TableSchema;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.io.CloseableIterator;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFile;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Copies the live rows of groups of files into new files, for a compaction.
 *
 * <p>A mirror's files are written in key order, so a merge keeps that order without sorting. If
 * another engine wrote a file in some other order, each row is still copied exactly once. Rows
 * without a key keep the order of their files.
 */
final class FileRewriter implements Closeable {
  private static final int ROWS_PER_CHECK = 1_000;
  private static final long BYTES_PER_OPEN_COLUMN = 256 << 10;
  private static final int COPIES_OF_A_VALUE = 4;
  private static final long MEMORY =
      Runtime.getRuntime().maxMemory() / 6 / CompactionPermits.AT_ONCE;

  private final Table table;
  private final Schema schema;
  private final long limit;
  private final @Nullable Keys keys;
  private final List<FileScanTask> inputs = new ArrayList<>();
  private final List<DataFile> outputs = new ArrayList<>();
  private final List<String> begun = new ArrayList<>();
  private final List<Input> open = new ArrayList<>();
  private @Nullable DataWriter<StructLike> writer;
  private long rows;
  private boolean handedOver;

  private record Keys(KeyMaker maker, int[] positions, RowMoves moves) {}

  /** {@code limit} is the approximate size of a group, in bytes. */
  FileRewriter(Table table, Destination destination, long limit) {
    TableSchema source = destination.schema();
    this.table = table;
    this.limit = limit;
    this.schema =
        TableUtil.supportsRowLineage(table)
            ? MetadataColumns.schemaWithRowLineage(HiddenColumns.written(table))
            : HiddenColumns.written(table);
    this.keys =
        destination.isAppendOnly()
            ? null
            : new Keys(
                KeyMaker.of(table, source),
                TableLayout.positionsOf(HiddenColumns.written(table), source, source.keyColumns()),
                new RowMoves());
  }

  /** Merges a group. If memory is short, only some of its files are merged at a time. */
  void copy(List<FileScanTask> group) throws IOException {
    long bytes = 0;
    for (FileScanTask file : group) {
      Input input = new Input(file);
      inputs.add(file);
      open.add(input);
      bytes += input.advance() ? input.bytes() : 0;
      if (keys == null || bytes > MEMORY) {
        drain();
        bytes = 0;
      }
    }
    drain();
    closeOutput();
  }

  private void drain() throws IOException {
    PriorityQueue<Input> heads = new PriorityQueue<>();
    open.stream().filter(input -> input.row != null).forEach(heads::add);
    for (Input first = heads.poll(); first != null; first = heads.poll()) {
      Input second = heads.peek();
      do {
        write(first);
      } while (first.advance() && (second == null || first.compareTo(second) <= 0));
      if (first.row != null) {
        heads.add(first);
      }
    }
    open.forEach(Quietly::close);
    open.clear();
  }

  private void write(Input input) throws IOException {
    if (writer == null) {
      OutputFile file =
          FileNames.next(table, input.file.spec(), input.file.partition(), ".parquet");
      begun.add(file.location());
      writer = IcebergFiles.rows(table, file, schema, input.file.spec(), input.file.partition());
    }
    writer.write(input.row);
    if (keys != null) {
      keys.moves.add(requireNonNull(input.moved));
    }
    if (++rows % ROWS_PER_CHECK == 0) {
      if (Thread.currentThread().isInterrupted()) {
        throw new InterruptedIOException();
      }
      if (writer.length() > limit * 3 / 2) {
        closeOutput();
      }
    }
  }

  private void closeOutput() throws IOException {
    DataWriter<StructLike> last = writer;
    writer = null;
    if (last != null) {
      last.close();
      outputs.add(last.toDataFile());
    }
  }

  /**
   * Commits the new files in place of the inputs, and returns whether that happened. If a failure
   * leaves the outcome unknown, the new files are left for orphan removal to judge.
   */
  boolean commit(Committer committer, long snapshotId, List<DeleteFile> dangling)
      throws IOException {
    handedOver = true;
    try {
      handedOver =
          committer.replace(
              new CompactionResult(
                  snapshotId, inputs, outputs, dangling, keys == null ? null : keys.moves));
    } catch (ValidationException | CommitFailedException refused) {
      handedOver = false;
      throw refused;
    }
    return handedOver;
  }

  @Override
  public String toString() {
    return "%,d files into %,d, with %,d rows".formatted(inputs.size(), outputs.size(), rows);
  }

  /** Deletes the new files, unless a committer has taken them. */
  @Override
  public void close() {
    open.forEach(Quietly::close);
    Quietly.close(this::closeOutput);
    if (!handedOver) {
      begun.forEach(file -> Quietly.close(() -> table.io().deleteFile(file)));
    }
  }

  /** A cursor over the live rows of one input file. */
  private final class Input implements Comparable<Input>, Closeable {
    private final FileScanTask file;
    private final RowMoves.@Nullable Input moved;
    private final RoaringBitmap deleted;

    private final CloseableIterator<StructLike> rest;
    private final StructLike keyRow =
        GenericRecord.create(keys == null ? new Schema() : keys.maker.schema());
    private @Nullable StructLike row;
    private @Nullable Key key;
    private int position = -1;

    Input(FileScanTask file) throws IOException {
      this.file = file;

      this.deleted = DataFileRows.deleted(table, file.file(), file.deletes());
      this.moved = keys == null ? null : keys.moves.from(file.file(), deleted);
      this.rest = DataFileRows.openUndecoded(table, file.file(), schema);
    }

    boolean advance() throws IOException {
      do {
        row = rest.hasNext() ? rest.next() : null;
      } while (row != null && deleted.contains(++position));
      if (row != null && keys != null) {
        for (int column = 0; column < keys.positions.length; column++) {
          keyRow.set(column, row.get(keys.positions[column], Object.class));
        }
        key = keys.maker.of(keyRow);
      }
      return row != null;
    }

    /** Estimates the memory for a row group and its open pages, from the current row. */
    long bytes() {
      StructLike sample = requireNonNull(row);
      long bytes =
          Math.min(
              sample.size() * BYTES_PER_OPEN_COLUMN,
              file.file().fileSizeInBytes() * COPIES_OF_A_VALUE);
      List<Long> rowGroups = file.file().splitOffsets();
      bytes +=
          file.file().fileSizeInBytes()
              / (rowGroups == null ? 1 : Math.max(1, rowGroups.size() - 1));
      for (int column = 0; column < sample.size(); column++) {
        Object value = sample.get(column, Object.class);
        long length =
            value instanceof CharSequence text
                ? text.length()
                : value instanceof ByteBuffer blob ? blob.remaining() : 0;
        bytes += length * COPIES_OF_A_VALUE;
      }
      return bytes;
    }

    @Override
    public int compareTo(Input other) {
      return KeyMaker.compare(requireNonNull(key), keyRow, requireNonNull(other.key), other.keyRow);
    }

    @Override
    public void close() throws IOException {
      rest.close();
    }
  }
}
