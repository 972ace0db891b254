package io.lakehop.lake.decode;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Tells the envelopes of CDC tools from ordinary events. An envelope nests its row in one field, so
 * its own fields, such as {@code id} and {@code type}, would be mistaken for the row's. Ordinary
 * events use those names too, so only certain combinations of signs count. Not thread-safe.
 */
final class CdcEnvelopes {
  private static final int IS_DDL = 1;
  private static final int DATABASE = 1 << 1;
  private static final int TABLE = 1 << 2;
  private static final int SQL = 1 << 3;
  private static final int SCHEMA = 1 << 4;
  private static final int PAYLOAD = 1 << 5;
  private static final int ROW = 1 << 6;
  private static final int ROWS = 1 << 7;
  private static final int IMAGE = 1 << 8;
  private static final int SOURCE = 1 << 9;
  private static final int DDL = 1 << 10;
  private static final int CANAL_CHANGE = 1 << 11;
  private static final int MAXWELL_CHANGE = 1 << 12;
  private static final int MAXWELL_DDL = 1 << 13;
  private static final int DEBEZIUM_OP = 1 << 14;
  private static final int TS_MS = 1 << 15;

  private static final Pattern MAXWELL_DDL_TYPE =
      Pattern.compile("(table|database)-(create|alter|drop)");

  private final Set<Kind> wanted = EnumSet.noneOf(Kind.class);
  private int signs;
  private int fields;

  private enum Kind {
    CANAL(
        "Canal's envelope (canal-json)",
        "data",
        "id database table type isddl pknames es ts sql sqltype mysqltype old gtid _tidb"),
    MAXWELL(
        "Maxwell's envelope (maxwell-json)",
        "data",
        "database table type ts xid xoffset commit position gtid server_id thread_id schema_id primary_key primary_key_columns query old sql def"),
    DEBEZIUM(
        "Debezium's envelope (debezium-json)",
        "after before",
        "source op ts_ms ts_us ts_ns transaction ddl databasename tablechanges"),
    CONNECT(
        "Kafka Connect's envelope (debezium-json if it holds Debezium's changes, else plain json once its converter has schemas.enable=false)",
        "payload",
        "schema");

    private final String description;
    private final String carriers;
    private final String others;

    /** {@code carriers} are the fields that hold the row. All names are in lower case. */
    Kind(String description, String carriers, String others) {
      this.description = description;
      this.carriers = carriers;
      this.others = others;
    }

    boolean isDescribedBy(Set<String> columns) {
      return !Collections.disjoint(columns, Arrays.asList(carriers.split(" ")))
          && Arrays.asList((carriers + " " + others).split(" ")).containsAll(columns);
    }
  }

  /** A stream whose lower-case columns are all an envelope's own fields keeps that envelope. */
  CdcEnvelopes(Set<String> columns) {
    Arrays.stream(Kind.values()).filter(kind -> kind.isDescribedBy(columns)).forEach(wanted::add);
  }

  /** The sign that a field's name gives whatever its value, for {@link #mayBeFlat}. */
  static int signOf(String name) {
    return switch (name) {
      case "isDdl" -> IS_DDL;
      case "database" -> DATABASE;
      case "table" -> TABLE;
      case "sql" -> SQL;
      case "schema" -> SCHEMA;
      case "payload" -> PAYLOAD;
      default -> 0;
    };
  }

  /** Whether an object with no nested values may still be an envelope, as one for DDL is. */
  static boolean mayBeFlat(int signs, int fields) {
    return signs != 0
        && (has(signs, IS_DDL)
            || has(signs, DATABASE | SQL)
            || (fields == 2 && has(signs, SCHEMA | PAYLOAD)));
  }

  void begin() {
    signs = 0;
    fields = 0;
  }

  /** Notes a field of the record, with the parser at the start of its value. */
  void see(String name, JsonParser value) throws IOException {
    JsonToken token = value.currentToken();
    boolean isObject = token == JsonToken.START_OBJECT;
    boolean isText = token == JsonToken.VALUE_STRING;
    fields++;
    signs |=
        switch (name) {
          case "type" -> isText ? signOfType(value.getText()) : 0;
          case "op" -> isText && isDebeziumOp(value.getText()) ? DEBEZIUM_OP : 0;
          case "data" -> isObject ? ROW : token == JsonToken.START_ARRAY ? ROWS : 0;
          case "before", "after" -> isObject ? IMAGE : 0;
          case "source" -> isObject ? SOURCE : 0;
          case "ts_ms" -> TS_MS;
          case "tableChanges" -> token == JsonToken.START_ARRAY ? DDL : 0;
          case "schema" -> isObject || token == JsonToken.VALUE_NULL ? SCHEMA : 0;
          default -> signOf(name);
        };
  }

  private static boolean isDebeziumOp(String op) {
    return op.length() == 1 && "crudtm".contains(op);
  }

  private static int signOfType(String type) {
    return switch (type) {
      case "INSERT", "UPDATE", "DELETE" -> CANAL_CHANGE;
      case "insert",
          "update",
          "delete",
          "bootstrap-start",
          "bootstrap-insert",
          "bootstrap-complete" ->
          MAXWELL_CHANGE;
      default ->
          type.indexOf('-') > 0 && MAXWELL_DDL_TYPE.matcher(type).matches() ? MAXWELL_DDL : 0;
    };
  }

  /** Throws if the fields since {@link #begin} are an envelope's. */
  void check() throws BadRecord {
    if (has(signs, IS_DDL | DATABASE | TABLE)
        || (has(signs, CANAL_CHANGE | ROWS) && (fields == 2 || has(signs, DATABASE | TABLE)))) {
      refuse(Kind.CANAL);
    } else if (has(signs, MAXWELL_CHANGE | DATABASE | TABLE | ROW)
        || has(signs, MAXWELL_DDL | DATABASE | SQL)) {
      refuse(Kind.MAXWELL);
    } else if (has(signs, DEBEZIUM_OP | IMAGE)
        || has(signs, DEBEZIUM_OP | SOURCE | TS_MS)
        || has(signs, SOURCE | DDL)) {
      refuse(Kind.DEBEZIUM);
    } else if (fields == 2 && has(signs, SCHEMA | PAYLOAD)) {
      refuse(Kind.CONNECT);
    }
  }

  private void refuse(Kind kind) throws BadRecord {
    if (!wanted.contains(kind)) {
      throw new BadRecord(
          "it is in " + kind.description + ", which format json would take for the row");
    }
  }

  private static boolean has(int signs, int all) {
    return (signs & all) == all;
  }
}
