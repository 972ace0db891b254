package io.lakehop.iceberg.parquet;

import static io.lakehop.iceberg.parquet.PageBuffer.intAt;
import static io.lakehop.iceberg.parquet.PageBuffer.longAt;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.iceberg.shaded.org.apache.parquet.bytes.BytesInput;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnDescriptor;
import org.apache.iceberg.shaded.org.apache.parquet.column.page.DataPageV1;
import org.apache.iceberg.shaded.org.apache.parquet.column.page.DictionaryPage;
import org.apache.iceberg.shaded.org.apache.parquet.column.page.PageReader;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Decodes one column of a row group that has the encodings of a {@link ColumnChunk}. */
@SuppressWarnings("ByteBufferBackingArray") // Each buffer wraps a whole array.
final class ColumnValues {
  private static final int[] NONE = {};

  private final PageReader pages;
  private final PrimitiveTypeName storage;
  private final boolean optional;
  private final boolean isText;
  private final int scale;
  private final int width;
  private final ByteBuffer dictionary;
  private final int[] entryStarts;
  private byte[] source;
  private int[] levels = NONE;

  /** Where each value of the page starts in the {@link #source}. For booleans, the values. */
  private int[] starts = NONE;

  private int rows;
  private int row;
  private int value;

  ColumnValues(ColumnDescriptor column, Type type, PageReader pages) throws IOException {
    this.pages = pages;
    this.storage = column.getPrimitiveType().getPrimitiveTypeName();
    this.optional = column.getMaxDefinitionLevel() > 0;
    this.isText = type.typeId() == Type.TypeID.STRING;
    this.scale = type instanceof Types.DecimalType decimal ? decimal.scale() : -1;
    this.width =
        switch (storage) {
          case INT32, FLOAT -> Integer.BYTES;
          case INT64, DOUBLE -> Long.BYTES;
          default -> column.getPrimitiveType().getTypeLength();
        };
    DictionaryPage entries = pages.readDictionaryPage();
    this.dictionary = bytesOf(entries == null ? BytesInput.empty() : entries.getBytes());
    this.entryStarts = new int[entries == null ? 0 : entries.getDictionarySize()];
    this.source = dictionary.array();
    findPlain(dictionary, entryStarts, entryStarts.length);
  }

  @SuppressWarnings("deprecation") // The replacement's bytes are not the caller's to keep.
  private static ByteBuffer bytesOf(BytesInput page) throws IOException {
    return ByteBuffer.wrap(page.toByteArray()).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** The next row's value. Text and binary values point into their page, which never changes. */
  @Nullable Object next() throws IOException {
    while (row == rows) {
      readPage();
    }
    row++;
    if (optional && levels[row - 1] == 0) {
      return null;
    }
    int at = starts[value++];
    return switch (storage) {
      case BOOLEAN -> at != 0;
      case INT32 ->
          scale < 0 ? (Object) intAt(source, at) : BigDecimal.valueOf(intAt(source, at), scale);
      case INT64 ->
          scale < 0 ? (Object) longAt(source, at) : BigDecimal.valueOf(longAt(source, at), scale);
      case FLOAT -> Float.intBitsToFloat(intAt(source, at));
      case DOUBLE -> Double.longBitsToDouble(longAt(source, at));
      case BINARY -> variable(at + Integer.BYTES, intAt(source, at));
      case FIXED_LEN_BYTE_ARRAY, INT96 -> new BigDecimal(new BigInteger(source, at, width), scale);
    };
  }

  private Object variable(int from, int length) {
    return isText
        ? new Utf8Text(source, from, from + length)
        : ByteBuffer.wrap(source, from, length).slice();
  }

  private void readPage() throws IOException {
    DataPageV1 page = (DataPageV1) pages.readPage();
    ByteBuffer bytes = bytesOf(page.getBytes());
    rows = page.getValueCount();
    row = 0;
    value = 0;
    if (starts.length < rows) {
      starts = new int[rows];
      levels = optional ? new int[rows] : NONE;
    }
    int values = rows;
    if (optional) {
      int end = Integer.BYTES + bytes.getInt();
      RleBitPacking.decode(bytes, 1, levels, rows);
      bytes.position(end);
      values = Arrays.stream(levels, 0, rows).sum();
    }
    if (page.getValueEncoding().usesDictionary()) {
      source = dictionary.array();
      RleBitPacking.decode(bytes, values == 0 ? 0 : bytes.get(), starts, values);
      for (int i = 0; i < values; i++) {
        starts[i] = entryStarts[starts[i]];
      }
    } else {
      source = bytes.array();
      findPlain(bytes, starts, values);
    }
  }

  private void findPlain(ByteBuffer bytes, int[] found, int count) {
    int at = bytes.position();
    for (int i = 0; i < count; i++) {
      if (storage == PrimitiveTypeName.BOOLEAN) {
        found[i] = bytes.get(at + i / Byte.SIZE) >> (i % Byte.SIZE) & 1;
      } else {
        found[i] = at;
        at +=
            storage == PrimitiveTypeName.BINARY ? Integer.BYTES + intAt(bytes.array(), at) : width;
      }
    }
    bytes.position(at);
  }
}
