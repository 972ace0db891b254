package io.lakehop.iceberg.parquet;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.BufferUnderflowException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.io.CloseableIterator;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnDescriptor;
import org.apache.iceberg.shaded.org.apache.parquet.column.Encoding;
import org.apache.iceberg.shaded.org.apache.parquet.column.EncodingStats;
import org.apache.iceberg.shaded.org.apache.parquet.column.page.PageReadStore;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.io.ParquetDecodingException;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Reads files that are laid out as {@link FlatParquetWriter} writes them. For speed it decodes
 * their pages itself. Rows have Iceberg's internal values, with text as {@link Utf8Text}, and the
 * row object is reused.
 */
final class FlatParquetReader implements CloseableIterator<StructLike> {
  @SuppressWarnings("deprecation") // Version 1 pages have these encodings.
  private static final Set<Encoding> ENCODINGS =
      Set.of(Encoding.PLAIN, Encoding.PLAIN_DICTIONARY, Encoding.RLE, Encoding.BIT_PACKED);

  private final ParquetFileReader file;
  private final List<Types.NestedField> columns;
  private final Map<Integer, ColumnDescriptor> storedById = new HashMap<>();
  private final @Nullable ColumnValues[] values;
  private final StructLike row;
  private long restOfFile;
  private long restOfGroup;

  private FlatParquetReader(ParquetFileReader file, Schema wanted) {
    this.file = file;
    this.columns = wanted.columns();
    this.values = new ColumnValues[columns.size()];
    this.row = GenericRecord.create(wanted);
    this.restOfFile = file.getRecordCount();
    for (ColumnDescriptor column : file.getFileMetaData().getSchema().getColumns()) {
      Type.ID id = column.getPrimitiveType().getId();
      if (id != null
          && column.getPath().length == 1
          && wanted.asStruct().field(id.intValue()) != null) {
        storedById.put(id.intValue(), column);
      }
    }
    file.setRequestedSchema(List.copyOf(storedById.values()));
  }

  /**
   * Empty if the columns need Iceberg's reader: for another encoding, a narrower type or a default.
   */
  static Optional<CloseableIterator<StructLike>> open(InputFile input, Schema wanted)
      throws IOException {
    FlatParquetReader reader = new FlatParquetReader(ParquetFiles.open(input), wanted);
    if (reader.canRead(ParquetSchemaUtil.convert(wanted, "table"))) {
      return Optional.of(reader);
    }
    reader.close();
    return Optional.empty();
  }

  private boolean canRead(MessageType wanted) {
    for (int i = 0; i < values.length; i++) {
      Types.NestedField column = columns.get(i);
      ColumnDescriptor stored = storedById.get(column.fieldId());
      if (!IcebergFiles.FLAT_TYPES.contains(column.type().typeId())
          || (stored == null
              ? column.isRequired() || column.initialDefault() != null
              : !areAlike(stored.getPrimitiveType(), wanted.getType(i).asPrimitiveType()))) {
        return false;
      }
    }
    return !storedById.isEmpty()
        && file.getRowGroups().stream()
            .flatMap(group -> group.getColumns().stream())
            .allMatch(FlatParquetReader::hasOurEncodings);
  }

  private static boolean areAlike(PrimitiveType one, PrimitiveType other) {
    return !one.isRepetition(Type.Repetition.REPEATED)
        && one.getPrimitiveTypeName() == other.getPrimitiveTypeName()
        && one.getTypeLength() == other.getTypeLength()
        && Objects.equals(one.getLogicalTypeAnnotation(), other.getLogicalTypeAnnotation());
  }

  /** RLE must be the encoding of the levels, and of nothing else. */
  private static boolean hasOurEncodings(ColumnChunkMetaData chunk) {
    EncodingStats pages = chunk.getEncodingStats();
    return pages != null
        && !pages.usesV2Pages()
        && !pages.getDataEncodings().contains(Encoding.RLE)
        && ENCODINGS.containsAll(chunk.getEncodings())
        && (chunk.getPrimitiveType().isRepetition(Type.Repetition.REQUIRED)
            || chunk.getEncodings().contains(Encoding.RLE));
  }

  @Override
  public boolean hasNext() {
    return restOfFile > 0;
  }

  @Override
  public StructLike next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    try {
      if (restOfGroup == 0) {
        readGroup();
      }
      restOfGroup--;
      restOfFile--;
      for (int i = 0; i < values.length; i++) {
        ColumnValues column = values[i];
        row.set(i, column == null ? null : column.next());
      }
      return row;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (IndexOutOfBoundsException | BufferUnderflowException | IllegalArgumentException e) {
      throw new ParquetDecodingException("A page of " + file.getFile() + " is damaged", e);
    }
  }

  private void readGroup() throws IOException {
    // The last group's memory is free before the next is read.
    Arrays.fill(values, null);
    PageReadStore group = file.readNextRowGroup();
    restOfGroup = group.getRowCount();
    for (int i = 0; i < values.length; i++) {
      ColumnDescriptor stored = storedById.get(columns.get(i).fieldId());
      values[i] =
          stored == null
              ? null
              : new ColumnValues(stored, columns.get(i).type(), group.getPageReader(stored));
    }
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
