package io.lakehop.cdc.lifecycle;

import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.state.TableState.Phase;
import org.jspecify.annotations.Nullable;

/** What {@link Lifecycle} wants done. All actions but a {@link Query} have no answer. */
public sealed interface Action
    permits Query,
        Action.Task,
        Action.EnterPhase,
        Action.StartSnapshot,
        Action.StartFill,
        Action.SendGap,
        Action.SendTruncate,
        Action.DeleteSentKeys {

  /** The actions that need no arguments. */
  enum Task implements Action {
    /** Replace the positions that the snapshot and the key lookup hold by the state's since. */
    MOVE_POSITIONS,
    /** Send the table's next records under the definition that the event was about. */
    ADOPT_DEFINITION,
    /**
     * Note that the columns of the adopted definition lack values until a snapshot or a fill has
     * ended.
     */
    BEGIN_BACKFILL,
    /** Note that a changelog's earlier records no longer tell its present rows. */
    FORGET_ROWS,
    START_GENERATION,
    /** Cancel the tasks that are reading the table. Their ranges are taken up again later. */
    PAUSE_SNAPSHOT,
    RESTART_SNAPSHOT,
    /** Have a snapshot that has not begun sweep the topic up to the offsets at which it begins. */
    RESET_SWEEP,
    /** Waive the pause between two snapshots, for a cause that does not come again and again. */
    END_REST,
    /** Mark the feed as loaded and its backfill as done. */
    FINISH_SNAPSHOT,
    /** Mark the feed as loaded. A backfill that began during the snapshot waits for the next. */
    FINISH_SNAPSHOT_BEFORE_REPEAT,
    /** Send {@link Event.LockRetryDue} after a while. */
    RETRY_LATER
  }

  /** Log the phase, and end the snapshot and the key lookup of the phase before. */
  record EnterPhase(Phase phase, @Nullable String note) implements Action {}

  record StartSnapshot(Start start, BinlogPosition cause, long rows) implements Action {}

  /** How a snapshot starts. */
  enum Start {
    AT_ONCE,
    /** At once, and its sweep deletes the keys of earlier generations. */
    NEW_GENERATION,
    /** After the pause that the table's last snapshot earned. */
    AFTER_REST,
    /** It reads no rows, and only deletes the keys of earlier generations. */
    SWEEP_ONLY
  }

  /** Send a mirror's rows again under its present columns, taking them from its own topic. */
  record StartFill(BinlogPosition cause) implements Action {}

  /** Tell a changelog's readers that changes are missing. */
  record SendGap(BinlogPosition position, String explanation) implements Action {}

  record SendTruncate(BinlogPosition position) implements Action {}

  /** Delete each key that was sent since the table's last TRUNCATE. */
  record DeleteSentKeys(BinlogPosition position) implements Action {}
}
