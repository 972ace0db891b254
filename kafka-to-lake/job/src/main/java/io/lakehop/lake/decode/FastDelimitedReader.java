package io.lakehop.lake.decode;

import static io.lakehop.lake.format.DelimitedFormat.isLineBreak;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakehop.lake.format.BadRecord;
import io.lakehop.lake.format.DelimitedFormat;
import io.lakehop.lake.format.Utf8;
import io.lakehop.model.config.StreamColumn;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.config.StreamFormat;
import java.util.List;
import org.apache.iceberg.StructLike;
import org.jspecify.annotations.Nullable;

/** Reads a line of TSV or CSV that has no quoted field. */
final class FastDelimitedReader implements FastRowReader {

  private final List<StreamColumn> columns;
  private final int[] positions;
  private final char delimiter;
  private final boolean hasQuotes;

  FastDelimitedReader(StreamConfig stream, int[] positions) {
    this.columns = stream.columns();
    this.positions = positions;
    this.delimiter = stream.delimiter();
    this.hasQuotes = stream.format() == StreamFormat.CSV;
  }

  @Override
  public boolean read(byte[] record, StructLike row) {
    int end = record.length;
    while (end > 0 && isLineBreak((char) record[end - 1])) {
      end--;
    }
    // A first byte that is printable ASCII rules out a blank record and a byte order mark.
    if (end == 0 || record[0] <= ' ' || record[0] == delimiter) {
      return false;
    }
    int from = 0;
    for (int i = 0; i < positions.length; i++) {
      int to = plainEnd(record, from, end);
      if (to < 0
          || (to == end) != (i == positions.length - 1)
          || (i == 0 && mayBeHeader(record, to))) {
        return false;
      }
      StreamColumn column = columns.get(i);
      Object value = null;
      if (!(to == from + 2 && record[from] == '\\' && record[from + 1] == 'N')) {
        value =
            column.form() == StreamColumn.Form.JSON
                ? null
                : FastValueParser.read(column, record, from, to);
        try {
          value = value == null ? parse(i, new String(record, from, to - from, UTF_8)) : value;
        } catch (BadRecord e) {
          return false;
        }
      }
      row.set(positions[i], value);
      from = to + 1;
    }
    return true;
  }

  /** The end of a field, or -1 if it has a quote, a line break or bytes that are not UTF-8. */
  private int plainEnd(byte[] record, int from, int end) {
    int at = from;
    while (at >= 0 && at < end && record[at] != delimiter) {
      byte next = record[at];
      at =
          next > '"'
              ? at + 1
              : next < 0
                  ? Utf8.skip(record, at, end)
                  : isLineBreak((char) next) || (next == '"' && hasQuotes) ? -1 : at + 1;
    }
    return at;
  }

  private boolean mayBeHeader(byte[] record, int to) {
    String name = columns.get(0).name();
    return (name.charAt(0) > 0x7F || (record[0] | ' ') == (name.charAt(0) | ' '))
        && name.equalsIgnoreCase(new String(record, 0, to, UTF_8).strip());
  }

  private @Nullable Object parse(int index, String cell) throws BadRecord {
    return DelimitedFormat.isNull(columns.get(index), cell)
        ? null
        : ValueParser.parse(columns.get(index), cell);
  }
}
