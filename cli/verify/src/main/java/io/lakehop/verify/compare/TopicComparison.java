package io.lakehop.verify.compare;

import static java.util.Objects.requireNonNull;

import io.lakehop.lake.format.Struct;
import io.lakehop.lake.order.RowChange;
import io.lakehop.model.process.SpillBuckets;
import io.lakehop.model.schema.TableSchema;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Compares the rows that a topic's changes add up to with a lake table's, by key and value. Both
 * are spilled to disk, to bound memory. All changes must come before the first lake row.
 */
final class TopicComparison implements SpillBuckets.Visitor, Closeable {
  private static final long BUCKET_BYTES = 8 << 20;
  private static final String UNKNOWN = "?";
  private static final String EARLIER = "<";
  private static final String VALUE = "=";
  private static final byte PUT = 0;
  private static final byte DELETE = 1;
  private static final byte OF_LAKE = 2;

  private final TableSchema schema;
  private final int[] key;
  private final int show;
  private final SpillBuckets entries;
  private final Map<List<String>, List<@Nullable String>> expected = new HashMap<>();
  private final Set<List<String>> inTopic = new HashSet<>();
  private final Set<List<String>> inLake = new HashSet<>();
  private boolean lacksEarlierRecords;
  private int truncates;
  final List<VerifyReport.Difference> differences = new ArrayList<>();
  long topicRows;
  long lakeRows;
  long wrong;
  long expired;

  TopicComparison(TableSchema schema, boolean lacksEarlierRecords, Path scratch, int show)
      throws IOException {
    this.schema = schema;
    this.key = schema.keyPositions();
    this.lacksEarlierRecords = lacksEarlierRecords;
    this.show = show;
    this.entries = new SpillBuckets(scratch, BUCKET_BYTES);
  }

  void add(RowChange change) {
    if (change.action == RowChange.Action.TRUNCATE) {
      truncates++;
      lacksEarlierRecords = false;
      return;
    }
    List<String> own = keyOf(change.row);
    // The row before a change of key lies in another bucket.
    String unsent = change.source == null || own.equals(keyOf(change.source)) ? EARLIER : UNKNOWN;
    List<@Nullable String> cells = new ArrayList<>();
    for (int i = 0; change.action == RowChange.Action.PUT && i < change.row.length; i++) {
      Object value = change.row[i];
      cells.add(
          value == null
              ? null
              : value == Struct.UNSENT
                  ? unsent
                  : VALUE + HiveRows.text(schema.columns().get(i).type(), value));
    }
    spill(own, change.action == RowChange.Action.PUT ? PUT : DELETE, cells);
  }

  private List<String> keyOf(@Nullable Object[] row) {
    return IntStream.of(key)
        .mapToObj(
            i ->
                row[i] == null
                    ? "null"
                    : HiveRows.text(schema.columns().get(i).type(), requireNonNull(row[i])))
        .toList();
  }

  void add(TextRow ofLake) {
    lakeRows++;
    spill(ofLake.key(), OF_LAKE, ofLake.cells());
  }

  private void spill(List<String> of, byte kind, List<@Nullable String> cells) {
    byte[] packed = TextRow.pack(cells);
    try {
      entries.add(
          TextRow.pack(of),
          ByteBuffer.allocate(5 + packed.length).put(kind).putInt(truncates).put(packed).array());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void compare() throws IOException {
    entries.drain(this);
  }

  @Override
  public void entry(byte[] packedKey, byte[] value) {
    if (ByteBuffer.wrap(value).getInt(1) < truncates) {
      return;
    }
    List<String> of = TextRow.unpackKey(packedKey);
    List<@Nullable String> cells = TextRow.unpack(Arrays.copyOfRange(value, 5, value.length));
    switch (value[0]) {
      case PUT -> {
        List<@Nullable String> before = expected.put(of, cells);
        String missing = inTopic.add(of) && lacksEarlierRecords ? UNKNOWN : null;
        for (int i = 0; i < cells.size(); i++) {
          if (EARLIER.equals(cells.get(i))) {
            cells.set(i, before == null ? missing : before.get(i));
          }
        }
      }
      case DELETE -> {
        expected.remove(of);
        inTopic.add(of);
      }
      default -> match(of, cells);
    }
  }

  private void match(List<String> of, List<@Nullable String> cells) {
    List<@Nullable String> wanted = expected.get(of);
    if (!inLake.add(of)) {
      countWrong(of, "more than once in the lake", List.of());
    } else if (wanted != null) {
      List<VerifyReport.Cell> differing = new ArrayList<>();
      for (int i = 0; i < cells.size(); i++) {
        String cell = wanted.get(i);
        String text = cell == null ? null : cell.substring(1);
        if (!UNKNOWN.equals(cell) && !Objects.equals(text, cells.get(i))) {
          differing.add(
              new VerifyReport.Cell(
                  schema.columns().get(i).name(),
                  TableComparison.shortened(text),
                  TableComparison.shortened(cells.get(i))));
        }
      }
      if (!differing.isEmpty()) {
        countWrong(of, VerifyReport.DIFFERS, differing);
      }
    } else if (lacksEarlierRecords && !inTopic.contains(of)) {
      expired++;
    } else {
      countWrong(of, "only in the lake", List.of());
    }
  }

  @Override
  public void endOfBucket() {
    topicRows += expected.size();
    expected.keySet().stream()
        .filter(of -> !inLake.contains(of))
        .forEach(of -> countWrong(of, "missing from the lake", List.of()));
    expected.clear();
    inTopic.clear();
    inLake.clear();
  }

  private void countWrong(List<String> of, String kind, List<VerifyReport.Cell> cells) {
    countWrong(VerifyReport.Difference.of(schema.key(), of, kind, cells));
  }

  void countWrong(VerifyReport.Difference difference) {
    if (wrong++ < show) {
      differences.add(difference);
    }
  }

  @Override
  public void close() throws IOException {
    entries.close();
  }
}
