package io.lakehop.lake.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakehop.model.config.StreamColumn;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.config.StreamFormat;
import io.lakehop.model.schema.ValueType;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * One line of TSV or CSV in each record. CSV has quotes as in RFC 4180, and TSV has none. An
 * unquoted {@code \N} is NULL, and so is a blank field in a column that is not text.
 */
public final class DelimitedFormat implements ChangeFormat {
  private static final List<Character> OTHER_DELIMITERS = List.of('\t', ',', ';', '|');

  private final List<StreamColumn> columns;
  private final String[] names;
  private final char delimiter;
  private final boolean hasQuotes;

  DelimitedFormat(StreamConfig stream) {
    this.columns =
        stream.columns().stream()
            .filter(column -> column.origin().part() == StreamColumn.Part.VALUE)
            .toList();
    this.names =
        columns.stream().map(column -> column.origin().path().get(0)).toArray(String[]::new);
    this.delimiter = stream.delimiter();
    this.hasQuotes = stream.format() == StreamFormat.CSV;
  }

  @Override
  public List<SourceChange> read(TopicRecord record) throws BadRecord {
    return List.of(SourceChange.upsert(Struct.of(names, split(text(record.value()))), List.of()));
  }

  public static boolean isNull(StreamColumn column, String cell) {
    return !(column.type().kind() == ValueType.Kind.STRING
            && column.form() == StreamColumn.Form.USUAL)
        && cell.isBlank();
  }

  /** Decodes UTF-8, without a byte order mark or the line breaks around the record. */
  private static String text(byte @Nullable [] bytes) throws BadRecord {
    if (bytes == null) {
      throw new BadRecord("it has no value");
    }
    if (!Utf8.isValid(bytes, 0, bytes.length)) {
      throw new BadRecord("it is not UTF-8 text");
    }
    String text = new String(bytes, UTF_8);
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

  public static boolean isLineBreak(char c) {
    return c == '\n' || c == '\r';
  }

  private @Nullable String[] split(String record) throws BadRecord {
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
        cells[count] = cell == null || isNull(columns.get(count), cell) ? null : cell;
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
