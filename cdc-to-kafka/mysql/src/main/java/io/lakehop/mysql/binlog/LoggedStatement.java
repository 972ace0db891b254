package io.lakehop.mysql.binlog;

import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A statement from the binlog, with the settings of the session that ran it.
 *
 * @param database the session's default database, which may be empty
 * @param timeZone the session's time zone, or empty if the statement converted no time
 * @param databasesUsed includes those reached through triggers, views and functions. Only MySQL
 *     lists them, and not always
 * @param garbled whether the text may differ from what the server read, as it was not UTF-8
 * @param doubtful whether the statement failed half-way, or may have been about a temporary table
 */
public record LoggedStatement(
    String database,
    String sql,
    SqlMode mode,
    String timeZone,
    List<String> databasesUsed,
    boolean garbled,
    boolean doubtful) {
  private static final int OF_TEMPORARY_TABLE = 4;
  private static final int TOO_MANY_DATABASES = 254;
  private static final int[][] UTF8_COLLATIONS = {
    {33, 33}, {45, 46}, {76, 76}, {83, 83}, {192, 247}, {254, 323}, {576, 610}, {2048, 2559}
  };

  /** The collations of swe7, which has letters in place of some of ASCII's punctuation. */
  private static final Set<Integer> NOT_ASCII_COLLATIONS = Set.of(10, 82, 1034, 1106);

  /** Reads a query event's body. {@code text} reads the SQL, which may be compressed. */
  static LoggedStatement read(
      ByteReader body, int extraHeader, boolean mariaDb, Function<ByteReader, String> text) {
    int databaseLength = body.skip(8).smallNumber(1);
    boolean failed = body.smallNumber(2) != 0;
    int statusLength = body.smallNumber(2);
    int statusAt = body.skip(extraHeader).position();
    ByteReader status = new ByteReader(body.array(), statusAt, statusAt + statusLength);
    String database = body.skip(statusLength).text(databaseLength);
    String sql = text.apply(body.skip(1));
    long sqlMode = 0;
    int collation = 0;
    String timeZone = "";
    List<String> databases = List.of();
    // Servers write these status variables first, so parsing can stop at any other.
    while (status.remaining() > 0) {
      switch (status.smallNumber(1)) {
        case 0, 3, 10 -> status.skip(4);
        case 1 -> sqlMode = status.number(8);
        case 4 -> collation = (int) status.number(6) & 0xFFFF;
        case 5 -> timeZone = status.text(status.smallNumber(1));
        case 6 -> status.skip(status.smallNumber(1));
        case 7, 8 -> status.skip(2);
        case 9 -> status.skip(8);
        case 11 -> status.skip(status.smallNumber(1)).skip(status.smallNumber(1));
        case 12 -> databases = databases(status);
        default -> status.skip(status.remaining());
      }
    }
    return new LoggedStatement(
        database,
        sql,
        new SqlMode(sqlMode, mariaDb),
        timeZone,
        databases,
        isGarbled(sql, collation),
        failed || (body.array()[17] & OF_TEMPORARY_TABLE) != 0);
  }

  private static List<String> databases(ByteReader status) {
    int count = status.smallNumber(1);
    return count == TOO_MANY_DATABASES
        ? List.of()
        : Stream.generate(status::terminatedText).limit(count).toList();
  }

  private static boolean isGarbled(String sql, int collation) {
    boolean isUtf8 =
        Stream.of(UTF8_COLLATIONS).anyMatch(ids -> collation >= ids[0] && collation <= ids[1]);
    return sql.indexOf('\uFFFD') >= 0
        || NOT_ASCII_COLLATIONS.contains(collation)
        || (!isUtf8 && !sql.chars().allMatch(c -> c < 128));
  }
}
