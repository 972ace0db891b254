package io.lakehop.model.state;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.schema.TableName;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a derived table stands. It is sent every second or so while {@code derive} runs, so it is a
 * heartbeat too.
 *
 * @param asOf readers see all that its sources held at this epoch millisecond. Before its first
 *     result, when it was first started
 * @param sources the lake tables that its job reads
 * @param needsSince its job may still need the snapshots of those that were replaced after this
 *     epoch millisecond
 * @param committedAt in epoch milliseconds; 0 before its first result
 * @param note why it is not live, and for a blocked one the fix
 * @param problem why it is blocked, or why its last job failed while this one has yet to make a
 *     step
 * @param finished whether a run with {@code --until-caught-up} has left it so
 */
public record DerivedState(
    TableName table,
    Phase phase,
    long asOf,
    List<String> sources,
    long needsSince,
    long rows,
    long committedAt,
    @Nullable String note,
    @Nullable Problem problem,
    boolean finished)
    implements ControlRecord, Serializable {
  /** How the table stands to its query. */
  public enum Phase {
    /** A table that it reads is not there yet. */
    WAITING,
    /** It is computed from the start, while readers keep the last result. */
    COMPUTING,
    LIVE,
    BLOCKED,
    /** It has left the config. */
    RETIRED
  }

  public DerivedState {
    if (phase == Phase.BLOCKED && problem == null) {
      problem = new Problem(ProblemCode.UNKNOWN, requireNonNullElse(note, ""));
    }
  }

  public static DerivedState first(TableName table) {
    return new DerivedState(
        table, Phase.WAITING, System.currentTimeMillis(), List.of(), 0, 0, 0, null, null, false);
  }

  /** With no job, which would need a snapshot. */
  public DerivedState idle(Phase next, @Nullable String why) {
    return new DerivedState(table, next, asOf, List.of(), 0, rows, committedAt, why, null, false);
  }

  public DerivedState blocked(Problem cause) {
    return idle(Phase.BLOCKED, cause.message()).troubled(cause);
  }

  public DerivedState running(Phase next, @Nullable String why, List<String> read, long since) {
    return new DerivedState(table, next, asOf, read, since, rows, committedAt, why, null, false);
  }

  public DerivedState troubled(@Nullable Problem cause) {
    return new DerivedState(
        table, phase, asOf, sources, needsSince, rows, committedAt, note, cause, false);
  }

  public DerivedState asFinished() {
    return new DerivedState(
        table, phase, asOf, sources, needsSince, rows, committedAt, note, problem, true);
  }

  /** After a step that began at that time. A problem is one of its upkeep. */
  public DerivedState reached(
      long time, long newRows, long lastCommit, @Nullable Problem ofUpkeep) {
    return new DerivedState(
        table,
        ofUpkeep == null ? Phase.LIVE : Phase.BLOCKED,
        time,
        sources,
        time,
        newRows,
        lastCommit,
        ofUpkeep == null ? null : ofUpkeep.message(),
        ofUpkeep,
        false);
  }
}
