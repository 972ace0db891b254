package io.lakehop.lake.decode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.lakehop.lake.format.BadRecord;
import io.lakehop.lake.format.Payloads;
import io.lakehop.lake.format.SourceChange;
import io.lakehop.lake.format.Struct;
import io.lakehop.lake.format.TopicRecord;
import io.lakehop.lake.format.Utf8;
import io.lakehop.model.config.RegistryConfig;
import io.lakehop.model.config.StreamColumn;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.schema.ValueType;
import java.time.Instant;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Makes rows of a {@link StreamShape} from the rows that records have. Not thread-safe. */
public final class RowBinder {
  private final StreamConfig stream;
  private final StreamColumn[] columns;
  private final boolean[] isDeclared;
  private final List<Integer> inValue;
  private final List<String> fields;
  private final ValueConverter converter;
  private final Payloads keys;
  private final int[] fieldOf;
  private final boolean[] isTyped;
  private @Nullable Struct layout;
  private int[] unknown = {};
  private boolean isOutgrown;
  private boolean hasAnyField;

  public RowBinder(StreamConfig stream, StreamShape shape, @Nullable RegistryConfig registry) {
    this.stream = stream;
    this.columns = shape.columns().toArray(StreamColumn[]::new);
    this.isDeclared = new boolean[columns.length];
    Arrays.fill(isDeclared, 0, stream.columns().size(), true);
    this.inValue =
        IntStream.range(0, columns.length)
            .filter(i -> columns[i].origin().part() == StreamColumn.Part.VALUE)
            .boxed()
            .toList();
    this.fields = inValue.stream().map(i -> columns[i].origin().path().get(0)).toList();
    this.converter = new ValueConverter(stream.format());
    this.keys = Payloads.of(stream.format(), registry);
    this.fieldOf = new int[columns.length];
    this.isTyped = new boolean[columns.length];
  }

  static boolean mayBeColumn(String field) {
    return !field.equals(SourceChange.TABLE_FIELD) && !Utf8.hasLoneSurrogate(field);
  }

  /**
   * The values of all columns. One that was not sent is {@link Struct#UNSENT}.
   *
   * @param omitsUnchanged whether a missing field was not sent, rather than null
   * @throws NewColumns if the table must change first
   */
  public @Nullable Object[] bind(Struct row, TopicRecord record, boolean omitsUnchanged)
      throws BadRecord {
    match(row);
    if (stream.followsRecords()) {
      checkFits(row);
    }
    if (!hasAnyField && !fields.isEmpty()) {
      throw new BadRecord("none of its fields is a column");
    }
    @Nullable Object[] values = new Object[columns.length];
    for (int column = 0; column < values.length; column++) {
      values[column] =
          omitsUnchanged
                  && fieldOf[column] < 0
                  && columns[column].origin().part() == StreamColumn.Part.VALUE
              ? Struct.UNSENT
              : cell(column, row, record);
    }
    return values;
  }

  /** Like {@link #bind}, but fills in only the columns at these positions. */
  public @Nullable Object[] bindOnly(int[] positions, Struct row, TopicRecord record)
      throws BadRecord {
    match(row);
    @Nullable Object[] values = new Object[columns.length];
    for (int column : positions) {
      if (stream.followsRecords() && (isOutgrown || !holds(column, row))) {
        checkFits(row);
      }
      values[column] = cell(column, row, record);
    }
    return values;
  }

  private void match(Struct row) throws BadRecord {
    if (layout != null && row.hasLayoutOf(layout)) {
      return;
    }
    int[] found = row.find(fields);
    BitSet unclaimed = new BitSet();
    unclaimed.set(0, row.size());
    Arrays.fill(fieldOf, -1);
    isOutgrown = false;
    hasAnyField = false;
    for (int i = 0; i < found.length; i++) {
      int column = inValue.get(i);
      ValueType given = found[i] < 0 ? null : row.type(found[i]);
      fieldOf[column] = found[i];
      isTyped[column] = given != null;
      hasAnyField |= found[i] >= 0;
      unclaimed.clear(found[i] < 0 ? row.size() : found[i]);
      ValueType own = columns[column].type();
      // An appended column of the config keeps its name, and so its type.
      boolean mayChange =
          columns[column].field().isPresent()
              && (!isDeclared[column] || stream.landing() == StreamConfig.Landing.MIRROR);
      isOutgrown |=
          given != null
              && mayChange
              && !ColumnTypes.after(own, isDeclared[column], given).equals(own);
    }
    unknown = unclaimed.stream().filter(field -> mayBeColumn(row.name(field))).toArray();
    layout = row;
  }

  private void checkFits(Struct row) throws BadRecord {
    boolean fits = !isOutgrown;
    for (int field : unknown) {
      if (row.type(field) != null || (row.raw(field) != null && row.raw(field) != Struct.UNSENT)) {
        throw columns.length + unknown.length > StreamShape.MOST_LEARNED
            ? new BadRecord(
                "its table would have more than " + StreamShape.MOST_LEARNED + " columns")
            : new NewColumns();
      }
    }
    for (int column = 0; fits && column < columns.length; column++) {
      fits = holds(column, row);
    }
    if (!fits) {
      throw new NewColumns();
    }
  }

  private boolean holds(int column, Struct row) {
    Object value =
        isDeclared[column] || isTyped[column] || fieldOf[column] < 0
            ? null
            : row.raw(fieldOf[column]);
    return value == null
        || value == Struct.UNSENT
        || ColumnTypes.holds(columns[column].type(), value);
  }

  private @Nullable Object cell(int index, Struct row, TopicRecord record) throws BadRecord {
    StreamColumn column = columns[index];
    List<String> path = column.origin().path();
    if (column.origin().part() != StreamColumn.Part.VALUE) {
      return ofRecord(column, record);
    }
    Object value = fieldOf[index] < 0 ? null : row.value(fieldOf[index]);
    if (value == Struct.UNSENT) {
      return value;
    }
    return converter.convert(
        column,
        path.size() == 1 ? value : within(value, path.subList(1, path.size()), column),
        isTyped[index]);
  }

  /** A path that leads through a missing or null field gives null. */
  private static @Nullable Object within(
      @Nullable Object start, List<String> path, StreamColumn column) throws BadRecord {
    Object value = start;
    for (int i = 0; i < path.size() && value != null; i++) {
      if (!(value instanceof Struct fields)) {
        throw new BadRecord(
            "column %s is taken from field %s of something that has no fields"
                .formatted(column.name(), path.get(i)));
      }
      int field = fields.find(path.subList(i, i + 1))[0];
      value = field < 0 ? null : fields.value(field);
    }
    return value;
  }

  private @Nullable Object ofRecord(StreamColumn column, TopicRecord record) throws BadRecord {
    List<String> path = column.origin().path();
    boolean isBinary = column.type().kind() == ValueType.Kind.BINARY;
    Object value =
        switch (column.origin().part()) {
          case VALUE, TOPIC -> requireNonNull(record.envelope()).topic();
          case TIMESTAMP ->
              record.timestamp() < 0
                  ? null
                  : column.type().kind() == ValueType.Kind.LONG
                      ? (Object) record.timestamp()
                      : Instant.ofEpochMilli(record.timestamp());
          case KEY ->
              record.key() == null || (isBinary && path.isEmpty())
                  ? record.key()
                  : within(keys.key(record), path, column);
          case HEADERS -> headers(column, requireNonNull(record.envelope()).headers());
        };
    return converter.convert(column, value, true);
  }

  /** A header is UTF-8 text, unless its column is binary. */
  private static @Nullable Object headers(
      StreamColumn column, Map<String, byte @Nullable []> headers) throws BadRecord {
    List<String> path = column.origin().path();
    List<String> names = path.isEmpty() ? List.copyOf(headers.keySet()) : path;
    StreamColumn each =
        column.type().kind() == ValueType.Kind.MAP && path.isEmpty()
            ? column.parts().get(1)
            : column;
    @Nullable Object[] values = new Object[names.size()];
    for (int i = 0; i < values.length; i++) {
      byte[] bytes = headers.get(names.get(i));
      boolean isText = bytes != null && each.type().kind() != ValueType.Kind.BINARY;
      if (bytes != null && isText && !Utf8.isValid(bytes, 0, bytes.length)) {
        throw new BadRecord(
            "column "
                + column.name()
                + " is taken from a header that is not UTF-8 text, so its type should be "
                + (path.isEmpty() ? "map<string, binary>" : "binary"));
      }
      values[i] = bytes != null && isText ? new String(bytes, UTF_8) : bytes;
    }
    return path.isEmpty() ? Struct.of(names.toArray(String[]::new), values) : values[0];
  }
}
