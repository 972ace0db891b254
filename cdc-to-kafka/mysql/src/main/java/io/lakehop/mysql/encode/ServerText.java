package io.lakehop.mysql.encode;

import io.lakehop.model.error.LakehopException;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.TableName;
import io.lakehop.mysql.binlog.ByteReader;
import io.lakehop.mysql.connect.MySqlSession;
import io.lakehop.mysql.connect.TableLocked;
import io.lakehop.mysql.encode.BinlogEncoder.CellWriter;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Decodes stored text as the server's SELECT would. Java's legacy character sets differ from
 * MySQL's in places, so the server is asked to convert characters, 256 at a time, on first use.
 */
public final class ServerText {
  private static final int PAGE = 256;

  private final Function<String, List<MySqlSession.Row>> query;
  private final Function<String, List<MySqlSession.Row>> queryBriefly;
  private final Map<String, CellWriter> decoders = new HashMap<>();

  public ServerText(MySqlSession session) {
    this(session::query, session::queryBriefly);
  }

  /** Takes the two ways to query the server, so that a test can replay recorded answers. */
  public ServerText(
      Function<String, List<MySqlSession.Row>> query,
      Function<String, List<MySqlSession.Row>> queryBriefly) {
    this.query = query;
    this.queryBriefly = queryBriefly;
  }

  CellWriter decoder(String charset) {
    return decoders.computeIfAbsent(
        charset,
        name ->
            switch (name) {
              case "utf8", "utf8mb3", "utf8mb4" ->
                  (event, from, length, out) -> out.string(event, from, length);
              case "utf16" -> unicode(StandardCharsets.UTF_16BE);
              case "utf16le" -> unicode(StandardCharsets.UTF_16LE);
              default -> new LegacyCharset(name);
            });
  }

  private static CellWriter unicode(Charset charset) {
    return (event, from, length, out) -> out.string(new String(event, from, length, charset));
  }

  String label(TableName table, Column column, long number) {
    String name = TableName.quote(column.name());
    String sql =
        "SELECT %s FROM %s WHERE CAST(%s AS UNSIGNED) = %s LIMIT 1"
            .formatted(name, table.quoted(), name, Long.toUnsignedString(number));
    String reason = "the binlog names a member of " + column.name() + " only by its number";
    try {
      return queryBriefly.apply(sql).stream()
          .findFirst()
          .orElseThrow(() -> new UnreadableRow(reason))
          .text(0);
    } catch (TableLocked e) {
      throw new UnreadableRow(reason);
    } catch (LakehopException e) {
      throw e.fault() == LakehopException.Fault.OUTAGE ? e : new UnreadableRow(reason);
    }
  }

  /** A character, and whether it survives the round trip through Unicode. */
  private record Glyph(byte[] utf8, boolean convertsBack) {}

  private final class LegacyCharset implements CellWriter {
    private final String charset;
    private final Map<Long, Glyph[]> pages = new HashMap<>();
    private final JsonBuffer utf8 = new JsonBuffer();
    private Glyph @Nullable [] singleBytes;

    LegacyCharset(String charset) {
      this.charset = charset;
    }

    @Override
    public void write(byte[] event, int from, int length, JsonBuffer out) {
      if (singleBytes == null) {
        singleBytes = page(new byte[0]);
      }
      int end = from + length;
      int at = from;
      while (at < end) {
        int last =
            Math.min(end, at + width(event[at] & 0xFF, at + 1 < end ? event[at + 1] : 0)) - 1;
        Glyph[] page = singleBytes;
        if (last > at) {
          byte[] prefix = Arrays.copyOfRange(event, at, last);
          page =
              pages.computeIfAbsent(ByteReader.big(prefix, 0, prefix.length), none -> page(prefix));
        }
        Glyph glyph = page[event[last] & 0xFF];
        utf8.put(glyph.utf8);
        if (!glyph.convertsBack) {
          out.markLossy();
        }
        at = last + 1;
      }
      out.string(utf8.take());
    }

    private int width(int first, int second) {
      return switch (charset) {
        case "ucs2" -> 2;
        case "utf32" -> 4;
        case "gbk", "big5", "gb2312", "euckr" -> first > 0x80 ? 2 : 1;
        case "sjis", "cp932" -> (first > 0x80 && first < 0xA0) || first >= 0xE0 ? 2 : 1;
        case "ujis", "eucjpms" -> first < 0x80 ? 1 : first == 0x8F ? 3 : 2;
        case "gb18030" -> first <= 0x80 ? 1 : second >= '0' && second <= '9' ? 4 : 2;
        default -> 1;
      };
    }

    /** Asks for the 256 characters that consist of this prefix and one more byte. */
    private Glyph[] page(byte[] prefix) {
      List<String> stored =
          IntStream.range(0, PAGE)
              .mapToObj(last -> "%s%02x".formatted(HexFormat.of().formatHex(prefix), last))
              .toList();
      String unicode = "CONVERT(CONVERT(x'%1$s' USING %2$s) USING utf8mb4)";
      String both = "HEX(" + unicode + "), HEX(CONVERT(" + unicode + " USING %2$s))";
      MySqlSession.Row answer =
          query
              .apply(
                  stored.stream()
                      .map(hex -> both.formatted(hex, TableName.quote(charset)))
                      .collect(Collectors.joining(", ", "SELECT ", "")))
              .get(0);
      return IntStream.range(0, PAGE)
          .mapToObj(
              last ->
                  new Glyph(
                      HexFormat.of()
                          .parseHex(answer.text(2 * last).isEmpty() ? "3f" : answer.text(2 * last)),
                      answer.text(2 * last + 1).equalsIgnoreCase(stored.get(last))))
          .toArray(Glyph[]::new);
    }
  }
}
