package io.lakehop.mysql.encode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.TableName;
import io.lakehop.mysql.schema.MySqlType;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Gives the text of an ENUM or SET value, which the binlog holds as a number. The server's catalog
 * prints {@code ?} for a supplementary character such as an emoji, so a label with a question mark
 * is looked up in a row that holds it.
 */
final class EnumLabels {
  private static final Set<String> WIDE_CHARSETS =
      Set.of("utf8mb4", "utf16", "utf16le", "utf32", "gb18030");
  private static final int MAX_REMEMBERED = 1 << 16;

  private final TableName table;
  private final Column column;
  private final ServerText server;
  private final boolean isSet;
  private final Map<Long, byte[]> known = new HashMap<>();

  EnumLabels(TableName table, Column column, ServerText server) {
    this.table = table;
    this.column = column;
    this.server = server;
    this.isSet = MySqlType.of(column).family() == MySqlType.Family.SET;
  }

  byte[] text(long number) {
    if (known.size() > MAX_REMEMBERED) {
      known.clear();
    }
    return known.computeIfAbsent(number, this::format);
  }

  private byte[] format(long number) {
    List<String> labels = column.labels();
    boolean inRange =
        isSet ? 64 - Long.numberOfLeadingZeros(number) <= labels.size() : number <= labels.size();
    if (!inRange) {
      throw new StaleSchema(
          "column " + column.name() + " has a member that it did not have before");
    }
    String text = "";
    if (isSet) {
      for (int bit : BitSet.valueOf(new long[] {number}).stream().toArray()) {
        text += (text.isEmpty() ? "" : ",") + labels.get(bit);
      }
    } else if (number > 0) {
      text = labels.get((int) number - 1);
    }
    boolean uncertain =
        text.contains("?") && WIDE_CHARSETS.contains(requireNonNull(column.charset()));
    return (uncertain ? server.label(table, column, number) : text).getBytes(UTF_8);
  }
}
