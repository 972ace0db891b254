package io.lakehop.lake.order;

import io.lakehop.lake.decode.ChangeReader;
import io.lakehop.lake.decode.RowBinder;
import io.lakehop.lake.decode.StreamShape;
import io.lakehop.lake.format.BadRecord;
import io.lakehop.lake.format.SourceChange;
import io.lakehop.lake.format.Struct;
import io.lakehop.lake.format.TopicRecord;
import io.lakehop.lake.order.RowChange.Action;
import io.lakehop.model.config.RegistryConfig;
import io.lakehop.model.config.StreamColumn;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.position.Operation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Turns a mirror's records into changes of one key each. A change of key is two. Not thread-safe.
 */
final class KeyedChanges {
  private static final @Nullable Object[] NO_ROW = {};

  private final StreamShape shape;
  private final ChangeReader reader;
  private final RowBinder binder;
  private final int[] key;
  private final boolean hasTombstones;
  private final boolean checksKey;
  private final Map<Integer, TopicRecord> previous = new HashMap<>();
  private List<String> fittingKey = List.of();

  /** {@code key} is null for a truncate. */
  record Keyed(@Nullable Object key, Seen seen, RowChange change) {}

  KeyedChanges(StreamConfig stream, StreamShape shape, @Nullable RegistryConfig registry) {
    this.shape = shape;
    this.reader = new ChangeReader(stream, registry);
    this.binder = new RowBinder(stream, shape, registry);
    this.key = shape.keyPositions();
    this.hasTombstones = stream.format().isDebezium();
    this.checksKey = stream.options().key() == null;
  }

  /**
   * A partition's records must come in order. {@code readAhead} is what {@link #changesOf} gave for
   * the record, if it was asked.
   */
  List<Keyed> read(int partition, TopicRecord record, @Nullable List<Keyed> readAhead)
      throws BadRecord {
    if (hasTombstones && followsItsDelete(previous.put(partition, record), record)) {
      return List.of();
    }
    return readAhead == null ? changesOf(partition, record) : readAhead;
  }

  /** What a record says by itself. */
  List<Keyed> changesOf(int partition, TopicRecord record) throws BadRecord {
    List<Keyed> all = new ArrayList<>(1);
    for (SourceChange change : reader.read(record)) {
      checkKey(change.key());
      add(change, partition, record, all);
    }
    return all;
  }

  /**
   * Debezium's tombstone has no position. It counts only where compaction has removed the delete
   * before it.
   */
  private static boolean followsItsDelete(@Nullable TopicRecord last, TopicRecord record) {
    return record.value() == null
        && last != null
        && last.offset() == record.offset() - 1
        && Arrays.equals(last.key(), record.key());
  }

  private void checkKey(List<String> given) throws BadRecord {
    if (!checksKey || given.isEmpty() || given.equals(fittingKey)) {
      return;
    }
    List<StreamColumn> own = IntStream.of(key).mapToObj(shape.columns()::get).toList();
    if (given.size() != key.length
        || !given.stream()
            .allMatch(
                name ->
                    own.stream()
                        .anyMatch(
                            column ->
                                column.field().orElse(column.name()).equalsIgnoreCase(name)))) {
      throw new BadRecord(
          "its key is %s, and the table's is %s. Name the one to go by as the stream's `key`"
              .formatted(given, shape.key()));
    }
    fittingKey = given;
  }

  private void add(SourceChange change, int partition, TopicRecord record, List<Keyed> all)
      throws BadRecord {
    Struct before = change.before();
    Struct after = change.after();
    // Rows are compared only where there is no position, and only rows that are whole.
    boolean compares = change.stamp().position() == null;
    Seen seen =
        new Seen(
            partition,
            record.offset(),
            record.timestamp(),
            change.stamp(),
            change.operation(),
            compares && before != null && record.value() != null ? before.digest() : 0,
            compares && after != null ? after.digest() : 0,
            false);
    if (after == null) {
      @Nullable Object[] row = before == null ? NO_ROW : binder.bindOnly(key, before, record);
      all.add(
          new Keyed(
              before == null ? null : keyOf(row),
              seen,
              new RowChange(before == null ? Action.TRUNCATE : Action.DELETE, row, null, false)));
      return;
    }
    @Nullable Object[] row = binder.bind(after, record, change.omitsUnchanged());
    @Nullable Object[] old = before == null ? row : binder.bindOnly(key, before, record);
    Object now = keyOf(row);
    Object then =
        old == row || IntStream.of(key).anyMatch(column -> old[column] == null) ? now : keyOf(old);
    boolean isPartial = Arrays.asList(row).contains(Struct.UNSENT);
    boolean moves = !then.equals(now);
    RowChange put =
        new RowChange(
            Action.PUT, row, !isPartial ? null : moves ? old : row, !change.omitsUnchanged());
    all.add(
        new Keyed(
            now,
            as(
                seen,
                moves ? Operation.INSERT : seen.operation(),
                moves || isPartial ? 0 : seen.before(),
                isPartial ? 0 : seen.after()),
            put));
    if (moves) {
      all.add(
          new Keyed(
              then,
              as(seen, Operation.DELETE, seen.before(), 0),
              new RowChange(Action.DELETE, old, null, false)));
    }
  }

  private static Seen as(Seen seen, Operation operation, long before, long after) {
    return new Seen(
        seen.partition(),
        seen.offset(),
        seen.sentAt(),
        seen.stamp(),
        operation,
        before,
        after,
        operation == Operation.DELETE);
  }

  private Object keyOf(@Nullable Object[] row) throws BadRecord {
    Object[] values = new Object[key.length];
    for (int i = 0; i < key.length; i++) {
      Object value = row[key[i]];
      if (value == null || value == Struct.UNSENT) {
        throw new BadRecord("it has no value for key column " + shape.key().get(i));
      }
      values[i] = value;
    }
    return values.length == 1 ? values[0] : List.of(values);
  }
}
