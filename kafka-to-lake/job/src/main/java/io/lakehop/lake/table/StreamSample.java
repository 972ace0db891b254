package io.lakehop.lake.table;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.lake.decode.ChangeReader;
import io.lakehop.lake.decode.NewColumns;
import io.lakehop.lake.decode.RowBinder;
import io.lakehop.lake.format.BadRecord;
import io.lakehop.lake.format.SourceChange;
import io.lakehop.lake.format.Struct;
import io.lakehop.lake.format.TopicRecord;
import io.lakehop.model.config.Config;
import io.lakehop.model.schema.ValueType;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.DateTimeUtil;
import org.jspecify.annotations.Nullable;

/**
 * What becomes of a stream's first records.
 *
 * @param columns each column's type, by name
 * @param rows the first few, with each value as text
 * @param firstProblem why the first bad record is bad
 * @param emptyColumns those of the config for which no row has a value
 */
public record StreamSample(
    Map<String, String> columns,
    List<List<@Nullable String>> rows,
    long records,
    long badRecords,
    @Nullable String firstProblem,
    List<String> emptyColumns) {
  private static final int MOST_RECORDS = 1_000;
  private static final int MOST_SKIPPED = 100_000;
  private static final int MOST_ROWS = 3;

  /** Decodes the first records of each partition. */
  public static StreamSample of(Config config, SourceTopic.Events source) {
    Reader reader = new Reader(config, source);
    try (RecordScan scan = new RecordScan(new KafkaClients(config))) {
      scan.read(source.stream(), source.feed().firstOffsets(), source.feed().endOffsets(), reader);
    }
    Map<String, String> columns = new LinkedHashMap<>();
    source.shape().columns().forEach(column -> columns.put(column.name(), column.typeName()));
    return new StreamSample(
        columns,
        reader.rows,
        reader.records,
        reader.bad,
        reader.firstProblem,
        IntStream.range(0, source.stream().columns().size())
            .filter(i -> !reader.rows.isEmpty() && !reader.filled.get(i))
            .mapToObj(i -> source.stream().columns().get(i).name())
            .toList());
  }

  private static final class Reader implements RecordScan.Handler {
    private final SourceTopic.Events source;
    private final ChangeReader changes;
    private final RowBinder binder;
    private final List<List<@Nullable String>> rows = new ArrayList<>();
    private final BitSet filled = new BitSet();
    private long records;
    private long skipped;
    private long bad;
    private @Nullable String firstProblem;

    Reader(Config config, SourceTopic.Events source) {
      this.source = source;
      this.changes = new ChangeReader(source.stream(), config.registry());
      this.binder = new RowBinder(source.stream(), source.shape(), config.registry());
    }

    @Override
    public boolean take(int partition, TopicRecord record) {
      try {
        List<SourceChange> read = changes.read(record);
        for (SourceChange change : read) {
          if (change.after() != null) {
            add(binder.bind(change.after(), record, change.omitsUnchanged()));
          }
        }
        records += read.isEmpty() ? 0 : 1;
        skipped += read.isEmpty() ? 1 : 0;
      } catch (NewColumns addedByARun) {
        records++;
      } catch (BadRecord e) {
        records++;
        if (bad++ == 0) {
          firstProblem =
              source.placeOf(partition, record.offset()) + " can't be applied: " + e.reason() + ".";
        }
      }
      return records < MOST_RECORDS && skipped < MOST_SKIPPED;
    }

    private void add(@Nullable Object[] values) {
      IntStream.range(0, values.length).filter(i -> values[i] != null).forEach(filled::set);
      if (rows.size() < MOST_ROWS) {
        List<@Nullable String> cells = new ArrayList<>();
        for (int i = 0; i < values.length; i++) {
          cells.add(text(source.shape().columns().get(i).type(), values[i]));
        }
        rows.add(cells);
      }
    }
  }

  /** One of Iceberg's internal values, as users would write it. */
  public static @Nullable String text(ValueType type, @Nullable Object value) {
    if (value == null || value == Struct.UNSENT) {
      return value == null ? null : "(not sent)";
    }
    List<ValueType.Part> parts = type.parts();
    return switch (type.kind()) {
      case ARRAY ->
          ((List<?>) value)
              .stream().map(each -> text(parts.get(0).type(), each)).toList().toString();
      case MAP ->
          ((Map<?, ?>) value)
              .entrySet().stream()
                  .map(
                      each ->
                          text(parts.get(0).type(), each.getKey())
                              + ": "
                              + text(parts.get(1).type(), each.getValue()))
                  .collect(Collectors.joining(", ", "{", "}"));
      case ROW ->
          IntStream.range(0, parts.size())
              .mapToObj(
                  i ->
                      parts.get(i).name()
                          + ": "
                          + text(parts.get(i).type(), ((StructLike) value).get(i, Object.class)))
              .collect(Collectors.joining(", ", "{", "}"));
      case BINARY -> "0x" + HexFormat.of().formatHex(ByteBuffers.toByteArray((ByteBuffer) value));
      case DECIMAL -> ((BigDecimal) value).toPlainString();
      case DATE -> LocalDate.ofEpochDay((Integer) value).toString();
      case TIMESTAMP -> DateTimeUtil.microsToIsoTimestamp((Long) value);
      case TIMESTAMPTZ -> DateTimeUtil.microsToIsoTimestamp((Long) value) + "Z";
      default -> value.toString();
    };
  }
}
