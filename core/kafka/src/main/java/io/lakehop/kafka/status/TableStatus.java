package io.lakehop.kafka.status;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The status of one MySQL table, stream or derived table.
 *
 * @param stalled whether the phase is out of date, because a job that the table needs moves no rows
 * @param loadedRows the rows read by the snapshot under way, out of {@code estimatedRows}
 * @param lakeRows the rows in the first target; null until hop 2 has reported on the table
 * @param lagSeconds the age of the oldest source change that readers lack, through all hops; null
 *     if the table is retired or has never run, and while the lag is unknown
 * @param lagRecords offsets in Kafka that readers don't see yet, in the target that is furthest
 *     behind
 * @param uncommitted the part of {@code lagRecords} that hop 2 has not committed; the rest waits
 *     for Hive's interval
 * @param note why a table is not live, or where its dead letters are
 * @param warning about values that were sent before a column rule
 * @param isBlockedInLake whether the problem is in the lake, not in hop 1
 * @param shards null unless the table is merged
 */
public record TableStatus(
    @JsonIgnore TableName name,
    String table,
    @Nullable String mode,
    String phase,
    boolean stalled,
    @Nullable Long loadedRows,
    @Nullable Long estimatedRows,
    long rowsRead,
    long changes,
    @Nullable Long lakeRows,
    @Nullable Long lagSeconds,
    long lagRecords,
    @JsonIgnore long uncommitted,
    long zeroDates,
    long deadLetters,
    List<InTarget> targets,
    @Nullable String note,
    @Nullable String warning,
    @Nullable Problem problem,
    @JsonIgnore boolean isBlockedInLake,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Shards shards) {

  /**
   * A merged table's shards: how many there are, and what is the matter with those that need
   * attention.
   */
  public record Shards(int count, Map<String, String> attention) {}

  /**
   * The table in one target.
   *
   * @param waitSeconds hop 2's part of the lag: how long the oldest record that readers don't see
   *     has been in Kafka; for a derived table, its lag
   * @param applied counts the records committed since the control topic was first read
   */
  public record InTarget(
      String target,
      long rows,
      long lagRecords,
      @Nullable Long lagSeconds,
      long waitSeconds,
      long deadLetters,
      @Nullable Long secondsSinceCommit,
      @JsonIgnore long applied,
      boolean oldColumns,
      @Nullable Problem problem) {}

  @JsonProperty
  public @Nullable ProblemCode problemCode() {
    return problem == null ? null : problem.code();
  }

  @JsonIgnore
  public boolean isStream() {
    return mode != null && mode.startsWith(Mode.STREAM.key());
  }

  @JsonIgnore
  public boolean isDerived() {
    return Mode.DERIVED.key().equals(mode);
  }

  @JsonIgnore
  public boolean isOfMySql() {
    return !isStream() && !isDerived();
  }

  /** A sentence on a table that is not simply live. It may contain control characters. */
  public Optional<String> standing() {
    if (shards != null && !(problem != null && phase.equals("blocked"))) {
      return Optional.ofNullable(note).map(text -> table + ": " + text);
    }
    if (problem != null) {
      return Optional.of(table + " is blocked. " + problem.message());
    }
    String lead =
        isStream()
            ? " has records that do not parse. "
            : switch (phase) {
              case "retired" -> " is no longer mirrored. ";
              case "loading" -> " is loading again, because ";
              case "computing" -> " is being computed, because ";
              case "live", "waiting" -> " is waiting, because ";
              default -> " is " + phase + ", because ";
            };
    return Optional.ofNullable(note)
        .map(text -> table + lead + text + (text.endsWith(".") ? "" : "."));
  }
}
