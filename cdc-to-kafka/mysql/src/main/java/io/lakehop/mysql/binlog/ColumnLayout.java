package io.lakehop.mysql.binlog;

/**
 * How a column is stored in row images, according to the table map.
 *
 * @param width the bytes of a value, or of its length prefix for {@code BYTES} and {@code JSON}
 * @param detail a time's fractional digits, or a decimal's precision and scale in one byte each
 */
public record ColumnLayout(Storage storage, int width, int detail) {

  /** The binlog's column types, grouped by how they are read. */
  public enum Storage {
    INTEGER,
    YEAR,
    BIT,
    DECIMAL,
    FLOAT,
    DOUBLE,
    DATE,
    DATETIME,
    TIMESTAMP,
    TIME,
    ENUM,
    SET,
    BYTES,
    JSON,
    /** A type that Lakehop does not read. Nothing after it in the row can be found. */
    UNKNOWN;

    boolean hasLengthPrefix() {
      return this == BYTES || this == JSON;
    }
  }

  /** Reads one column's metadata. The type is a value of MySQL's {@code enum_field_types}. */
  static ColumnLayout read(int type, ByteReader metadata) {
    return switch (type) {
      case 1 -> of(Storage.INTEGER, 1);
      case 2 -> of(Storage.INTEGER, 2);
      case 9 -> of(Storage.INTEGER, 3);
      case 3 -> of(Storage.INTEGER, 4);
      case 8 -> of(Storage.INTEGER, 8);
      case 13 -> of(Storage.YEAR, 1);
      case 4 -> of(Storage.FLOAT, metadata.smallNumber(1));
      case 5 -> of(Storage.DOUBLE, metadata.smallNumber(1));
      case 10, 14 -> of(Storage.DATE, 3);
      case 17 -> withFraction(Storage.TIMESTAMP, 4, metadata.smallNumber(1));
      case 18 -> withFraction(Storage.DATETIME, 5, metadata.smallNumber(1));
      case 19 -> withFraction(Storage.TIME, 3, metadata.smallNumber(1));
      case 16 -> of(Storage.BIT, Math.min(metadata.smallNumber(1), 1) + metadata.smallNumber(1));
      case 246 -> decimal(metadata.smallNumber(1), metadata.smallNumber(1));
      case 15 -> of(Storage.BYTES, metadata.smallNumber(2) > 255 ? 2 : 1); // VARCHAR
      case 242, 252, 255 -> of(Storage.BYTES, metadata.smallNumber(1)); // VECTOR, BLOB, GEOMETRY
      case 245 -> of(Storage.JSON, metadata.smallNumber(1));
      case 254 -> fixedString(metadata.smallNumber(1), metadata.smallNumber(1));
      default -> of(Storage.UNKNOWN, 0);
    };
  }

  /** CHAR, ENUM and SET share type 254. A CHAR of over 255 bytes clears bits of the real type. */
  private static ColumnLayout fixedString(int realType, int size) {
    return switch (realType) {
      case 247 -> of(Storage.ENUM, size);
      case 248 -> of(Storage.SET, size);
      default -> of(Storage.BYTES, (realType & 0x30) == 0x30 ? 1 : 2);
    };
  }

  private static ColumnLayout decimal(int precision, int scale) {
    int width = bytesForDigits(precision - scale) + bytesForDigits(scale);
    return new ColumnLayout(Storage.DECIMAL, width, precision << 8 | scale);
  }

  /** Nine decimal digits take four bytes, and the rest a byte for every two. */
  public static int bytesForDigits(int digits) {
    return digits / 9 * 4 + (digits % 9 + 1) / 2;
  }

  private static ColumnLayout withFraction(Storage storage, int width, int digits) {
    return new ColumnLayout(storage, width + (digits + 1) / 2, digits);
  }

  private static ColumnLayout of(Storage storage, int width) {
    return new ColumnLayout(storage, width, 0);
  }
}
