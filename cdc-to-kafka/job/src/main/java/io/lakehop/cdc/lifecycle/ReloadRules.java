package io.lakehop.cdc.lifecycle;

import io.lakehop.cdc.lifecycle.Action.Start;
import io.lakehop.cdc.lifecycle.Action.Task;
import io.lakehop.cdc.lifecycle.LifecycleState.Progress;
import io.lakehop.cdc.lifecycle.Reload.Kind;
import io.lakehop.model.error.Problem;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.state.TableState.Phase;

/**
 * The part of {@link Lifecycle} that leads from the need for a reload to a snapshot or a block.
 *
 * <p>{@link #redefine} takes the definition from the server as of a known position. The table's
 * binlog events before that position are skipped, since the snapshot covers them, and DDL after it
 * is met before any row that it affects. {@link #reread} keeps the definition and skips nothing.
 */
record ReloadRules(Step step) {
  private static final String DROPPED = "It was dropped or renamed in MySQL.";

  /** Reloads under the server's definition, unless skipping events leaves a gap in a changelog. */
  void redefine(Kind kind, BinlogPosition cause, String reason) {
    Reload reload = new Reload(kind, cause, reason);
    if (step.isBegunChangelog()) {
      step.emit(Task.PAUSE_SNAPSHOT);
      step.emit(new Query.InspectChangelog(reload, !isBlockedUntilResync()));
    } else {
      redefineDespiteGap(reload);
    }
  }

  void redefineDespiteGap(Reload reload) {
    // Of two reloads of a locked table the first is kept, unless the second has no size limit.
    if (reload.kind().isLimited() && step.phase() == Phase.BLOCKED && step.deferred != null) {
      return;
    }
    step.deferred = null;
    // DDL may be waiting for the table's own readers, and the query would queue behind that DDL.
    step.emit(Task.PAUSE_SNAPSHOT);
    step.emit(
        new Query.Describe(
            step.phase() == Phase.RETIRED
                ? new Reload(Kind.REBUILD, reload.cause(), reload.reason())
                : reload));
  }

  /** A snapshot that has not begun covers the new cause too. One that has begun is repeated. */
  void reread(Reload reload) {
    switch (step.snapshot) {
      case NONE -> step.emit(new Query.EstimateRows(reload));
      case NOT_BEGUN -> step.emit(Task.RESET_SWEEP);
      case READING, SWEEPING -> {
        if (step.repeatAt == null) {
          step.repeatAt = reload.cause();
          step.note = reload.reason();
        }
      }
    }
  }

  /**
   * Says whether a reload of so many rows may go ahead, and blocks the table if it may not. This is
   * the only comparison with the size limit. A first load has no limit.
   */
  private boolean passesSizeLimit(Reload reload, long rows) {
    if (rows <= step.settings.autoResyncRows() || !reload.kind().isLimited() || !step.isLoaded()) {
      return true;
    }

    step.block(BlockReasons.tooLarge(step.table, rows, reload.reason()));
    return false;
  }

  void estimated(Reload reload, long rows) {
    if (!step.phase().isFlowing() || !passesSizeLimit(reload, rows)) {
      return;
    }
    if (reload.kind() == Kind.INCOMPATIBLE_ALTER) {
      step.emit(new Query.OpenFeed(reload, rows, false));
    } else if (step.snapshot == Progress.NONE) {
      step.startSnapshot(Start.AFTER_REST, reload.cause(), rows, reload.reason());
    } else {
      reread(reload);
    }
  }

  void described(Event.Described event) {
    Reload reload = event.reload();
    step.skipTo(event.at());
    if (event.exposure() != null) {
      step.block(event.exposure());
    } else if (passesSizeLimit(reload, event.rows())) {
      boolean holdsNewSchema = step.feed != null && !step.isDraft() && event.compatible();
      // A changelog keeps its history, whatever its columns become.
      boolean mayContinue =
          step.isBegunChangelog() || (holdsNewSchema && reload.kind() != Kind.REBUILD);
      step.emit(new Query.OpenFeed(reload, event.rows(), mayContinue));
    }
  }

  void missing(BinlogPosition at) {
    step.skipTo(at);
    step.enter(Phase.RETIRED, DROPPED);
  }

  /** DDL up to {@code at} is skipped, since the server's verdict covers it. */
  void unfit(Event.Unfit event) {
    step.skipTo(event.at());
    step.block(event.problem(), true);
    if (event.retry() != null) {
      step.deferred = event.retry();
      step.emit(Task.RETRY_LATER);
    }
  }

  void retryLocked() {
    Reload reload = step.deferred;
    if (reload != null) {
      step.deferred = null;
      redefineDespiteGap(reload);
    }
  }

  void feedOpened(Event.FeedOpened event) {
    Reload reload = event.query().reload();
    String reason = step.feed == null ? null : reload.reason();
    if (event.continued()) {
      step.emit(Task.BEGIN_BACKFILL);
    } else if (reason != null) {
      reason += ". Readers keep its old lake table until the new one is whole";
    }
    if (step.isBegunChangelog() && !step.phase().isFlowing() && !event.feed().draft()) {
      step.emit(
          new Action.SendGap(
              reload.cause(),
              "Changes are missing because " + BlockReasons.whyMissed(step.problem()) + "."));
    }
    step.feed = event.feed();
    Start start = event.continued() ? Start.AT_ONCE : Start.NEW_GENERATION;
    step.startSnapshot(start, reload.cause(), event.query().rows(), reason);
  }

  /** Stops a changelog that can't go on without a gap. It keeps its first reason for the gap. */
  void changelogInspected(Event.ChangelogInspected event) {
    if (!event.exists()) {
      step.enter(Phase.RETIRED, DROPPED);
    } else if (!isBlockedUntilResync()) {
      Reload reload = event.reload();
      String why =
          step.problem() == null ? reload.reason() : BlockReasons.whyMissed(step.problem());
      step.block(
          event.unfitness() == null
              ? BlockReasons.gap(step.table, reload.cause(), why)
              : BlockReasons.gapAfterMending(step.table, event.unfitness()));
    }
  }

  private boolean isBlockedUntilResync() {
    Problem problem = step.problem();
    return problem != null && problem.code().needsResync();
  }

  void snapshotFinished(long rowsRead) {
    if (step.snapshot == Progress.NONE) {
      return;
    }
    BinlogPosition repeatAt = step.repeatAt;
    String reason = String.valueOf(step.note);
    step.emit(repeatAt == null ? Task.FINISH_SNAPSHOT : Task.FINISH_SNAPSHOT_BEFORE_REPEAT);
    step.markLoaded();
    step.enter(Phase.LIVE, null);
    if (repeatAt != null) {
      // Only a resync makes a changelog repeat its snapshot.
      Kind kind = step.isBegunChangelog() ? Kind.RESYNC : Kind.AUTOMATIC;
      estimated(new Reload(kind, repeatAt, reason), rowsRead);
    }
  }
}
