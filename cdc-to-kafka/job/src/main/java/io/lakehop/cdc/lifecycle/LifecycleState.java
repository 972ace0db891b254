package io.lakehop.cdc.lifecycle;

import io.lakehop.model.config.Config;
import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.error.Problem;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.TableState;
import io.lakehop.model.state.TableState.Phase;
import org.jspecify.annotations.Nullable;

/**
 * All that {@link Lifecycle} knows of one table. The components that {@link TableState} also has
 * are stored there, and are described there.
 *
 * @param mayClear whether the table is blocked by something on the server that may go away, so that
 *     the job keeps looking for {@link Event.Mended}
 * @param snapshot how far the snapshot has come. The readers advance a snapshot between events, so
 *     the job brings this component up to date before each event
 * @param repeatAt the position that made one more snapshot necessary after the present one
 * @param misfitVersion the last schema version that a binlog row did not fit, or 0
 * @param deferred the reload that waits for another session to unlock the table
 */
public record LifecycleState(
    TableName table,
    Settings settings,
    Phase phase,
    @Nullable String note,
    @Nullable Problem problem,
    boolean mayClear,
    @Nullable FeedState feed,
    BinlogPosition since,
    @Nullable BinlogPosition unconfirmedSince,
    Progress snapshot,
    @Nullable BinlogPosition repeatAt,
    int misfitVersion,
    @Nullable Reload deferred) {

  /**
   * What the config says of the table.
   *
   * @param autoResyncRows the most rows that may be read again without a resync
   */
  public record Settings(boolean captured, Mode mode, long autoResyncRows) {
    public static Settings of(Config config, TableName table) {
      MySqlConfig mysql = config.requireMysql();
      return new Settings(
          mysql.captures(table), config.optionsFor(table).modeOrMirror(), mysql.autoResyncRows());
    }
  }

  /** The parts of a {@link Feed} that decide something. */
  public record FeedState(Mode mode, boolean draft, boolean loaded) {
    public static FeedState of(Feed feed) {
      return new FeedState(feed.mode(), feed.draft(), feed.loaded());
    }
  }

  /** How far a snapshot has come. A table has a snapshot exactly while it is loading or stale. */
  public enum Progress {
    NONE,
    /** No row has been read, so the snapshot will see every change made so far. */
    NOT_BEGUN,
    READING,
    /** All rows are read, and the keys of rows that are gone are being deleted from the topic. */
    SWEEPING
  }

  /** Restores the state from the control topic. */
  public static LifecycleState of(TableState stored, Settings settings) {
    TableState.Read read = stored.read();
    // A table that only waits for a key lookup or for owed work is shown as stale, but is live
    // here.
    return new LifecycleState(
        stored.table(),
        settings,
        stored.mayLackRow() ? Phase.LIVE : stored.phase(),
        stored.mayLackRow() ? null : stored.note(),
        stored.problem(),
        false,
        stored.feed() == null ? null : FeedState.of(stored.feed()),
        stored.since(),
        stored.unconfirmedSince(),
        read == null ? Progress.NONE : Progress.READING,
        read == null ? null : read.again(),
        0,
        null);
  }

  /** The state of a table that is loaded and follows the binlog. */
  public static LifecycleState live(TableName table, Settings settings, BinlogPosition since) {
    Step step = new Step(of(TableState.unknown(table, since), settings));
    step.feed = new FeedState(settings.mode, false, true);
    step.enter(Phase.LIVE, null);
    return step.state();
  }

  public LifecycleState withSnapshot(Progress progress) {
    Step step = new Step(this);
    step.snapshot = progress;
    return step.state();
  }

  /** Whether the table's changes at this position are to be sent. */
  public boolean followsAt(BinlogPosition position) {
    return phase.isFlowing() && position.hasReached(since);
  }

  /**
   * Whether the table is a changelog that readers may have begun. A snapshot can't make up for
   * changes that such a table misses, so only a resync takes it past a gap.
   */
  public boolean isBegunChangelog() {
    return feed != null
        && feed.mode == Mode.CHANGELOG
        && !feed.draft
        && settings.mode == Mode.CHANGELOG;
  }

  /** Whether the table is a changelog that stays blocked or retired until a resync. */
  public boolean awaitsResync() {
    return isBegunChangelog() && !phase.isFlowing() && settings.captured && deferred == null;
  }
}
