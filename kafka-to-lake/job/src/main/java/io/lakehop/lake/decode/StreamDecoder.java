package io.lakehop.lake.decode;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakehop.iceberg.table.AddedColumns;
import io.lakehop.iceberg.table.TableLayout;
import io.lakehop.lake.format.BadRecord;
import io.lakehop.lake.format.Json;
import io.lakehop.lake.format.SourceChange;
import io.lakehop.lake.format.Stamp;
import io.lakehop.lake.format.Struct;
import io.lakehop.lake.format.TopicRecord;
import io.lakehop.model.config.RegistryConfig;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.schema.ValueType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.jspecify.annotations.Nullable;

/**
 * Turns a record that others wrote into rows to append. Either every value is converted exactly, or
 * the record is a {@link BadRecord}.
 */
public final class StreamDecoder implements RowDecoder {
  private final StreamConfig stream;
  private final StreamShape shape;
  private final ChangeReader reader;
  private final RowBinder binder;
  private final int[] positions;
  final FastRowReader fast;

  public StreamDecoder(
      StreamConfig stream, StreamShape shape, @Nullable RegistryConfig registry, Schema table) {
    TableSchema schema = shape.schema(stream);
    this.stream = stream;
    this.shape = shape;
    this.reader = new ChangeReader(stream, registry);
    this.binder = new RowBinder(stream, shape, registry);
    this.positions =
        TableLayout.positionsOf(
            table,
            schema,
            schema.columns().stream()
                .filter(
                    column ->
                        !Set.of(AddedColumns.PARTITION, AddedColumns.OFFSET)
                            .contains(column.name()))
                .toList());
    this.fast = FastRowReader.of(stream, positions);
  }

  @Override
  public void decode(TopicRecord record, StructLike row, Sink sink) throws BadRecord, IOException {
    byte[] value = record.value();
    if (value != null && fast.read(value, row)) {
      sink.add(() -> fast.read(value, row));
      return;
    }
    for (@Nullable Object[] values : rows(record)) {
      Runnable fill =
          () -> IntStream.range(0, values.length).forEach(i -> row.set(positions[i], values[i]));
      fill.run();
      sink.add(fill);
    }
  }

  /** The values of the record's rows, without the partition and the offset. */
  public List<@Nullable Object[]> rows(TopicRecord record) throws BadRecord {
    List<@Nullable Object[]> rows = new ArrayList<>(1);
    // Debezium has sent the delete itself just before its tombstone.
    if (record.value() == null && stream.format().isCdc()) {
      return rows;
    }
    for (SourceChange change : reader.read(record)) {
      Struct row = change.row();
      @Nullable Object[] values =
          row == null ? new Object[shape.columns().size()] : binder.bind(row, record, false);
      rows.add(
          stream.landing() == StreamConfig.Landing.CHANGELOG
              ? withChange(values, change, record)
              : values);
    }
    return rows;
  }

  /** A changelog can't know a value that was not sent, so text keeps the producer's placeholder. */
  private @Nullable Object[] withChange(
      @Nullable Object[] values, SourceChange change, TopicRecord record) throws BadRecord {
    @Nullable Object[] all = Arrays.copyOf(values, positions.length);
    for (int i = 0; i < values.length; i++) {
      ValueType.Kind kind = shape.columns().get(i).type().kind();
      if (values[i] == Struct.UNSENT) {
        all[i] =
            kind == ValueType.Kind.STRING
                ? SourceChange.PLACEHOLDER
                : kind == ValueType.Kind.BINARY
                    ? ByteBuffer.wrap(SourceChange.PLACEHOLDER.getBytes(UTF_8))
                    : null;
      }
    }
    Stamp stamp = change.stamp();
    Struct before = change.after() == null ? null : change.before();
    all[values.length] = change.operation().code();
    all[values.length + 1] = Objects.toString(stamp.position(), null);
    all[values.length + 2] =
        stamp.micros() > 0 ? stamp.micros() : Math.max(0, record.timestamp()) * 1000;
    all[values.length + 3] = before == null ? null : beforeAsJson(before);
    return all;
  }

  /** It has only the table's own fields, since the config may leave others out on purpose. */
  private String beforeAsJson(Struct before) throws BadRecord {
    List<String> fields =
        shape.columns().stream().flatMap(column -> column.field().stream()).distinct().toList();
    int[] found = IntStream.of(before.find(fields)).filter(field -> field >= 0).toArray();
    @Nullable Object[] values = new Object[found.length];
    for (int i = 0; i < found.length; i++) {
      values[i] = before.value(found[i]);
    }
    return Json.of(
        Struct.of(IntStream.of(found).mapToObj(before::name).toArray(String[]::new), values));
  }
}
