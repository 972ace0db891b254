package io.lakehop.model.state;

import io.lakehop.model.config.Store;
import io.lakehop.model.error.Problem;
import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.TableName;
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
 * @param writer null in a report that is not from the table's owner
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
    @Nullable Problem problem,
    @Nullable Writer writer)
    implements ControlRecord {
  /** One attempt at writing the table, and how it fares. */
  public record Writer(long attempt, Stage stage) {}

  /** How an attempt fares. */
  public enum Stage {
    /** The problem is that of the attempt before, and stands until this one has committed. */
    ON_TRIAL,
    /** It commits. A problem is one of its upkeep or its publishing, or a call that is slow. */
    WRITING,
    /** It commits no more, and only another attempt can go on. */
    HALTED
  }

  public static LakeState blocked(
      TableName table, Store store, String generation, List<Long> offsets, Problem problem) {
    return new LakeState(table, store, generation, offsets, offsets, 0, 0, 0, 0, 0, problem, null);
  }

  /** That of a table whose owner has yet to load it. */
  public static LakeState unopened(TableName table, Store store, Feed feed) {
    List<Long> first = feed.firstOffsets();
    return new LakeState(table, store, feed.generation(), first, first, 0, 0, 0, 0, 0, null, null);
  }

  /** Says that the table no longer goes to this store. */
  public static LakeState withdrawn(TableName table, Store store) {
    return new LakeState(table, store, "", List.of(), List.of(), 0, 0, 0, 0, 0, null, null);
  }

  /** As an owner reports it, with the records that it has committed since its last report. */
  public LakeState told(long records, @Nullable Problem cause, @Nullable Writer by) {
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
        cause,
        by);
  }

  /** With what the readers of a Hive table see of it. */
  public LakeState showing(List<Long> seen, int version, long seenRows, @Nullable Problem cause) {
    return new LakeState(
        table,
        store,
        generation,
        offsets,
        seen,
        version,
        seenRows,
        newRecords,
        deadLetters,
        committedAt,
        cause,
        writer);
  }

  public boolean isAt(Stage stage) {
    return writer != null && writer.stage == stage;
  }

  /** Whether readers see all of a feed of its generation. */
  public boolean shows(Feed feed) {
    return shownVersion >= feed.schemaVersion() && feed.remainingAfter(shownOffsets) == 0;
  }

  public Optional<Problem> explanation() {
    return Optional.ofNullable(problem).map(store::explain);
  }

  /** The table keeps its rows, though its offsets mean nothing in another generation. */
  public LakeState blockedIn(Feed feed, Problem cause) {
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
        cause,
        null);
  }
}
