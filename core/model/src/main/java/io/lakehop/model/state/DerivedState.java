package io.lakehop.model.state;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.schema.TableName;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A derived table's state. {@code derive} sends it about once a second, so it is also a heartbeat.
 *
 * @param asOf the epoch millisecond up to which the result reflects its sources; before the first
 *     result, when the table was first started
 * @param sources the lake tables that the table's job reads
 * @param needsSince the job may still need those snapshots of its sources that were replaced after
 *     this epoch millisecond
 * @param committedAt in epoch milliseconds; 0 before the first result
 * @param note why the table is not live, and the fix if it is blocked
 * @param problem why the table is blocked, or why its last job failed if the new job has not
 *     completed a step yet
 * @param finished whether a run with {@code --until-caught-up} ended in this state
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
  /** How far the table reflects its query. */
  public enum Phase {
    /** A table that the query reads does not exist yet. */
    WAITING,
    /** The table is being computed from scratch, while readers see the last result. */
    COMPUTING,
    LIVE,
    BLOCKED,
    /** The table was removed from the config. */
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

  /** The state while no job runs, so that no snapshot of a source needs to be kept. */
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

  /** The state after a step that began at {@code time}. A maintenance problem blocks it. */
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
