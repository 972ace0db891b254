package io.lakehop.lake.decode;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakehop.model.config.StreamColumn;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.schema.ValueType;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.jspecify.annotations.Nullable;

/**
 * Decodes one line of TSV or CSV per record. CSV has quotes as in RFC 4180, and TSV has none. An
 * unquoted {@code \N} is NULL, and so is a blank field in a column that is not text.
 */
final class DelimitedDecoder extends StreamDecoder {
  private static final List<Character> OTHER_DELIMITERS = List.of('\t', ',', ';', '|');

  private final char delimiter;
  private final boolean hasQuotes;

  DelimitedDecoder(StreamConfig stream, Schema table, boolean hasQuotes) {
    super(stream, table);
    this.delimiter = stream.format().delimiter();
    this.hasQuotes = hasQuotes;
  }

  @Override
  boolean decodePlain(byte[] record, StructLike row) {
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
    return isNull(index, cell) ? null : ValueParser.parse(columns.get(index), cell);
  }

  private boolean isNull(int index, String cell) {
    StreamColumn column = columns.get(index);
    return !(column.type().kind() == ValueType.Kind.STRING
            && column.form() == StreamColumn.Form.USUAL)
        && cell.isBlank();
  }

  @Override
  @Nullable String[] split(String record) throws BadRecord {
    @Nullable String[] cells = new String[columns.size()];
    StringBuilder quoted = null;
    int count = 0;
    boolean anyText = false;
    for (int at = 0; at <= record.length(); count++) {
      int end;
      String cell;
      int opening = hasQuotes ? pastSpaces(record, at) : at;
      if (hasQuotes && record.startsWith("\"", opening)) {
        quoted = quoted == null ? new StringBuilder() : quoted.delete(0, quoted.length());
        end = unquote(record, opening, quoted);
        cell = quoted.toString();
      } else {
        end = plainEnd(record, at);
        cell = end == at + 2 && record.startsWith("\\N", at) ? null : record.substring(at, end);
      }
      anyText |= end > at;
      if (count < cells.length) {
        cells[count] = cell == null || isNull(count, cell) ? null : cell;
      }
      at = end + 1;
    }
    if (count != cells.length) {
      throw new BadRecord(
          "it has %d fields for %d columns%s".formatted(count, cells.length, hint(record)));
    }
    if (!anyText) {
      throw new BadRecord("all of its fields are empty");
    }
    if (isHeader(cells)) {
      throw new BadRecord("it is a header line");
    }
    return cells;
  }

  /** Skips the spaces that people put around a quoted field. */
  private int pastSpaces(String record, int from) {
    int at = from;
    while (delimiter != ' ' && record.startsWith(" ", at)) {
      at++;
    }
    return at;
  }

  private int plainEnd(String record, int from) throws BadRecord {
    int at = from;
    for (; at < record.length() && record.charAt(at) != delimiter; at++) {
      if (isLineBreak(record.charAt(at))) {
        throw new BadRecord("it has several lines, and a record is one row");
      }
    }
    return at;
  }

  /** Copies a quoted field's text, and returns the index of the delimiter or end that follows. */
  private int unquote(String record, int opening, StringBuilder text) throws BadRecord {
    for (int at = opening + 1; ; ) {
      int quote = record.indexOf('"', at);
      if (quote < 0) {
        throw new BadRecord("a quote is not closed");
      }
      text.append(record, at, quote);
      int end = pastSpaces(record, quote + 1);
      if (end == record.length() || record.charAt(end) == delimiter) {
        return end;
      }
      if (record.charAt(quote + 1) != '"') {
        throw new BadRecord(
            "something other than the delimiter follows a closing quote" + hint(record));
      }
      text.append('"');
      at = quote + 2;
    }
  }

  private boolean isHeader(@Nullable String[] cells) {
    for (int i = 0; i < cells.length; i++) {
      String cell = cells[i];
      if (cell == null || !columns.get(i).name().equalsIgnoreCase(cell.strip())) {
        return false;
      }
    }
    return cells.length > 1;
  }

  private String hint(String record) {
    for (char other : OTHER_DELIMITERS) {
      if (other != delimiter
          && columns.size() > 1
          && StringUtils.countMatches(record, other) == columns.size() - 1) {
        return ", and its delimiter seems to be " + (other == '\t' ? "a tab" : "'" + other + "'");
      }
    }
    return "";
  }
}
