package io.lakehop.cli.sql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.lakehop.model.text.Output;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Array;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** Prints a query's rows as they arrive, so that a result need not fit in memory. */
final class RowPrinter {
  private static final int ROWS_TO_MEASURE = 1000;
  private static final String CHANGE = "_op";
  private static final Pattern NEEDS_QUOTES = Pattern.compile("[\",\\r\\n]|^$");

  /** A formula's start. Spreadsheets skip white space, and some accept full-width signs. */
  private static final Pattern FORMULA =
      Pattern.compile("[\\t\\r\\n]|[\\s\\p{Z}\\uFEFF]*+[-+=@\\uFF0D\\uFF0B\\uFF1D\\uFF20]");

  private static final DateTimeFormatter CLOCK =
      new DateTimeFormatterBuilder()
          .append(DateTimeFormatter.ISO_LOCAL_DATE)
          .appendLiteral(' ')
          .append(DateTimeFormatter.ISO_LOCAL_TIME)
          .toFormatter(Locale.ROOT);
  private static final ObjectMapper JSON =
      JsonMapper.builder().enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN).build();

  private final OutputFormat format;
  private final List<String> names;
  private final boolean changes;
  private final PrintStream out;
  private final int[] widths;

  /** With {@code changes}, each row begins with its changelog kind and is printed at once. */
  RowPrinter(OutputFormat format, List<String> columns, boolean changes, PrintStream out) {
    this.format = format;
    this.names = changes ? Stream.concat(Stream.of(CHANGE), columns.stream()).toList() : columns;
    this.changes = changes;
    this.out = out;
    this.widths = new int[names.size()];
  }

  /** Returns false if the output was closed, as by a pipe into {@code head}. */
  boolean print(Iterator<Row> rows) {
    // The first rows set the column widths. A query that fails at once prints no header.
    List<List<@Nullable Object>> first = new ArrayList<>();
    while (first.size() < (changes ? 1 : ROWS_TO_MEASURE) && rows.hasNext()) {
      first.add(cells(rows.next()));
    }
    first.forEach(this::aligned);
    if (format != OutputFormat.JSON) {
      out.println(line(names.stream().map(this::cell).toList()));
    }
    first.forEach(row -> out.println(line(row)));
    while (!out.checkError() && rows.hasNext()) {
      out.println(line(cells(rows.next())));
    }
    return !out.checkError();
  }

  private List<@Nullable Object> cells(Row row) {
    List<@Nullable Object> cells = new ArrayList<>();
    if (changes) {
      cells.add(row.getKind().shortString());
    }
    IntStream.range(0, row.getArity()).forEach(column -> cells.add(cell(row.getField(column))));
    return cells;
  }

  /** Escapes only text, since a number, a date or base64 is harmless whatever its first sign. */
  private @Nullable Object cell(@Nullable Object value) {
    return format == OutputFormat.CSV
            && value instanceof String text
            && FORMULA.matcher(text).lookingAt()
        ? "'" + text
        : plain(value);
  }

  private String line(List<@Nullable Object> cells) {
    return switch (format) {
      case TABLE -> aligned(cells);
      case CSV, RAW_CSV ->
          cells.stream().map(cell -> cell == null ? "" : quoted(text(cell))).collect(joining(","));
      case JSON ->
          IntStream.range(0, names.size())
              .mapToObj(column -> json(names.get(column)) + ":" + json(cells.get(column)))
              .collect(joining(",", "{", "}"));
    };
  }

  /** Pads the cells, and widens a column for later lines if a cell does not fit. */
  private String aligned(List<@Nullable Object> cells) {
    StringJoiner line = new StringJoiner("  ");
    for (int column = 0; column < widths.length; column++) {
      Object cell = cells.get(column);
      String text = cell == null ? "NULL" : Output.printable(text(cell));
      widths[column] = Math.max(widths[column], text.length());
      String padding = " ".repeat(widths[column] - text.length());
      line.add(cell instanceof Number ? padding + text : text + padding);
    }
    return line.toString().stripTrailing();
  }

  /** Quotes empty text too, to tell it from NULL. */
  private static String quoted(String text) {
    return NEEDS_QUOTES.matcher(text).find() ? '"' + text.replace("\"", "\"\"") + '"' : text;
  }

  private static String text(Object cell) {
    return cell instanceof String || cell instanceof Double || cell instanceof Float
        ? cell.toString()
        : json(cell);
  }

  private static String json(@Nullable Object value) {
    try {
      return JSON.writeValueAsString(value);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Converts a Flink value to a JSON value, in the same spelling as in the topics. */
  private static @Nullable Object plain(@Nullable Object value) {
    if (value == null || value instanceof Number || value instanceof Boolean) {
      return value;
    }
    if (value instanceof byte[] bytes) {
      return Base64.getEncoder().encodeToString(bytes);
    }
    if (value instanceof LocalDateTime time) {
      return CLOCK.format(time);
    }
    if (value instanceof Instant time) {
      return CLOCK.format(time.atOffset(ZoneOffset.UTC)) + "Z";
    }
    if (value instanceof LocalTime time) {
      return DateTimeFormatter.ISO_LOCAL_TIME.format(time);
    }
    if (value.getClass().isArray()) {
      return IntStream.range(0, Array.getLength(value))
          .mapToObj(i -> plain(Array.get(value, i)))
          .toList();
    }
    Map<String, @Nullable Object> members = new LinkedHashMap<>();
    if (value instanceof Map<?, ?> map) {
      map.forEach((key, member) -> members.put(String.valueOf(plain(key)), plain(member)));
    } else if (value instanceof Row row) {
      requireNonNull(row.getFieldNames(true))
          .forEach(name -> members.put(name, plain(row.getField(name))));
    } else {
      return value.toString();
    }
    return members;
  }
}
