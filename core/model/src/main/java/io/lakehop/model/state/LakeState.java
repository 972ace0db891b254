package io.lakehop.model.state;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import io.lakehop.model.config.Store;
import io.lakehop.model.config.Target;
import io.lakehop.model.error.Problem;
import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.TableName;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Hop 2's report on a table in one store. It only serves {@code status}: hop 2 resumes from the
 * offsets in the lake table itself.
 *
 * @param generation the {@link Feed#generation} that the offsets belong to
 * @param offsets per partition, the next offset to apply
 * @param shownOffsets the offsets up to which readers see rows; Hive publishes on its own interval
 * @param shownVersion the schema version that readers see; 0 while they see another generation
 * @param newRecords how many Kafka records were committed since the previous report
 * @param committedAt the epoch millisecond of the table's last commit; 0 if there is none
 * @param problem why the table is blocked, and the fix
 * @param writer null in a report that is not from the table's owner
 * @param history whether the report is on the table's history, and not on the table itself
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
    @Nullable Writer writer,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean history)
    implements ControlRecord {
  /**
   * An owner's attempt at writing the table, and the stage that it has reached.
   *
   * @param cut the number of the last cut that the attempt has brought the table to, or 0
   */
  public record Writer(
      long attempt, Stage stage, @JsonInclude(JsonInclude.Include.NON_DEFAULT) long cut) {}

  public enum Stage {
    /** The problem is the previous attempt's, and stands until this attempt has committed. */
    ON_TRIAL,
    /** The attempt commits. Any problem is in maintenance, publishing or a slow call. */
    WRITING,
    /** The attempt has stopped committing, and only a new attempt can go on. */
    HALTED
  }

  public static LakeState blocked(
      TableName table, Store store, String generation, List<Long> offsets, Problem problem) {
    return new LakeState(
        table, store, generation, offsets, offsets, 0, 0, 0, 0, 0, problem, null, false);
  }

  /** The report on a table that its owner has not loaded yet. */
  public static LakeState unopened(TableName table, Store store, Feed feed) {
    List<Long> first = feed.firstOffsets();
    return new LakeState(
        table, store, feed.generation(), first, first, 0, 0, 0, 0, 0, null, null, false);
  }

  /** Says that the table no longer goes to this target. */
  public static LakeState withdrawn(TableName table, Target target) {
    return new LakeState(
        table,
        target.store(),
        "",
        List.of(),
        List.of(),
        0,
        0,
        0,
        0,
        0,
        null,
        null,
        target.isHistory());
  }

  /** This state as an owner reports it, with the records committed since its last report. */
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
        by,
        history);
  }

  /** This state with what the readers of the Hive table see. */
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
        writer,
        history);
  }

  public LakeState ofHistory(boolean isHistory) {
    return new LakeState(
        table,
        store,
        generation,
        offsets,
        shownOffsets,
        shownVersion,
        rows,
        newRecords,
        deadLetters,
        committedAt,
        problem,
        writer,
        isHistory);
  }

  @JsonIgnore
  public Target target() {
    return new Target(store, history);
  }

  public boolean isAt(Stage stage) {
    return writer != null && writer.stage == stage;
  }

  /** Whether readers see the whole feed, which must be of this report's generation. */
  public boolean shows(Feed feed) {
    return shownVersion >= feed.schemaVersion() && feed.remainingAfter(shownOffsets) == 0;
  }

  public Optional<Problem> explanation() {
    return Optional.ofNullable(problem).map(target()::explain);
  }

  /** This state as blocked. It keeps its row count, and its offsets in the same generation. */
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
        null,
        history);
  }
}
