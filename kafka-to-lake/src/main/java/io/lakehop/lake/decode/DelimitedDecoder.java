package io.lakehop.lake.decode;

import io.lakehop.contract.config.StreamColumn;
import io.lakehop.contract.config.StreamConfig;
import io.lakehop.contract.wire.ValueType;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/**
 * One line of TSV or CSV for each record. CSV has quotes, as RFC 4180 describes, and TSV has none.
 * Outside quotes, {@code \N} is NULL, and so is nothing at all in a column that is not text.
 */
final class DelimitedDecoder extends StreamDecoder {
  private static final String OTHER_DELIMITERS = "\t,;|";

  private final char delimiter;
  private final boolean hasQuotes;

  DelimitedDecoder(StreamConfig stream, Schema table) {
    super(stream, table);
    this.delimiter = stream.format().delimiter();
    this.hasQuotes = stream.format().syntax() == StreamConfig.Syntax.CSV;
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
        boolean isText =
            columns.get(count).type().kind() == ValueType.Kind.STRING
                && columns.get(count).form() == StreamColumn.Form.USUAL;
        cells[count] = cell == null || (!isText && cell.isBlank()) ? null : cell;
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

  /** People put spaces around a quoted field. */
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

  /** Gives the place after the closing quote. */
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
    return OTHER_DELIMITERS
        .chars()
        .filter(
            other ->
                other != delimiter
                    && columns.size() > 1
                    && record.chars().filter(c -> c == other).count() == columns.size() - 1)
        .mapToObj(
            other ->
                ", and its delimiter seems to be "
                    + (other == '\t' ? "a tab" : "'" + (char) other + "'"))
        .findFirst()
        .orElse("");
  }
}
