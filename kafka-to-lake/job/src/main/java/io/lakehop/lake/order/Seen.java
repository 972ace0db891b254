package io.lakehop.lake.order;

import io.lakehop.lake.format.BadRecord;
import io.lakehop.lake.format.Stamp;
import io.lakehop.model.position.Operation;

/**
 * What is remembered of a change, to tell its order. Rows are known by their digests, and 0 is no
 * row or an unknown one.
 *
 * @param sentAt the record's timestamp
 * @param isMove whether it is the delete of a row whose key has changed
 */
record Seen(
    int partition,
    long offset,
    long sentAt,
    Stamp stamp,
    Operation operation,
    long before,
    long after,
    boolean isMove) {
  private static final long LONGEST_BATCH_MILLIS = 5_000;

  private boolean isInBatchOf(Seen other) {
    return stamp.batch() != 0
        && stamp.batch() == other.stamp.batch()
        && Math.abs(sentAt - other.sentAt) < LONGEST_BATCH_MILLIS;
  }

  private boolean hasTimeLike(Seen other) {
    return stamp.micros() > 0 && other.stamp.micros() > 0;
  }

  /**
   * Whether the key's last change has made this one outdated. {@code wasSeen} says whether an
   * identical change came before.
   */
  boolean isOutdatedBy(Seen last, boolean wasSeen) {
    if (stamp.hasPositionLike(last.stamp)) {
      return stamp.precedes(last.stamp);
    }
    // A source's time is that of the statement's start, so alone it proves no order.
    if (partition == last.partition) {
      return wasSeen && !mayFollow(last, operation == Operation.UPDATE);
    }
    if (hasTimeLike(last) && stamp.micros() != last.stamp.micros()) {
      return stamp.micros() < last.stamp.micros() && !beginsWithRowOf(last);
    }
    if (sentAt == last.sentAt || isInBatchOf(last)) {
      return !mayFollow(last, true) || (last.isMove && after == last.before);
    }
    return sentAt < last.sentAt && !beginsWithRowOf(last);
  }

  private boolean beginsWithRowOf(Seen last) {
    return before != 0 && before == last.after;
  }

  private boolean mayFollow(Seen last, boolean comparesRows) {
    boolean hadRow = last.operation != Operation.DELETE;
    return switch (operation) {
      case INSERT -> !hadRow && stamp.micros() >= last.stamp.micros();
      case UPDATE, DELETE ->
          (hadRow || (before == 0 && stamp.micros() == 0))
              && (!comparesRows || before == 0 || last.after == 0 || before == last.after);
      case READ, TRUNCATE, GAP -> true;
    };
  }

  /**
   * Whether a change that is no longer remembered, and that came no later than {@code forgotten},
   * could have outdated this one.
   */
  boolean mayPrecede(Seen forgotten) {
    if (hasTimeLike(forgotten) && stamp.micros() > forgotten.stamp.micros()) {
      return false;
    }
    if (stamp.hasPositionLike(forgotten.stamp)) {
      return stamp.precedes(forgotten.stamp);
    }
    return hasTimeLike(forgotten)
        ? stamp.micros() < forgotten.stamp.micros()
        : partition != forgotten.partition && sentAt < forgotten.sentAt;
  }

  /** Throws if the records don't tell. */
  boolean isAfter(Seen truncate) throws BadRecord {
    if (truncate.stamp.precedes(stamp) || stamp.precedes(truncate.stamp)) {
      return truncate.stamp.precedes(stamp);
    }
    if (partition == truncate.partition) {
      return offset > truncate.offset;
    }
    boolean isOneBatch = isInBatchOf(truncate);
    if (isOneBatch && stamp.micros() == truncate.stamp.micros()) {
      throw new BadRecord(
          "a TRUNCATE and a change of its table in another partition were sent together and in one second, so their order is unknown");
    }
    return (isOneBatch || sentAt == truncate.sentAt)
        ? stamp.micros() >= truncate.stamp.micros()
        : sentAt > truncate.sentAt;
  }
}
