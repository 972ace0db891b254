package io.lakehop.model.state;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Hop 1's state for one table. It is committed together with the rows that it accounts for.
 *
 * @param note why the table is not live, and the fix if it is blocked
 * @param feed null if the table could never be sent
 * @param since binlog events before this position predate the table's schema, and are not applied
 * @param unconfirmedSince the position from which the schema has not been confirmed against the
 *     server; null once it has
 * @param read the snapshot that is under way or due
 * @param servedRequest the id of the last {@link ResyncRequest} that hop 1 accepted
 * @param owedSince the epoch millisecond since which the table has been loading, stale or blocked
 * @param uncheckedKeys null unless the topic has records whose configured key may be a duplicate
 * @param owed null unless there is work left besides a snapshot
 * @param knownRows null unless rows need defaults, or the table is a changelog
 * @param problem null unless the table is blocked
 */
public record TableState(
    TableName table,
    Phase phase,
    @Nullable String note,
    @Nullable Feed feed,
    BinlogPosition since,
    @Nullable BinlogPosition unconfirmedSince,
    @Nullable Read read,
    Counts counts,
    @Nullable String servedRequest,
    @Nullable Long owedSince,
    @Nullable UncheckedKeys uncheckedKeys,
    @Nullable OwedWork owed,
    @Nullable KnownRows knownRows,
    @Nullable Problem problem)
    implements ControlRecord {
  public TableState {
    if (phase == Phase.BLOCKED && problem == null) {
      problem = new Problem(ProblemCode.UNKNOWN, requireNonNullElse(note, ""));
    }
  }

  /** The state of a table that hop 1 has just discovered. */
  public static TableState unknown(TableName table, BinlogPosition now) {
    return new TableState(
        table,
        Phase.RETIRED,
        null,
        null,
        now,
        null,
        null,
        new Counts(0, 0, 0),
        null,
        null,
        null,
        null,
        null,
        null);
  }

  /** How far the table's topic reflects MySQL. */
  public enum Phase {
    /** The first snapshot is being read, while the table's changes flow. */
    LOADING,
    /** The topic follows the binlog. */
    LIVE,
    /** The topic lacks changes, which a new snapshot or other owed work will bring. */
    STALE,
    /** The table can't be mirrored correctly until someone acts. */
    BLOCKED,
    /** The table was dropped or left the config. Its topic and lake table stay as they were. */
    RETIRED;

    public boolean isFlowing() {
      return this != BLOCKED && this != RETIRED;
    }
  }

  /**
   * A snapshot of the whole table.
   *
   * @param cause the binlog position that made the snapshot necessary
   * @param startOffsets keys last written below these offsets are deleted when the snapshot ends;
   *     empty until it starts
   * @param remaining the key ranges still to read
   * @param again the position that made another snapshot necessary after this one
   */
  public record Read(
      BinlogPosition cause,
      List<Long> startOffsets,
      List<KeyRange> remaining,
      long rowsRead,
      long rowsEstimated,
      @Nullable BinlogPosition again) {}

  /**
   * The records whose keys must still be checked for duplicates in MySQL, which has no unique index
   * on them.
   *
   * @param since the binlog position of the first such record
   * @param sourceTime that record's time, in epoch milliseconds
   * @param offsets where those records begin in the topic
   */
  public record UncheckedKeys(BinlogPosition since, long sourceTime, List<Long> offsets) {}

  /** Keys above one bound and up to another. A bound is SQL literals, or empty for no bound. */
  public record KeyRange(List<String> after, List<String> upTo) {
    public static final KeyRange ALL = new KeyRange(List.of(), List.of());
  }

  /** Records sent from snapshots and from the binlog, and the invalid dates sent as NULL. */
  public record Counts(long read, long changed, long zeroDates) {}

  /** Whether the topic lacks rows from up to a position that hop 1 has already passed. */
  public boolean owesRowsFrom(BinlogPosition position) {
    return phase == Phase.LOADING
        || (unconfirmedSince != null && position.hasReached(unconfirmedSince))
        || (uncheckedKeys != null && position.hasReached(uncheckedKeys.since()))
        || (owed != null && position.hasReached(owed.since().position()))
        || (read != null && position.hasReached(read.cause()));
  }

  /**
   * Whether the table is stale only until its configured key is checked and its owed work is done.
   */
  @JsonIgnore
  public boolean mayLackRow() {
    return phase == Phase.STALE && read == null;
  }

  /** Caps a mark's source time at the time up to which this table is known to be complete. */
  public long wholeUntil(long sourceTime) {
    long checked =
        uncheckedKeys == null ? sourceTime : Math.min(sourceTime, uncheckedKeys.sourceTime());
    return owed == null || phase == Phase.LIVE
        ? checked
        : Math.min(checked, owed.since().micros() / 1000);
  }

  /** The state of the table's topic as of a mark's source time. The table must have a feed. */
  public SourceSample sample(long sourceTime, long takenAt) {
    Feed sent = requireNonNull(feed);
    return new SourceSample(
        sent.endOffsets(),
        takenAt,
        wholeUntil(sourceTime),
        mayLackRow() ? Phase.LIVE : phase,
        sent.loaded(),
        sent.loaded() && !sent.isBackfilling());
  }

  /** This state without its key ranges and lookups, which hold keys' values. */
  public TableState withoutRanges() {
    Read bare =
        read == null
            ? null
            : new Read(
                read.cause,
                read.startOffsets,
                List.of(),
                read.rowsRead,
                read.rowsEstimated,
                read.again);
    return new TableState(
        table,
        phase,
        note,
        feed,
        since,
        unconfirmedSince,
        bare,
        counts,
        servedRequest,
        owedSince,
        uncheckedKeys,
        owed == null ? null : owed.withoutValues(),
        knownRows,
        problem);
  }

  /** This state for a shard whose topic is gone. */
  public TableState withoutFeed() {
    return new TableState(
        table, phase, note, null, since, null, null, counts, null, null, null, null, null, problem);
  }

  /** A state with no history and nothing owed, such as a merged table's. */
  public static TableState of(TableName table, Phase phase, @Nullable Feed feed) {
    return new TableState(
        table,
        phase,
        null,
        feed,
        new BinlogPosition("", 0),
        null,
        null,
        new Counts(0, 0, 0),
        null,
        null,
        null,
        null,
        null,
        null);
  }

  /** This state in another phase, for a merged table to judge itself or a shard by. */
  public TableState seenAs(Phase other) {
    return new TableState(
        table, other, note, feed, since, null, null, counts, null, null, null, null, null, null);
  }

  /** This state for a table whose server has left the config. */
  public TableState retired() {
    return new TableState(
        table,
        Phase.RETIRED,
        "Its server has left the config",
        feed,
        since,
        null,
        null,
        counts,
        servedRequest,
        null,
        null,
        null,
        knownRows,
        null);
  }

  /** Whether a mirror was retired before its first snapshot ended, so its rows are useless. */
  @JsonIgnore
  public boolean isAbandoned() {
    return phase == Phase.RETIRED && feed != null && feed.mode() == Mode.MIRROR && !feed.loaded();
  }
}
