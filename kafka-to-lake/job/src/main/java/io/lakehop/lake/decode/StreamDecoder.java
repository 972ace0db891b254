package io.lakehop.lake.decode;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakehop.iceberg.table.AddedColumns;
import io.lakehop.iceberg.table.TableLayout;
import io.lakehop.model.config.StreamColumn;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.TableSchema;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.jspecify.annotations.Nullable;

/**
 * Turns a stream's record, which others wrote, into a row. Either every value is converted exactly,
 * or the record is a {@link BadRecord}.
 *
 * <p>To add a stream format:
 *
 * <ol>
 *   <li>Add a constant to {@code StreamConfig.Syntax} in core/model. The compiler then asks for its
 *       default delimiter there, and for its decoder in {@link #of}.
 *   <li>Write that decoder: a subclass that is listed under {@code permits} and implements {@link
 *       #split}.
 *   <li>Add cases to {@code StreamDecoderTest}, and the name to the list in {@code
 *       HiveAndStreamConfigTest}.
 *   <li>Describe it in docs/reference/stream-formats.md. List it in docs/reference/configuration.md
 *       and in the command's {@code starter.yaml}.
 * </ol>
 */
public abstract sealed class StreamDecoder implements RowDecoder
    permits JsonDecoder, DelimitedDecoder {
  final List<StreamColumn> columns;
  final int[] positions;

  StreamDecoder(StreamConfig stream, Schema table) {
    TableSchema schema = schemaOf(stream);
    this.columns = stream.columns();
    this.positions =
        TableLayout.positionsOf(table, schema, schema.columns().subList(0, columns.size()));
  }

  public static StreamDecoder of(StreamConfig stream, Schema table) {
    return switch (stream.format().syntax()) {
      case JSON -> new JsonDecoder(stream, table);
      case CSV -> new DelimitedDecoder(stream, table, /* hasQuotes= */ true);
      case TSV -> new DelimitedDecoder(stream, table, /* hasQuotes= */ false);
    };
  }

  public static TableSchema schemaOf(StreamConfig stream) {
    List<Column> columns = new ArrayList<>();
    stream.columns().forEach(column -> AddedColumns.add(columns, column.name(), column.type()));
    return AddedColumns.withOrigin(stream.table(), 1, columns, false);
  }

  /** The text of each column, or null for NULL. */
  abstract @Nullable String[] split(String record) throws BadRecord;

  /**
   * An optional fast path, which fills the row straight from the bytes of an ordinary record,
   * exactly as {@link #decodeAny} would. It returns false for any other record, valid or not.
   */
  boolean decodePlain(byte[] record, StructLike row) {
    return false;
  }

  @Override
  public final void decode(TopicRecord record, StructLike row) throws BadRecord {
    byte[] value = record.value();
    if (value == null || !decodePlain(value, row)) {
      decodeAny(value, row);
    }
  }

  final void decodeAny(byte @Nullable [] record, StructLike row) throws BadRecord {
    @Nullable String[] cells = split(text(record));
    for (int i = 0; i < cells.length; i++) {
      String cell = cells[i];
      row.set(positions[i], cell == null ? null : ValueParser.parse(columns.get(i), cell));
    }
  }

  /** Decodes UTF-8, without a byte order mark or the line breaks around the record. */
  private static String text(byte @Nullable [] bytes) throws BadRecord {
    if (bytes == null) {
      throw new BadRecord("it has no value");
    }
    String text = new String(bytes, UTF_8);
    if (text.indexOf('\uFFFD') >= 0) {
      try {
        text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
      } catch (CharacterCodingException e) {
        throw new BadRecord("it is not UTF-8 text");
      }
    }
    int from = text.startsWith("\uFEFF") ? 1 : 0;
    int to = text.length();
    while (from < to && isLineBreak(text.charAt(from))) {
      from++;
    }
    while (from < to && isLineBreak(text.charAt(to - 1))) {
      to--;
    }
    String content = text.substring(from, to);
    if (content.isBlank()) {
      throw new BadRecord("it is empty");
    }
    return content;
  }

  static boolean isLineBreak(char c) {
    return c == '\n' || c == '\r';
  }
}
