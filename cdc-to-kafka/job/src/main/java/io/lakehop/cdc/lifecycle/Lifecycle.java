package io.lakehop.cdc.lifecycle;

import io.lakehop.cdc.lifecycle.Action.Task;
import io.lakehop.cdc.lifecycle.Event.Effect;
import io.lakehop.cdc.lifecycle.LifecycleState.FeedState;
import io.lakehop.cdc.lifecycle.Reload.Kind;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.state.TableState.Phase;
import java.util.List;
import java.util.Set;

/**
 * A table's lifecycle in hop 1, as one pure function: {@link #next}. It makes every decision to
 * change a table's phase, to read the table again, or to start a new generation.
 *
 * <pre>
 * From      To        When
 * LOADING   LIVE      the first snapshot of the generation ends, or the table is truncated
 * LIVE      STALE     rows may have changed outside the binlog, or a resync is asked for
 * STALE     LIVE      the snapshot ends
 * any       LOADING   a new generation starts
 * any       BLOCKED   there is a problem, a reload is too large, or a changelog has a gap
 * any       RETIRED   the table is dropped, or leaves the config
 * BLOCKED   STALE     the problem is gone, and the generation can go on (LOADING if never loaded)
 * RETIRED   STALE     a changelog is resynced (a mirror starts a new generation)
 * </pre>
 *
 * <p>These invariants hold:
 *
 * <ul>
 *   <li>A blocked or retired table misses changes, so it flows again only through a snapshot.
 *   <li>A changelog that has missed changes flows again only after a resync, which marks the gap.
 *   <li>A loaded table above the size limit is read again only if a person asked for that, or if
 *       its table or its topic is a new one.
 * </ul>
 *
 * <p>To add a reason for a block, see {@link BlockReasons}. To add an {@link Event}, give it a
 * branch here and a row in {@code LifecycleTest}, which fails until every event has a row.
 */
public final class Lifecycle {
  private static final String MISSED_WHILE_BLOCKED = "it missed changes while it was blocked";
  private static final String RECREATED = "it was dropped and created again";
  private static final String SWAPPED = "an online schema change replaced it";
  private static final int MOST_READ_FAILURES = 3;

  private final Step step;
  private final ReloadRules reloads;

  /** The next state, and the actions to carry out in order. */
  public record Transition(LifecycleState state, List<Action> actions) {}

  private Lifecycle(LifecycleState state) {
    this.step = new Step(state);
    this.reloads = new ReloadRules(step);
  }

  public static Transition next(LifecycleState state, Event event) {
    Lifecycle rules = new Lifecycle(state);
    rules.on(event);
    return new Transition(rules.step.state(), List.copyOf(rules.step.actions));
  }

  // Java 17 has no switch over types, so each chain ends by throwing for an event that it lacks.
  private void on(Event event) {
    if (event instanceof Event.WhileFlowing flowing) {
      if (step.phase().isFlowing()) {
        onWhileFlowing(flowing);
      }
    } else if (event instanceof Event.Ddl ddl) {
      if (step.settings.captured() && ddl.position().hasReached(step.since)) {
        onDdl(ddl);
      }
    } else if (event instanceof Event.Answer answer) {
      onAnswer(answer);
    } else if (event instanceof Event.Started started) {
      started(started);
    } else if (event instanceof Event.Discovered discovered) {
      reloads.redefine(Kind.REBUILD, discovered.position(), "it is new");
    } else if (event instanceof Event.ResyncRequested request) {
      resyncRequested(request);
    } else if (event instanceof Event.Listed listed) {
      // A stopped changelog is retired if its table is gone, and is blocked if the table is back.
      if (step.state().awaitsResync() && listed.exists() == (step.phase() == Phase.RETIRED)) {
        reloads.redefine(Kind.AUTOMATIC, listed.position(), RECREATED);
      }
    } else if (event instanceof Event.Mended mended) {
      if (step.mayClear) {
        reloads.redefine(Kind.AUTOMATIC, mended.position(), MISSED_WHILE_BLOCKED);
      }
    } else if (event instanceof Event.LockRetryDue) {
      reloads.retryLocked();
    } else {
      throw new AssertionError(event);
    }
  }

  private void onWhileFlowing(Event.WhileFlowing event) {
    if (event instanceof Event.RowsUnknown unknown) {
      rowsUnknown(unknown.position(), unknown.reason());
    } else if (event instanceof Event.RowMisfit misfit) {
      rowMisfit(misfit);
    } else if (event instanceof Event.RowRejected rejected) {
      rowRejected(rejected);
    } else if (event instanceof Event.SchemaChecked checked) {
      schemaChecked(checked);
    } else if (event instanceof Event.SnapshotFinished finished) {
      reloads.snapshotFinished(finished.rowsRead());
    } else if (event instanceof Event.ReadFailed failed) {
      readFailed(failed);
    } else if (event instanceof Event.Obstructed obstructed) {
      step.block(obstructed.problem(), obstructed.mayClear());
    } else {
      throw new AssertionError(event);
    }
  }

  private void onDdl(Event.Ddl ddl) {
    BinlogPosition position = ddl.position();
    boolean flowing = step.phase().isFlowing();
    if (ddl instanceof Event.Recreated) {
      reloads.redefine(Kind.REBUILD, position, RECREATED);
    } else if (ddl instanceof Event.Swapped && flowing && step.isBegunChangelog()) {
      // A swap keeps the rows, so a changelog needs only the new definition to go on with no gap.
      step.emit(Task.PAUSE_SNAPSHOT);
      step.emit(new Query.InspectSwap(position));
    } else if (ddl instanceof Event.Swapped) {
      reloads.redefine(Kind.SWAP, position, SWAPPED);
    } else if (ddl instanceof Event.Truncated truncated && flowing) {
      truncated(truncated);
    } else if (ddl instanceof Event.Altered altered && flowing && canFollow(altered)) {
      altered(altered);
    } else {
      reloads.redefine(Kind.AUTOMATIC, position, "a DDL statement may have changed its rows");
    }
  }

  private void onAnswer(Event.Answer answer) {
    if (answer instanceof Event.TopicReopened reopened) {
      topicReopened(reopened);
    } else if (answer instanceof Event.Described described) {
      reloads.described(described);
    } else if (answer instanceof Event.Missing missing) {
      reloads.missing(missing.at());
    } else if (answer instanceof Event.Unfit unfit) {
      reloads.unfit(unfit);
    } else if (answer instanceof Event.ChangelogInspected inspected) {
      reloads.changelogInspected(inspected);
    } else if (answer instanceof Event.SwapInspected inspected) {
      swapInspected(inspected);
    } else if (answer instanceof Event.Estimated estimated) {
      reloads.estimated(estimated.reload(), estimated.rows());
    } else if (answer instanceof Event.FeedOpened opened) {
      reloads.feedOpened(opened);
    } else if (answer instanceof Event.Emptied emptied) {
      emptied(emptied);
    } else if (answer instanceof Event.Refused refused) {
      step.block(refused.problem());
    } else {
      throw new AssertionError(answer);
    }
  }

  private void started(Event.Started event) {
    BinlogPosition position = event.position();
    if (event.moved()) {
      step.skipTo(position);
      step.repeatAt = step.repeatAt == null ? null : position;
      step.emit(Task.MOVE_POSITIONS);
    }
    FeedState feed = step.feed;
    if (!step.settings.captured()) {
      step.enter(Phase.RETIRED, "The config no longer includes it.");
    } else if (event.config() == Event.ConfigChange.COLUMN_RULES) {
      reloads.redefine(
          Kind.RESYNC,
          position,
          "its column rules or the hash key changed, while its earlier rows stay as they were sent");
    } else if (event.config() == Event.ConfigChange.OTHER || feed == null) {
      reloads.redefine(Kind.RESYNC, position, "its config changed");
    } else if (feed.mode() != step.settings.mode()) {
      reloads.redefine(Kind.REBUILD, position, "its mode changed");
    } else if (!step.phase().isFlowing()) {
      reloads.redefine(Kind.AUTOMATIC, position, MISSED_WHILE_BLOCKED);
    } else {
      step.emit(new Query.ReopenTopic(position, event.missed()));
    }
  }

  private void topicReopened(Event.TopicReopened event) {
    BinlogPosition position = event.query().position();
    String missed = event.query().missed();
    if (event.problem() != null) {
      step.block(event.problem());
    }
    if (!event.exists()) {
      reloads.redefine(Kind.REBUILD, position, "its topic was deleted");
    } else if (missed != null) {
      reloads.redefine(Kind.AUTOMATIC, position, missed);
    } else {
      step.doubt(position);
    }
  }

  private void resyncRequested(Event.ResyncRequested event) {
    if (!step.settings.captured()) {
      return;
    }
    String reason = "a resync was asked for";
    if (step.isBegunChangelog() && step.phase().isFlowing()) {
      // Its rows are added once more, with no break in its changes.
      step.doubt(event.position());
      reloads.reread(new Reload(Kind.RESYNC, event.position(), reason));
    } else {
      Kind kind = event.rebuild() ? Kind.REBUILD : Kind.RESYNC;
      reloads.redefineDespiteGap(new Reload(kind, event.position(), reason));
    }
  }

  /** A draft starts over whenever its snapshot is taken up again, so pausing that is enough. */
  private void rowsUnknown(BinlogPosition position, String reason) {
    if (!position.hasReached(step.since)) {
      return;
    }
    if (step.isBegunChangelog()) {
      step.block(BlockReasons.gap(step.table, position, reason));
    } else if (step.isDraft()) {
      step.emit(Task.PAUSE_SNAPSHOT);
    } else {
      reloads.reread(new Reload(Kind.AUTOMATIC, position, reason));
    }
  }

  /** A second misfit under a schema that the server has confirmed would reload for ever. */
  private void rowMisfit(Event.RowMisfit event) {
    boolean again = step.misfitVersion == event.schemaVersion() && step.unconfirmedSince == null;
    step.misfitVersion = event.schemaVersion();
    if (again) {
      step.block(BlockReasons.misfit(step.table, event.how()));
    } else {
      reloads.redefine(
          Kind.AUTOMATIC,
          event.position(),
          "it was altered outside the binlog, where " + event.how());
    }
  }

  /** While the schema is unconfirmed, the server may have another key, under which the row fits. */
  private void rowRejected(Event.RowRejected event) {
    if (step.unconfirmedSince != null && !step.isBegunChangelog()) {
      reloads.redefine(Kind.AUTOMATIC, event.position(), "one of its changes could not be sent");
    } else {
      step.block(event.problem());
    }
  }

  /** A query can fail on DDL that the binlog has yet to bring, so the next try waits for that. */
  private void readFailed(Event.ReadFailed event) {
    if (event.failures() < MOST_READ_FAILURES) {
      step.doubt(event.position());
    } else {
      step.block(BlockReasons.readFailed(step.table, event.summary()));
    }
  }

  private void schemaChecked(Event.SchemaChecked event) {
    switch (event.verdict()) {
      case SAME -> confirmSchema();
      case OTHER_KEY, OTHER_COLUMNS -> {
        if (event.verdict() == Event.Verdict.OTHER_KEY && step.isBegunChangelog()) {
          step.emit(Task.FORGET_ROWS);
          step.restartSnapshot();
          confirmSchema();
        } else {
          reloads.redefine(
              Kind.AUTOMATIC,
              event.position(),
              "MySQL has other columns or another key than the binlog told of");
        }
      }
      case LOCKED -> {
        // The table's changes flow, but no run can call it caught up.
        if (step.phase() == Phase.LIVE && step.unconfirmedSince != null) {
          step.note =
              "another session has it locked in MySQL, and its definition is yet to be checked";
        }
      }
    }
  }

  private void confirmSchema() {
    step.emit(Task.ADOPT_DEFINITION);
    step.unconfirmedSince = null;
    step.note = step.phase() == Phase.LIVE ? null : step.note;
  }

  private boolean canFollow(Event.Altered event) {
    return !event
        .effects()
        .contains(step.isBegunChangelog() ? Effect.DROPS_ROWS : Effect.REDEFINES_KEYLESS);
  }

  /** The table's changes keep flowing, and its rows are read again only if the ALTER needs that. */
  private void altered(Event.Altered event) {
    BinlogPosition position = event.position();
    Set<Effect> effects = event.effects();
    if (event.exposure() != null) {
      step.block(event.exposure());
      return;
    }
    step.doubt(position);
    if (effects.contains(Effect.INCOMPATIBLE) && !step.isBegunChangelog()) {
      String reason = "its key or a column's type changed";
      step.emit(new Query.EstimateRows(new Reload(Kind.INCOMPATIBLE_ALTER, position, reason)));
      return;
    }
    step.emit(Task.ADOPT_DEFINITION);
    if (effects.contains(Effect.REORDERS_KEY)) {
      step.restartSnapshot();
    }
    if (step.isBegunChangelog()) {
      if (effects.contains(Effect.CHANGES_ROWS) || effects.contains(Effect.INCOMPATIBLE)) {
        step.emit(Task.FORGET_ROWS);
      }
      return;
    }
    if (effects.contains(Effect.CHANGES_ROWS)) {
      step.emit(Task.BEGIN_BACKFILL);
      step.emit(new Query.Then(new Event.RowsUnknown(position, "an ALTER changed its rows")));
      step.emit(Task.END_REST);
    } else if (effects.contains(Effect.ADDS_DEFAULTS) && !step.isDraft()) {
      step.emit(Task.BEGIN_BACKFILL);
      step.emit(new Action.StartFill(position));
    } else if (effects.contains(Effect.RENAMES) && !step.isDraft()) {
      step.emit(new Action.StartFill(position));
    }
  }

  private void swapInspected(Event.SwapInspected event) {
    if (!event.known()) {
      reloads.redefine(Kind.SWAP, event.position(), SWAPPED);
      return;
    }
    step.emit(Task.ADOPT_DEFINITION);
    step.emit(Task.FORGET_ROWS);
    if (event.mayReorderKey()) {
      step.restartSnapshot();
    }
  }

  /**
   * A mirror starts a generation that has no rows, which takes no snapshot. But hop 2 builds each
   * generation whole before readers see it, and would never finish one of a table that is truncated
   * again and again. So keys that the job still knows are deleted within the generation instead.
   */
  private void truncated(Event.Truncated event) {
    BinlogPosition position = event.position();
    if (step.isDraft()) {
      step.emit(Task.PAUSE_SNAPSHOT);
    } else if (step.isBegunChangelog()) {
      step.emit(new Action.SendTruncate(position));
      step.emit(new Query.MarkEmpty(position));
    } else if (!event.knowsSentKeys()) {
      step.emit(Task.START_GENERATION);
      step.emit(new Query.MarkEmpty(position));
    } else {
      step.emit(new Action.DeleteSentKeys(position));
      // A sweep that is under way goes on, or it too would never finish.
      if (step.hasRowsToRead() || step.repeatAt != null) {
        step.emit(new Query.MarkEmpty(position));
      }
    }
  }

  private void emptied(Event.Emptied event) {
    if (!step.phase().isFlowing()) {
      return;
    }
    step.markLoaded();
    if (event.hasEarlierRecords() && !step.isBegunChangelog()) {
      String reason = "it was truncated, and its topic is yet to be cleared";
      step.startSnapshot(Action.Start.SWEEP_ONLY, event.position(), 0, reason);
    } else {
      step.enter(Phase.LIVE, null);
    }
  }
}
