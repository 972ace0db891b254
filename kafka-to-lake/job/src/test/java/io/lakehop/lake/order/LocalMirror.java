package io.lakehop.lake.order;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Iterables;
import io.lakehop.lake.decode.ChangeReader;
import io.lakehop.lake.decode.Decoding;
import io.lakehop.lake.decode.ShapeLearner;
import io.lakehop.lake.decode.StreamShape;
import io.lakehop.lake.format.BadRecord;
import io.lakehop.lake.format.SourceChange;
import io.lakehop.lake.format.Struct;
import io.lakehop.lake.format.TopicRecord;
import io.lakehop.lake.table.StreamSample;
import io.lakehop.model.config.StreamConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A stream's mirror in memory. In records, a single quote stands for a double one. */
final class LocalMirror {
  private final StreamConfig stream;
  private final List<List<TopicRecord>> topic = List.of(new ArrayList<>(), new ArrayList<>());
  private final List<Integer> arrivals = new ArrayList<>();

  LocalMirror(String settings) {
    this.stream = Decoding.read("streams: {a.b: {topic: t, mode: mirror, %s}}".formatted(settings));
  }

  LocalMirror send(String key, String value) {
    return send(0, key, value);
  }

  LocalMirror send(int partition, String key, String value) {
    topic
        .get(partition)
        .add(
            new TopicRecord(
                topic.get(partition).size(),
                1_000 + arrivals.size(),
                0,
                bytes(key),
                bytes(value),
                null));
    arrivals.add(partition);
    return this;
  }

  private static byte[] bytes(String json) {
    return json == null ? null : json.replace('\'', '"').replace('`', '\'').getBytes(UTF_8);
  }

  /** The partition of each record, in the order in which they were sent. */
  List<Integer> arrivals() {
    return arrivals;
  }

  StreamShape shape() throws BadRecord {
    ShapeLearner learner = new ShapeLearner(stream, null);
    ChangeReader reader = new ChangeReader(stream, null);
    for (TopicRecord record : Iterables.concat(topic)) {
      for (SourceChange change : reader.read(record)) {
        learner.see(change);
      }
    }
    return learner.shape();
  }

  List<String> columns() throws BadRecord {
    return shape().columns().stream().map(column -> column.name() + " " + column.type()).toList();
  }

  /** Each change that the table gets, as its action and its values. */
  List<String> changes() throws BadRecord {
    return changes(arrivals, () -> false);
  }

  /**
   * Reads the partitions in some order, and forgets all that it remembers whenever it is told to.
   */
  List<String> changes(List<Integer> order, BooleanSupplier restarts) throws BadRecord {
    StreamShape shape = shape();
    List<String> applied = new ArrayList<>();
    List<Long> reached = new ArrayList<>(List.of(0L, 0L));
    MirrorChanges changes = null;
    for (int partition : order) {
      if (changes == null || restarts.getAsBoolean()) {
        changes = new MirrorChanges(stream, shape, null, this::read, List.of(), reached);
      }
      long offset = reached.set(partition, reached.get(partition) + 1);
      changes.accept(
          partition,
          topic.get(partition).get((int) offset),
          change -> applied.add(text(change, shape)));
    }
    return applied;
  }

  /**
   * Like {@link #changes()}, for one partition that comes as one batch. A bad record gives its
   * reason.
   */
  List<String> changesOfBatch() {
    StreamShape shape = StreamShape.declared(stream);
    List<String> applied = new ArrayList<>();
    MirrorChanges changes =
        new MirrorChanges(stream, shape, null, this::read, List.of(), List.of(0L, 0L));
    changes.expect(0, topic.get(0));
    for (TopicRecord record : topic.get(0)) {
      try {
        changes.accept(0, record, change -> applied.add(text(change, shape)));
      } catch (BadRecord bad) {
        applied.add(bad.reason());
      }
    }
    return applied;
  }

  private void read(List<Long> from, List<Long> to, MirrorChanges.Handler handler) {
    for (int partition = 0; partition < topic.size(); partition++) {
      for (long offset = from.get(partition); offset < to.get(partition); offset++) {
        handler.take(partition, topic.get(partition).get((int) offset));
      }
    }
  }

  private static String text(RowChange change, StreamShape shape) {
    IntStream shown =
        switch (change.action) {
          case PUT -> IntStream.range(0, change.row.length);
          case DELETE -> IntStream.of(shape.keyPositions());
          case TRUNCATE -> IntStream.empty();
        };
    return (change.action
            + " "
            + shown
                .mapToObj(
                    i ->
                        change.row[i] == Struct.UNSENT
                            ? "unsent"
                            : String.valueOf(
                                StreamSample.text(shape.columns().get(i).type(), change.row[i])))
                .collect(Collectors.joining("|")))
        .strip();
  }
}
