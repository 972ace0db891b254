package io.lakehop.cdc.lifecycle;

import io.lakehop.cdc.lifecycle.LifecycleState.FeedState;
import io.lakehop.model.error.Problem;
import io.lakehop.model.position.BinlogPosition;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What can happen to a table. An event holds the facts that its sender found, and no decision. A
 * {@code position} is the binlog reader's, and an {@code at} is the server's when it was asked.
 */
public sealed interface Event {

  /**
   * The job starts, and has the table from an earlier run.
   *
   * @param moved whether the stored positions mean nothing in the server's binlog
   * @param missed why the binlog lacks changes that the table needs, or null if it lacks none
   */
  record Started(
      BinlogPosition position, boolean moved, @Nullable String missed, ConfigChange config)
      implements Event {}

  /** How the config differs from the one under which the table was last sent, besides its mode. */
  enum ConfigChange {
    NONE,
    COLUMN_RULES,
    OTHER
  }

  /** MySQL has a table that the config selects and that the job has never met. */
  record Discovered(BinlogPosition position) implements Event {}

  record ResyncRequested(BinlogPosition position, boolean rebuild) implements Event {}

  /** MySQL was asked whether the table exists, after DDL that names it became visible. */
  record Listed(BinlogPosition position, boolean exists) implements Event {}

  /** The server no longer has what kept the table from being mirrored. */
  record Mended(BinlogPosition position) implements Event {}

  /** It is time to try a locked table again. */
  record LockRetryDue() implements Event {}

  /** A DDL statement that touches the table. */
  sealed interface Ddl extends Event {
    BinlogPosition position();
  }

  /** DROP or CREATE. */
  record Recreated(BinlogPosition position) implements Ddl {}

  /** An online schema change, such as gh-ost's, renamed its copy into the table's place. */
  record Swapped(BinlogPosition position) implements Ddl {}

  /** TRUNCATE. The job may remember every key that it has sent since an earlier one. */
  record Truncated(BinlogPosition position, boolean knowsSentKeys) implements Ddl {}

  /**
   * An ALTER whose new definition was worked out from its text.
   *
   * @param exposure why that definition might reveal a concealed column, if it might
   */
  record Altered(BinlogPosition position, Set<Effect> effects, @Nullable Problem exposure)
      implements Ddl {}

  /** What an ALTER does besides changing the definition. */
  enum Effect {
    DROPS_ROWS,
    CHANGES_ROWS,
    /** The definition changed, and the new one has no key. */
    REDEFINES_KEYLESS,
    /** The key or a column's type changed in a way that a mirror's generation can't hold. */
    INCOMPATIBLE,
    /** The rows are in another key order, so a snapshot's remaining ranges are void. */
    REORDERS_KEY,
    /** New columns have a known value, other than NULL, in all existing rows. */
    ADDS_DEFAULTS,
    /**
     * A column has a new name, or an earlier column's. The lake goes by ids, but other readers
     * don't.
     */
    RENAMES
  }

  /** Any other DDL. Only the server can tell what it did. */
  record UnknownDdl(BinlogPosition position) implements Ddl {}

  /** An event that only a loading, live or stale table heeds. */
  sealed interface WhileFlowing extends Event {}

  /** Rows may have changed in a way that the binlog does not show, as by a logged statement. */
  record RowsUnknown(BinlogPosition position, String reason) implements WhileFlowing {}

  /** A binlog row does not fit the table's schema. */
  record RowMisfit(BinlogPosition position, int schemaVersion, String how)
      implements WhileFlowing {}

  /** A binlog row can't be sent. */
  record RowRejected(BinlogPosition position, Problem problem) implements WhileFlowing {}

  /** The table's schema was compared with the server's. */
  record SchemaChecked(BinlogPosition position, Verdict verdict) implements WhileFlowing {}

  /** What the server has. */
  enum Verdict {
    SAME,
    OTHER_KEY,
    OTHER_COLUMNS,
    LOCKED
  }

  record SnapshotFinished(long rowsRead) implements WhileFlowing {}

  /** A snapshot or a key lookup failed, for the given number of times in a row. */
  record ReadFailed(BinlogPosition position, int failures, String summary)
      implements WhileFlowing {}

  /**
   * Something keeps the table from being mirrored rightly.
   *
   * @param mayClear whether the job can see for itself when the problem is gone
   */
  record Obstructed(Problem problem, boolean mayClear) implements WhileFlowing {}

  /** The answer to a {@link Query}. */
  sealed interface Answer extends Event {}

  /** The problem, if there is one, is with the topic or with the column rules. */
  record TopicReopened(Query.ReopenTopic query, boolean exists, @Nullable Problem problem)
      implements Answer {}

  /**
   * The server gave the table's definition and its estimate of the rows.
   *
   * @param compatible whether a mirror's generation can go on under that definition
   * @param exposure why that definition might reveal a concealed column, if it might
   */
  record Described(
      Reload reload, BinlogPosition at, long rows, boolean compatible, @Nullable Problem exposure)
      implements Answer {}

  record Missing(BinlogPosition at) implements Answer {}

  /** The table can't be mirrored now. If the cause is a lock, {@code retry} is tried later. */
  record Unfit(BinlogPosition at, Problem problem, @Nullable Reload retry) implements Answer {}

  /** The unfitness is why the table can't be mirrored as the server has it, if that is known. */
  record ChangelogInspected(Reload reload, boolean exists, @Nullable Problem unfitness)
      implements Answer {}

  /**
   * The server was asked for the definition after a swap.
   *
   * @param known whether it has one, and no later DDL has touched the table
   */
  record SwapInspected(BinlogPosition position, boolean known, boolean mayReorderKey)
      implements Answer {}

  record Estimated(Reload reload, long rows) implements Answer {}

  /** The table has its topic, and either goes on in its generation or has a new one. */
  record FeedOpened(Query.OpenFeed query, boolean continued, FeedState feed) implements Answer {}

  /** The feed counts as loaded. Its topic may have records from before its generation. */
  record Emptied(BinlogPosition position, boolean hasEarlierRecords) implements Answer {}

  /** The query ran into a problem of this table. */
  record Refused(Problem problem) implements Answer {}
}
