package io.lakehop.verify.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.schema.ValueType;
import io.lakehop.mysql.encode.RowCells;
import io.lakehop.mysql.encode.SnapshotEncoder;
import io.lakehop.mysql.schema.MySqlType;
import io.lakehop.mysql.snapshot.KeySql;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * Spells the keys of compared rows as their table's topic does, so that hop 1 can be asked for
 * them.
 */
final class TopicKeys {
  private static final DateTimeFormatter MICROS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS", Locale.ROOT);
  private static final int SECONDS_LENGTH = 19;

  private TopicKeys() {}

  /** Empty if MySQL can't be asked for rows by this table's key. */
  static List<String> of(TableSchema schema, Collection<List<String>> keys) {
    List<Column> columns = schema.keyColumns();
    if (!KeySql.canLookUp(columns)
        || keys.stream().flatMap(List::stream).anyMatch("null"::equals)) {
      return List.of();
    }
    RowCells spelling = new RowCells(schema, Integer.MAX_VALUE);
    return keys.stream()
        .map(
            key ->
                IntStream.range(0, key.size())
                    .mapToObj(
                        i ->
                            SnapshotEncoder.cell(
                                schema.table(),
                                columns.get(i),
                                printed(columns.get(i), key.get(i)),
                                null))
                    .toList())
        .map(cells -> new String(spelling.key(cells), UTF_8))
        .toList();
  }

  /** Turns a {@link TextRow}'s value into what MySQL prints for it. */
  private static byte[] printed(Column column, String text) {
    if (column.type().kind() == ValueType.Kind.BINARY) {
      return HexFormat.of().parseHex(text);
    }
    int digits = MySqlType.of(column).size();
    String printed =
        switch (column.type().kind()) {
          case BOOLEAN -> Boolean.parseBoolean(text) ? "1" : "0";
          case TIMESTAMP, TIMESTAMPTZ ->
              MICROS
                  .format(LocalDateTime.parse(text))
                  .substring(0, SECONDS_LENGTH + (digits == 0 ? 0 : 1 + digits));
          case INT, LONG, FLOAT, DOUBLE, DECIMAL, DATE, STRING, BINARY, ARRAY, MAP, ROW -> text;
        };
    return printed.getBytes(UTF_8);
  }
}
