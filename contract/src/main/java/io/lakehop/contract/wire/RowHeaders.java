package io.lakehop.contract.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeader;

/** The headers of a record in a table's topic. All are text. */
public final class RowHeaders {
  /** The schema version of a tombstone whose key belongs to an earlier generation. */
  public static final int EARLIER_GENERATION = 0;

  private static final String SCHEMA = "schema";

  /** What happened to the row. */
  public enum Operation {
    READ("r"),
    INSERT("c"),
    UPDATE("u"),
    DELETE("d");

    private final String code;

    Operation(String code) {
      this.code = code;
    }
  }

  private RowHeaders() {}

  /** Headers for any number of records. The time is MySQL's, in epoch milliseconds. */
  public static List<Header> of(
      Operation operation, BinlogPosition position, long sourceTime, int schemaVersion) {
    return List.of(
        header("op", operation.code),
        header("pos", position.toString()),
        header("ts", Long.toString(sourceTime)),
        header(SCHEMA, Integer.toString(schemaVersion)));
  }

  /** The record's schema version, or -1 if it has none. */
  public static int schemaVersion(Headers headers) {
    Header header = headers.lastHeader(SCHEMA);
    if (header == null || header.value() == null) {
      return -1;
    }
    try {
      return Integer.parseInt(new String(header.value(), UTF_8));
    } catch (NumberFormatException e) {
      return -1;
    }
  }

  private static Header header(String name, String value) {
    return new RecordHeader(name, value.getBytes(UTF_8));
  }
}
