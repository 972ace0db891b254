package io.lakehop.mysql.binlog;

import io.lakehop.mysql.binlog.Gtids.Gtid;
import org.jspecify.annotations.Nullable;

/** Decodes the GTID event that begins a transaction, and the GTID list that begins a file. */
public final class GtidEvents {
  private static final int MYSQL = 33;
  private static final int MYSQL_ANONYMOUS = 34;
  private static final int MYSQL_LIST = 35;
  private static final int MYSQL_TAGGED = 42;
  private static final int MARIADB = 162;
  private static final int MARIADB_LIST = 163;
  private static final int UUID_BYTES = 16;
  private static final int BYTES_BEFORE_TIMES = 42;
  private static final int TIME_BYTES = 7;
  private static final long HAS_ORIGINAL_TIME = 1L << 55;
  private static final int IMMEDIATE_TIME_FIELD = 6;
  private static final int ORIGINAL_TIME_FIELD = 7;

  private GtidEvents() {}

  /** Whether a transaction begins with this event, with or without a GTID. */
  static boolean begins(byte[] event) {
    int type = event[4] & 0xFF;
    return type == MYSQL || type == MYSQL_ANONYMOUS || type == MYSQL_TAGGED || type == MARIADB;
  }

  /** When the transaction that this event begins first committed, in epoch microseconds. */
  static long commitMicros(byte[] event, int end) {
    int type = event[4] & 0xFF;
    ByteReader body = new ByteReader(event, BinlogDecoder.HEADER_BYTES, end);
    if (type == MYSQL_TAGGED) {
      tagged(body);
      // Two fields of the logical clock come first.
      varint(body.skip(1));
      varint(body.skip(1));
      long immediate = varint(body) == IMMEDIATE_TIME_FIELD ? varint(body) : 0;
      return earliest(immediate, varint(body) == ORIGINAL_TIME_FIELD ? varint(body) : 0);
    }
    if (type == MARIADB || body.remaining() < BYTES_BEFORE_TIMES + TIME_BYTES) {
      return ByteReader.little(event, 0, 4) * 1_000_000;
    }
    long immediate = body.skip(BYTES_BEFORE_TIMES).number(TIME_BYTES);
    return earliest(
        immediate & ~HAS_ORIGINAL_TIME,
        (immediate & HAS_ORIGINAL_TIME) == 0 ? 0 : body.number(TIME_BYTES));
  }

  /** The original time is 0 if this server is the origin, or if the origin logged no time. */
  private static long earliest(long immediate, long original) {
    return original == 0 ? immediate : Math.min(immediate, original);
  }

  /** The GTID that this event begins, or null if it is no GTID event. */
  public static @Nullable Gtid transaction(byte[] event) {
    ByteReader body = new ByteReader(event, BinlogDecoder.HEADER_BYTES, event.length);
    return switch (event[4] & 0xFF) {
      case MYSQL -> new Gtid(ByteReader.uuid(body.skip(1).take(UUID_BYTES)), body.number(8));
      case MYSQL_TAGGED -> tagged(body);
      case MARIADB -> {
        long number = body.number(8);
        yield new Gtid(body.number(4) + "-" + BinlogDecoder.serverId(event), number);
      }
      default -> null;
    };
  }

  /** A version, a size and a count precede the numbered fields: flags, UUID, number and tag. */
  private static Gtid tagged(ByteReader body) {
    for (int skipped = 0; skipped < 6; skipped++) {
      varint(body);
    }
    byte[] uuid = new byte[UUID_BYTES];
    for (int i = 0; i < uuid.length; i++) {
      uuid[i] = (byte) varint(body);
    }
    long number = varint(body.skip(1)) >>> 1;
    return new Gtid(ByteReader.uuid(uuid) + tag(body.skip(1)), number);
  }

  /** The GTIDs before this event's file, or null if it is no GTID list. */
  public static @Nullable Gtids earlier(byte[] event) {
    ByteReader body = new ByteReader(event, BinlogDecoder.HEADER_BYTES, event.length);
    return switch (event[4] & 0xFF) {
      case MYSQL_LIST -> mySqlList(body);
      case MARIADB_LIST -> mariaDbList(body);
      default -> null;
    };
  }

  private static Gtids mySqlList(ByteReader body) {
    Gtids set = new Gtids();
    long head = body.number(8);
    boolean hasTags = head >>> 56 == 1;
    for (long sources = hasTags ? head << 8 >>> 16 : head; sources > 0; sources--) {
      String source = ByteReader.uuid(body.take(UUID_BYTES)) + (hasTags ? tag(body) : "");
      for (long ranges = body.number(8); ranges > 0; ranges--) {
        set.add(source, body.number(8), body.number(8) - 1);
      }
    }
    return set;
  }

  private static Gtids mariaDbList(ByteReader body) {
    Gtids set = new Gtids();
    for (long count = body.number(4) & 0x0FFF_FFFF; count > 0; count--) {
      set.add(new Gtid(body.number(4) + "-" + body.number(4), body.number(8)));
    }
    return set;
  }

  private static String tag(ByteReader body) {
    String tag = body.text((int) varint(body));
    return tag.isEmpty() ? "" : ":" + tag;
  }

  /** The number of trailing 1 bits in the first byte is the number of bytes that follow. */
  private static long varint(ByteReader body) {
    int width = 1 + Integer.numberOfTrailingZeros(~(body.array()[body.position()] & 0xFF));
    return width > 8 ? body.skip(1).number(8) : body.number(width) >>> width;
  }
}
