package io.lakehop.sql.derive;

import static io.lakehop.sql.check.SqlErrors.badQuery;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;
import io.lakehop.flink.Jobs;
import io.lakehop.model.config.Config;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.api.java.tuple.Tuple3;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Turns a query's added and retracted rows into upserts and deletes by key.
 *
 * <p>Between checkpoints a key may briefly have two rows, or a retraction too many. At a checkpoint
 * each key must have one row or none, or the checkpoint fails and the table stays as it was.
 * Flink's own sinks would silently keep one of the rows.
 */
final class UpsertOperator extends AbstractStreamOperator<Upserts>
    implements OneInputStreamOperator<Tuple3<String, byte[], Boolean>, Upserts> {
  private static final long serialVersionUID = 1L;

  private static final int BYTES_PER_KEY = 200;
  private static final int UPSERTS_AT_ONCE = 1000;
  private static final int MOST_EXAMPLES = 10_000;

  private final Config pipeline;
  private transient long budget;
  private transient ValueState<byte[]> sums;
  private transient Map<String, RowSum> changes;
  private transient long bytes;
  private transient long unsettled;
  private transient Map<String, Long> examples;

  /** The keys stored so far, during a computation's first step. It spares looking up new ones. */
  private transient @Nullable BloomFilter<CharSequence> storedKeys;

  private transient boolean isRestored;

  UpsertOperator(Config pipeline) {
    this.pipeline = pipeline;

    setChainingStrategy(ChainingStrategy.ALWAYS);
  }

  @Override
  public void initializeState(StateInitializationContext context) {
    isRestored = context.isRestored();
  }

  @Override
  public void open() {
    sums =
        getRuntimeContext()
            .getState(new ValueStateDescriptor<>("tallies", BytePrimitiveArraySerializer.INSTANCE));
    changes = new HashMap<>();
    examples = new LinkedHashMap<>();
    budget = ResultWriteOperator.budget(pipeline, getRuntimeContext());
    // It takes about a byte for each key.
    storedKeys =
        isRestored ? null : BloomFilter.create(Funnels.unencodedCharsFunnel(), budget / 8, 0.02);
  }

  /** A change is a key and its row as JSON, and whether the row was added. */
  @Override
  public void processElement(StreamRecord<Tuple3<String, byte[], Boolean>> element)
      throws IOException {
    Tuple3<String, byte[], Boolean> change = element.getValue();
    RowSum before = changes.get(change.f0);
    RowSum after = requireNonNullElse(before, RowSum.NONE).plus(RowSum.of(change.f1, change.f2));
    changes.put(change.f0, after);
    bytes +=
        after.bytes().length
            + (before == null ? BYTES_PER_KEY + change.f0.length() : -before.bytes().length);
    if (bytes > budget) {
      flush();
    }
  }

  private void flush() throws IOException {
    List<Upserts.Upsert> upserts = new ArrayList<>();
    for (Iterator<Map.Entry<String, RowSum>> rest = changes.entrySet().iterator();
        rest.hasNext(); ) {
      Map.Entry<String, RowSum> change = rest.next();
      if (!change.getValue().isNone()) {
        apply(change.getKey(), change.getValue()).ifPresent(upserts::add);
      }
      rest.remove();
      if (upserts.size() == UPSERTS_AT_ONCE || (!rest.hasNext() && !upserts.isEmpty())) {
        output.collect(new StreamRecord<>(new Upserts(upserts)));
        upserts = new ArrayList<>();
      }
    }
    // An emptied map would keep its large table, which each later flush would iterate over.
    changes = new HashMap<>();
    bytes = 0;
  }

  private Optional<Upserts.Upsert> apply(String key, RowSum change) throws IOException {
    setCurrentKey(key);
    byte[] stored = storedKeys != null && storedKeys.put(key) ? null : sums.value();
    RowSum before = stored == null ? RowSum.NONE : RowSum.fromBytes(stored);
    RowSum after = before.plus(change);
    sums.update(after.isNone() ? null : after.toBytes());
    if (!before.isNone() && before.row().isEmpty()) {
      unsettled--;
      examples.remove(key);
    }
    Optional<byte[]> row = after.row();
    if (after.isNone() || row.isPresent()) {
      return Optional.of(new Upserts.Upsert(key.getBytes(UTF_8), row.orElse(null)));
    }
    unsettled++;
    if (examples.size() < MOST_EXAMPLES) {
      examples.put(key, after.count());
    }
    return Optional.empty();
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) throws IOException {
    flush();
    storedKeys = null;
    if (unsettled > 0) {
      String why =
          examples.entrySet().stream()
              .findFirst()
              .map(example -> explain(example.getKey(), example.getValue()))
              .orElse("Its `key` does not tell its rows apart. Add columns to it.");
      throw Jobs.failure(badQuery(why));
    }
  }

  private static String explain(String key, long count) {
    return count > 1
        ? "Its query gives %,d rows for the key %.200s. Add columns to its `key` until it tells all rows apart."
            .formatted(count, key)
        : "Its query took back a row that it never gave, for the key %.200s. It must give the same result whenever it is run, so leave out what depends on the clock or on chance."
            .formatted(key);
  }
}
