package io.lakehop.contract.wire;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What hop 2 last reported of a table in one store. It serves {@code status}; the table itself is
 * the truth.
 *
 * @param generation the {@link Feed#generation} that the offsets belong to
 * @param offsets per partition, the next offset to apply
 * @param shownOffsets the same for what readers see, which in Hive follows on its own interval
 * @param shownVersion the schema version that readers see; 0 while they see another generation
 * @param newRecords how many Kafka records were committed since the report before
 * @param committedAt the epoch millisecond of its last commit; 0 if it has none
 * @param problem why the table is blocked, and the fix
 */
public record LakeState(
    TableName table,
    Store store,
    String generation,
    List<Long> offsets,
    List<Long> shownOffsets,
    int shownVersion,
    long rows,
    long newRecords,
    long deadLetters,
    long committedAt,
    @Nullable String problem)
    implements ControlRecord {

  public static LakeState blocked(
      TableName table, Store store, String generation, List<Long> offsets, String problem) {
    return new LakeState(table, store, generation, offsets, offsets, 0, 0, 0, 0, 0, problem);
  }

  /** Says that the table no longer goes to this store. */
  public static LakeState withdrawn(TableName table, Store store) {
    return new LakeState(table, store, "", List.of(), List.of(), 0, 0, 0, 0, 0, null);
  }

  public LakeState counting(long records) {
    return new LakeState(
        table,
        store,
        generation,
        offsets,
        shownOffsets,
        shownVersion,
        rows,
        records,
        deadLetters,
        committedAt,
        problem);
  }

  /** Whether readers see all of a feed of its generation. */
  public boolean shows(Feed feed) {
    return shownVersion >= feed.schemaVersion() && feed.remainingAfter(shownOffsets) == 0;
  }

  public Optional<String> explanation() {
    return Optional.ofNullable(problem).map(store::explain);
  }

  /** The table keeps its rows, though its offsets mean nothing in another generation. */
  public LakeState blockedIn(Feed feed, String text) {
    boolean same = generation.equals(feed.generation());
    return new LakeState(
        table,
        store,
        feed.generation(),
        same ? offsets : feed.firstOffsets(),
        same ? shownOffsets : feed.firstOffsets(),
        same ? shownVersion : 0,
        rows,
        0,
        deadLetters,
        committedAt,
        text);
  }
}
