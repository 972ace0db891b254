package io.lakehop.cdc.binlog;

import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A statement as the binlog has it.
 *
 * @param database the session's default, which may be empty
 * @param sqlMode the session's, as bits
 * @param garbled whether its text is not what the server read, since the client did not speak UTF-8
 * @param doubtful whether it failed half-way, or may have been about a temporary table
 */
public record LoggedStatement(
    String database, String sql, long sqlMode, boolean garbled, boolean doubtful) {

  private static final int OF_TEMPORARY_TABLE = 4;
  private static final int[][] UTF8_COLLATIONS = {
    {33, 33}, {45, 46}, {76, 76}, {83, 83}, {192, 247}, {254, 323}, {576, 610}, {2048, 2559}
  };

  /** The modes that change what DDL means. */
  public enum Mode {
    REAL_AS_FLOAT(1),
    ANSI_QUOTES(1 << 2),
    /** Oracle's or MaxDB's names for types. */
    OTHER_DIALECT(1 << 9 | 1 << 12),
    NO_BACKSLASH_ESCAPES(1 << 20),
    STRICT(1 << 21 | 1 << 22);

    private final long bits;

    Mode(long bits) {
      this.bits = bits;
    }
  }

  public boolean has(Mode mode) {
    return (sqlMode & mode.bits) != 0;
  }

  /** Reads a query event's body. Its text may have to be inflated. */
  static LoggedStatement read(Bytes body, int extraHeader, Function<Bytes, String> text) {
    int databaseLength = body.skip(8).smallNumber(1);
    boolean failed = body.smallNumber(2) != 0;
    int statusLength = body.smallNumber(2);
    int statusAt = body.skip(extraHeader).position();
    Bytes status = new Bytes(body.array(), statusAt, statusAt + statusLength);
    String database = body.skip(statusLength).text(databaseLength);
    String sql = text.apply(body.skip(1));
    long sqlMode = 0;
    int collation = 0;
    // Servers write these first, and the client's character set last of them.
    while (status.remaining() > 0 && collation == 0) {
      switch (status.smallNumber(1)) {
        case 0, 3 -> status.skip(4);
        case 1 -> sqlMode = status.number(8);
        case 4 -> collation = status.smallNumber(2);
        case 6 -> status.skip(status.smallNumber(1));
        default -> status.skip(status.remaining());
      }
    }
    return new LoggedStatement(
        database,
        sql,
        sqlMode,
        sql.indexOf('\uFFFD') >= 0 || (!isUtf8(collation) && !sql.chars().allMatch(c -> c < 128)),
        failed || (body.array()[17] & OF_TEMPORARY_TABLE) != 0);
  }

  private static boolean isUtf8(int collation) {
    return Stream.of(UTF8_COLLATIONS).anyMatch(ids -> collation >= ids[0] && collation <= ids[1]);
  }
}
