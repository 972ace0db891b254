package io.lakehop.kafka.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.position.Operation;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/** The headers of a record in a table's topic. All are text. */
public final class RowHeaders {
  /** The schema version of a tombstone whose key belongs to an earlier generation. */
  public static final int EARLIER_GENERATION = 0;

  public static final String OPERATION = "op";
  public static final String POSITION = "pos";
  public static final String TIME = "ts";

  /** The microseconds past {@link #TIME}. The header is left out if they are 0. */
  public static final String MICROS = "us";

  /** In a changelog, the row as it was before an update or a delete, or a gap's cause. */
  public static final String BEFORE = "before";

  private static final String SCHEMA = "schema";

  private RowHeaders() {}

  /** Headers that several records may share. The time is MySQL's, in epoch microseconds. */
  public static List<Header> of(
      Operation operation, BinlogPosition position, long micros, int schemaVersion) {
    Header what = header(OPERATION, operation.code());
    Header where = header(POSITION, position.toString());
    Header when = header(TIME, Long.toString(micros / 1000));
    Header schema = header(SCHEMA, Integer.toString(schemaVersion));
    return micros % 1000 == 0
        ? List.of(what, where, when, schema)
        : List.of(what, where, when, schema, header(MICROS, Long.toString(micros % 1000)));
  }

  public static List<Header> withBefore(List<Header> headers, byte[] row) {
    List<Header> all = new ArrayList<>(headers);
    all.add(new RecordHeader(BEFORE, row));
    return all;
  }

  public static List<Header> withoutBefore(List<Header> headers) {
    int last = headers.size() - 1;
    return headers.get(last).key().equals(BEFORE) ? headers.subList(0, last) : headers;
  }

  /** The {@link #BEFORE} of a gap. */
  public static byte[] gapCause(String cause) {
    return JsonNodeFactory.instance.objectNode().put("cause", cause).toString().getBytes(UTF_8);
  }

  /** The record's schema version, or -1 if it has none. */
  public static int schemaVersion(Headers headers) {
    byte[] digits = bytes(headers, SCHEMA);
    if (digits == null || digits.length == 0 || digits.length > 9) {
      return -1;
    }
    int version = 0;
    for (byte digit : digits) {
      if (digit < '0' || digit > '9') {
        return -1;
      }
      version = version * 10 + digit - '0';
    }
    return version;
  }

  /** A header's text, or an empty string if the record lacks the header. */
  public static String text(Headers headers, String name) {
    byte[] value = bytes(headers, name);
    return value == null ? "" : new String(value, UTF_8);
  }

  public static byte @Nullable [] bytes(Headers headers, String name) {
    Header header = headers.lastHeader(name);
    return header == null ? null : header.value();
  }

  private static Header header(String name, String value) {
    return new RecordHeader(name, value.getBytes(UTF_8));
  }
}
