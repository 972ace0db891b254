package io.lakehop.mysql.binlog;

import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A statement as the binlog has it.
 *
 * @param database the session's default, which may be empty
 * @param timeZone the session's, or empty if the statement converted no time
 * @param databasesUsed also through triggers, views and functions. Only MySQL lists them, and not
 *     always
 * @param garbled whether its text is not what the server read, since the client did not speak UTF-8
 * @param doubtful whether it failed half-way, or may have been about a temporary table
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

  /** Those of swe7, which has letters in the places of some of ASCII's signs. */
  private static final Set<Integer> NOT_ASCII_COLLATIONS = Set.of(10, 82, 1034, 1106);

  /** Reads a query event's body. Its text may have to be inflated. */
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
    // Servers write these before any that is not listed here.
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
