package io.lakehop.model.state;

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
 * @param note why the table is not live, and for a blocked one the fix
 * @param feed null if the table was never fit to send
 * @param since binlog events before this predate the table's schema, and are not applied
 * @param unconfirmedSince from where on the server has yet to confirm the schema; null once it has
 * @param read the read under way or due
 * @param servedRequest the id of the last {@link ResyncRequest} that was taken up
 * @param owedSince the epoch millisecond since which it has been loading, stale or blocked
 * @param uncheckedKeys null unless it has records whose configured key may be a duplicate
 * @param problem null unless it is blocked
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
    @Nullable Problem problem)
    implements ControlRecord {
  public TableState {
    if (phase == Phase.BLOCKED && problem == null) {
      problem = new Problem(ProblemCode.UNKNOWN, requireNonNullElse(note, ""));
    }
  }

  /** That of a table which hop 1 has just met. */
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
        null);
  }

  /** How the table's topic stands to MySQL. */
  public enum Phase {
    /** Its rows are being read for the first time, while its changes flow. */
    LOADING,
    /** It follows the binlog. */
    LIVE,
    /** Rows may have changed outside the binlog, and are being read again. */
    STALE,
    /** It can't be mirrored rightly until someone acts. */
    BLOCKED,
    /** It was dropped in MySQL or left the config. Its topic and lake table stay as they were. */
    RETIRED;

    public boolean isFlowing() {
      return this != BLOCKED && this != RETIRED;
    }
  }

  /**
   * A read of the whole table.
   *
   * @param cause the position that made it necessary
   * @param startOffsets keys last written below these are deleted when it ends; empty until it
   *     starts
   * @param remaining the key ranges still to read
   * @param again the position that made one more read necessary after this one
   */
  public record Read(
      BinlogPosition cause,
      List<Long> startOffsets,
      List<KeyRange> remaining,
      long rowsRead,
      long rowsEstimated,
      @Nullable BinlogPosition again) {}

  /**
   * The records whose keys are yet to be looked up in MySQL, since no index keeps those unique.
   *
   * @param since the position of the first
   * @param sourceTime its time, in epoch milliseconds
   * @param offsets from which on the topic has them
   */
  public record UncheckedKeys(BinlogPosition since, long sourceTime, List<Long> offsets) {}

  /** Keys above one bound and up to another. A bound is SQL literals, or empty for no bound. */
  public record KeyRange(List<String> after, List<String> upTo) {
    public static final KeyRange ALL = new KeyRange(List.of(), List.of());
  }

  /** Records sent by reads and from the binlog, and the zero or impossible dates made NULL. */
  public record Counts(long read, long changed, long zeroDates) {}

  /**
   * Whether the topic still lacks something that happened up to a position the binlog has passed.
   */
  public boolean owesRowsFrom(BinlogPosition position) {
    return phase == Phase.LOADING
        || (unconfirmedSince != null && position.hasReached(unconfirmedSince))
        || (uncheckedKeys != null && position.hasReached(uncheckedKeys.since()))
        || (read != null && position.hasReached(read.cause()));
  }

  /** Whether it is stale only until its configured key has been looked up. */
  @JsonIgnore
  public boolean mayLackRow() {
    return phase == Phase.STALE && read == null;
  }

  /** The part of a mark's source time for which the table is known to be whole. */
  public long wholeUntil(long sourceTime) {
    return uncheckedKeys == null ? sourceTime : Math.min(sourceTime, uncheckedKeys.sourceTime());
  }

  /**
   * Whether it is a mirror that was retired before it had all its rows, which are then of no use.
   */
  @JsonIgnore
  public boolean isAbandoned() {
    return phase == Phase.RETIRED && feed != null && feed.mode() == Mode.MIRROR && !feed.loaded();
  }
}
