package io.lakehop.iceberg.parquet;

import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnDescriptor;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnReader;
import org.apache.iceberg.shaded.org.apache.parquet.column.impl.ColumnReaderImpl;
import org.apache.iceberg.shaded.org.apache.parquet.column.page.DataPage;
import org.apache.iceberg.shaded.org.apache.parquet.column.page.DictionaryPage;
import org.apache.iceberg.shaded.org.apache.parquet.column.page.PageReadStore;
import org.apache.iceberg.shaded.org.apache.parquet.column.page.PageReader;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.apache.iceberg.shaded.org.apache.parquet.internal.filter2.columnindex.RowRanges;
import org.apache.iceberg.shaded.org.apache.parquet.io.api.PrimitiveConverter;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads the rows at given positions of a data file, fetching only the pages that hold them.
 * Iceberg's readers fetch a whole row group, however few of its rows are wanted.
 */
public final class PositionReader {
  /** If more than one row in so many is wanted, few pages could be skipped. */
  private static final int DENSE = 1000;

  private PositionReader() {}

  /**
   * Reads the rows in order, as Iceberg's internal values, into a reused object. The columns must
   * be of the {@link IcebergFiles#FLAT_TYPES}.
   */
  public static void read(
      InputFile data, Schema columns, RoaringBitmap positions, Consumer<StructLike> each)
      throws IOException {
    try (ParquetFileReader file = ParquetFiles.open(data)) {
      MessageType all = file.getFileMetaData().getSchema();
      if (!ParquetSchemaUtil.hasIds(all)) {
        throw new TableProblem(
            ProblemCode.UNFIT_LAKE_TABLE,
            "File %s has no Iceberg field ids. Rewrite the table's files with another engine."
                .formatted(data.location()));
      }
      MessageType wanted = ParquetSchemaUtil.pruneColumns(all, columns);
      file.setRequestedSchema(wanted);
      StructLike row = GenericRecord.create(columns);
      for (int i = 0; i < row.size(); i++) {
        row.set(i, columns.columns().get(i).initialDefault());
      }
      long first = 0;
      for (int group = 0; group < file.getRowGroups().size(); group++) {
        long end = first + file.getRowGroups().get(group).getRowCount();
        RoaringBitmap rows = RoaringBitmap.addOffset(positions.selectRange(first, end), -first);
        if (!rows.isEmpty()) {
          try (PageReadStore pages = pages(file, group, rows)) {
            List<Cursor> cursors =
                wanted.getColumns().stream()
                    .map(column -> new Cursor(column, pages.getPageReader(column), columns))
                    .toList();
            rows.forEach(
                (int position) -> {
                  cursors.forEach(cursor -> cursor.fill(position, row));
                  each.accept(row);
                });
          }
        }
        first = end;
      }
    }
  }

  private static PageReadStore pages(ParquetFileReader file, int group, RoaringBitmap rows)
      throws IOException {
    BlockMetaData block = file.getRowGroups().get(group);
    return rows.getLongCardinality() * DENSE > block.getRowCount()
            || block.getColumns().stream()
                .anyMatch(chunk -> chunk.getOffsetIndexReference() == null)
        ? file.readRowGroup(group)
        : file.readFilteredRowGroup(
            group,
            RowRanges.create(
                block.getRowCount(),
                rows.stream().iterator(),
                new RowsAsPages(Math.toIntExact(block.getRowCount()))));
  }

  /** A cursor over one column's fetched pages, which may have gaps between them. */
  private static final class Cursor implements PageReader {
    private final PageReader pages;
    private final Type type;
    private final int index;
    private final ColumnReader values;
    private long row;

    Cursor(ColumnDescriptor column, PageReader pages, Schema columns) {
      Types.NestedField field = columns.findField(column.getPrimitiveType().getId().intValue());
      this.pages = pages;
      this.type = field.type();
      this.index = columns.columns().indexOf(field);
      this.values = new ColumnReaderImpl(column, this, new PrimitiveConverter() {}, null);
    }

    void fill(int position, StructLike target) {
      while (row < position) {
        if (!StoredValues.isNull(values)) {
          values.skip();
        }
        row++;
        values.consume();
      }
      target.set(index, StoredValues.read(type, values));
    }

    @Override
    public DataPage readPage() {
      DataPage page = pages.readPage();
      row = page.getFirstRowIndex().orElse(row);
      return page;
    }

    @Override
    public DictionaryPage readDictionaryPage() {
      return pages.readDictionaryPage();
    }

    @Override
    public long getTotalValueCount() {
      return pages.getTotalValueCount();
    }
  }

  /** Parquet builds row ranges only from pages, so this index pretends that each row is a page. */
  private record RowsAsPages(int rows) implements OffsetIndex {
    @Override
    public int getPageCount() {
      return rows;
    }

    @Override
    public long getOffset(int page) {
      return 0;
    }

    @Override
    public int getCompressedPageSize(int page) {
      return 0;
    }

    @Override
    public long getFirstRowIndex(int page) {
      return page;
    }
  }
}
