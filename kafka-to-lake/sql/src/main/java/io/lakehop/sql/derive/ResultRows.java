package io.lakehop.sql.derive;

import static io.lakehop.sql.check.SqlErrors.badQuery;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.lakehop.flink.Jobs;
import io.lakehop.model.config.DerivedConfig;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.schema.ValueType;
import io.lakehop.model.schema.ValueType.Kind;
import io.lakehop.model.text.Spelling;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.java.tuple.Tuple3;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Encodes each change of a query as its key and its row in hop 1's JSON, and whether the row was
 * added or retracted.
 */
final class ResultRows implements MapFunction<Row, Tuple3<String, byte[], Boolean>> {
  private static final long serialVersionUID = 1L;
  private static final JsonFactory JSON = new JsonFactory();
  private static final DateTimeFormatter CLOCK =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS", Locale.ROOT);
  private static final int LAST_YEAR = 9999;
  private static final int MICROSECONDS = 6;

  private final TableSchema schema;
  private final int[] key;
  private final int[] all;

  ResultRows(TableSchema schema) {
    this.schema = schema;
    this.key = schema.keyPositions();
    this.all = IntStream.range(0, schema.columns().size()).toArray();
  }

  /** The lake schema for a query's result. Throws a {@link TableProblem} if it has none. */
  static TableSchema schemaOf(DerivedConfig derived, RowType result) {
    List<Column> columns = new ArrayList<>();
    for (RowType.RowField field : result.getFields()) {
      String name = field.getName();
      if (name.matches("EXPR\\$\\d+")
          || columns.stream().anyMatch(other -> other.name().equalsIgnoreCase(name))) {
        throw badQuery(
            "Column %d of its query has no name of its own. Give it one with AS."
                .formatted(columns.size() + 1));
      }
      columns.add(
          Column.computed(
              columns.size() + 1,
              name,
              typeOf(name, field.getType()),
              field.getType().isNullable()));
    }
    TableSchema keyless = new TableSchema(derived.table(), 1, columns, List.of(), 0);
    List<String> key = new ArrayList<>();
    for (String name : derived.key()) {
      Column column = keyless.column(name).orElse(null);
      if (column == null) {
        throw badQuery(
            "Its `key` names %s, which its query does not give. %s"
                .formatted(name, Spelling.advice(name, result.getFieldNames())));
      }
      key.add(column.name());
    }
    return new TableSchema(derived.table(), 1, List.copyOf(columns), List.copyOf(key), 0);
  }

  private static ValueType typeOf(String column, LogicalType type) {
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> ValueType.of(Kind.BOOLEAN);
      case TINYINT, SMALLINT, INTEGER -> ValueType.of(Kind.INT);
      case BIGINT -> ValueType.of(Kind.LONG);
      case FLOAT -> ValueType.of(Kind.FLOAT);
      case DOUBLE -> ValueType.of(Kind.DOUBLE);
      case DECIMAL ->
          ValueType.decimal(LogicalTypeChecks.getPrecision(type), LogicalTypeChecks.getScale(type));
      case DATE -> ValueType.of(Kind.DATE);
      case CHAR, VARCHAR, TIME_WITHOUT_TIME_ZONE -> ValueType.of(Kind.STRING);
      case BINARY, VARBINARY -> ValueType.of(Kind.BINARY);
      case TIMESTAMP_WITHOUT_TIME_ZONE -> inMicroseconds(column, type, Kind.TIMESTAMP);
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> inMicroseconds(column, type, Kind.TIMESTAMPTZ);
      default -> throw unfit(column, type, "CAST it to a plain type, or wrap it in JSON_STRING");
    };
  }

  private static ValueType inMicroseconds(String column, LogicalType type, Kind kind) {
    if (LogicalTypeChecks.getPrecision(type) > MICROSECONDS) {
      throw unfit(column, type, "CAST it to 6 digits");
    }
    return ValueType.of(kind);
  }

  private static TableProblem unfit(String column, LogicalType type, String fix) {
    return badQuery(
        "Column %s of its query has type %s, which a derived table can't hold. %s."
            .formatted(column, type, fix));
  }

  @Override
  public Tuple3<String, byte[], Boolean> map(Row row) throws IOException {
    return Tuple3.of(
        new String(toJson(row, key), UTF_8),
        toJson(row, all),
        row.getKind() == RowKind.INSERT || row.getKind() == RowKind.UPDATE_AFTER);
  }

  private byte[] toJson(Row row, int[] positions) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JsonGenerator json = JSON.createGenerator(bytes)) {
      json.writeStartObject();
      for (int position : positions) {
        String name = schema.columns().get(position).name();
        json.writeFieldName(name);
        json.writeObject(plain(name, row.getField(position)));
      }
    }
    return bytes.toByteArray();
  }

  /** Converts dates and times to text. Jackson writes all other values as they are. */
  private static @Nullable Object plain(String column, @Nullable Object value) {
    if (value instanceof LocalDate date) {
      return checked(column, date.atStartOfDay()).toLocalDate().toString();
    }
    if (value instanceof LocalDateTime time) {
      return CLOCK.format(checked(column, time));
    }
    if (value instanceof Instant time) {
      return CLOCK.format(checked(column, LocalDateTime.ofInstant(time, ZoneOffset.UTC))) + "Z";
    }
    return value instanceof LocalTime time ? DateTimeFormatter.ISO_LOCAL_TIME.format(time) : value;
  }

  private static LocalDateTime checked(String column, LocalDateTime time) {
    if (time.getYear() < 0 || time.getYear() > LAST_YEAR) {
      throw Jobs.failure(
          badQuery(
              "Its query gives the year %d in column %s. Keep it from 0 to %d."
                  .formatted(time.getYear(), column, LAST_YEAR)));
    }
    return time;
  }
}
