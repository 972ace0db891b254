package io.lakehop.cdc.lifecycle;

import static java.util.Objects.requireNonNull;

import io.lakehop.cdc.lifecycle.LifecycleState.FeedState;
import io.lakehop.cdc.lifecycle.LifecycleState.Progress;
import io.lakehop.model.error.Problem;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.TableState.Phase;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A transition being worked out: a copy of the state that the rules change, and the actions so far.
 * It lives for one call of {@link Lifecycle#next}. Only {@link #enter} changes the phase.
 */
final class Step {
  final TableName table;
  final LifecycleState.Settings settings;
  final List<Action> actions = new ArrayList<>();
  private Phase phase;
  private @Nullable Problem problem;
  @Nullable String note;
  boolean mayClear;
  @Nullable FeedState feed;
  BinlogPosition since;
  @Nullable BinlogPosition unconfirmedSince;
  Progress snapshot;
  @Nullable BinlogPosition repeatAt;
  int misfitVersion;
  @Nullable Reload deferred;

  Step(LifecycleState state) {
    table = state.table();
    settings = state.settings();
    phase = state.phase();
    note = state.note();
    problem = state.problem();
    mayClear = state.mayClear();
    feed = state.feed();
    since = state.since();
    unconfirmedSince = state.unconfirmedSince();
    snapshot = state.snapshot();
    repeatAt = state.repeatAt();
    misfitVersion = state.misfitVersion();
    deferred = state.deferred();
  }

  LifecycleState state() {
    return new LifecycleState(
        table,
        settings,
        phase,
        note,
        problem,
        mayClear,
        feed,
        since,
        unconfirmedSince,
        snapshot,
        repeatAt,
        misfitVersion,
        deferred);
  }

  Phase phase() {
    return phase;
  }

  @Nullable Problem problem() {
    return problem;
  }

  boolean isBegunChangelog() {
    return state().isBegunChangelog();
  }

  boolean isLoaded() {
    return feed != null && feed.loaded();
  }

  boolean isDraft() {
    return feed != null && feed.draft();
  }

  boolean hasRowsToRead() {
    return switch (snapshot) {
      case NOT_BEGUN, READING -> true;
      case NONE, SWEEPING -> false;
    };
  }

  void emit(Action action) {
    actions.add(action);
  }

  void enter(Phase next, @Nullable String reason) {
    emit(new Action.EnterPhase(next, reason));
    phase = next;
    note = reason;
    problem = null;
    mayClear = false;
    snapshot = Progress.NONE;
    repeatAt = null;
    if (!next.isFlowing()) {
      unconfirmedSince = null;
    }
  }

  void block(Problem cause) {
    enter(Phase.BLOCKED, cause.message());
    problem = cause;
  }

  void block(Problem cause, boolean mayClear) {
    block(cause);
    this.mayClear = mayClear;
  }

  void startSnapshot(Action.Start start, BinlogPosition cause, long rows, @Nullable String reason) {
    enter(isLoaded() ? Phase.STALE : Phase.LOADING, reason);
    emit(new Action.StartSnapshot(start, cause, rows));
    snapshot = start == Action.Start.SWEEP_ONLY ? Progress.SWEEPING : Progress.NOT_BEGUN;
  }

  /** For when a snapshot's remaining key ranges may no longer be the rows that it has not sent. */
  void restartSnapshot() {
    if (hasRowsToRead()) {
      emit(Action.Task.RESTART_SNAPSHOT);
      snapshot = Progress.NOT_BEGUN;
      repeatAt = null;
    }
  }

  void markLoaded() {
    feed = new FeedState(requireNonNull(feed).mode(), false, true);
  }

  /** Has the schema checked against the server. No rows are read until then. */
  void doubt(BinlogPosition position) {
    if (unconfirmedSince == null && phase.isFlowing()) {
      unconfirmedSince = position;
    }
  }

  /** Skips the table's binlog events before a position, as of which its definition is known. */
  void skipTo(BinlogPosition position) {
    since = position;
    unconfirmedSince = null;
  }
}
