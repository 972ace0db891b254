package io.lakehop.mysql.binlog;

/** The {@code sql_mode} of the session that ran a statement, and which product it ran on. */
public record SqlMode(long bits, boolean mariaDb) {
  /**
   * The modes that leave the meaning of types alone: all of MySQL 8's but PAD_CHAR_TO_FULL_LENGTH.
   * The missing bits select the dialects of other products.
   */
  private static final long USUAL = 0xFFL | 0b111L << 13 | 0x1FFFL << 18;

  private static final long PAD_CHAR_TO_FULL_LENGTH = 1L << 31;
  private static final long MYSQL_TIME_TRUNCATE_FRACTIONAL = 1L << 32;
  private static final long MARIADB_EMPTY_STRING_IS_NULL = 1L << 32;
  private static final long MARIADB_SIMULTANEOUS_ASSIGNMENT = 1L << 33;
  private static final long MARIADB_TIME_ROUND_FRACTIONAL = 1L << 34;
  private static final long DIALECTS = 0b11111L << 8 | 0b11L << 16;

  /** The modes that change how DDL is read. */
  public enum Flag {
    REAL_AS_FLOAT(1),
    ANSI_QUOTES(1 << 2),
    MSSQL(1 << 10),
    NO_BACKSLASH_ESCAPES(1 << 20),
    STRICT(1 << 21 | 1 << 22);

    private final long bits;

    Flag(long bits) {
      this.bits = bits;
    }
  }

  public boolean has(Flag flag) {
    return (bits & flag.bits) != 0;
  }

  /** Whether the quoting of names and strings is known. A later server may add a mode. */
  public boolean hasKnownSyntax() {
    return isWithin(
        usual()
            | PAD_CHAR_TO_FULL_LENGTH
            | DIALECTS
            | (mariaDb ? MARIADB_EMPTY_STRING_IS_NULL : 0));
  }

  /** Whether a column definition has its default meaning under this mode. */
  public boolean hasUsualTypes() {
    return isWithin(usual() | PAD_CHAR_TO_FULL_LENGTH);
  }

  /** Whether a table copy under this mode is known to keep all values. */
  public boolean copiesFaithfully() {
    return isWithin(usual());
  }

  private long usual() {
    return USUAL
        | (mariaDb
            ? MARIADB_SIMULTANEOUS_ASSIGNMENT | MARIADB_TIME_ROUND_FRACTIONAL
            : MYSQL_TIME_TRUNCATE_FRACTIONAL);
  }

  private boolean isWithin(long listed) {
    return (bits & ~listed) == 0;
  }
}
