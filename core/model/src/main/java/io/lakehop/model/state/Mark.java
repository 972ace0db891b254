package io.lakehop.model.state;

import io.lakehop.model.position.BinlogPosition;
import org.jspecify.annotations.Nullable;

/**
 * Says that every change up to a binlog position and a source time is in Kafka, below the end
 * offsets of the {@link TableState}s written before the mark. This holds for live tables only.
 *
 * @param sourceTime MySQL's clock, in epoch milliseconds; on a replica, the time up to which it has
 *     applied its source's changes; 0 while unknown
 * @param bytesBehind how much binlog hop 1 had left to read
 * @param retentionSeconds how long the server keeps a binlog file after its last write; 0 if it
 *     states no limit
 * @param serverTime the time up to which the server's own binlog has been read, also on a replica
 * @param lastRecordMicros the latest time that any record has, in epoch microseconds
 * @param replica null unless the server is, or may be, a replica that holds the source time back
 * @param server null if the mark does not record the server's settings
 * @param link null in a mark of format 1, and in one that is yet to be sent
 */
public record Mark(
    BinlogPosition position,
    long sourceTime,
    long bytesBehind,
    long retentionSeconds,
    long serverTime,
    long lastRecordMicros,
    @Nullable Replica replica,
    @Nullable Server server,
    @Nullable Link link)
    implements ControlRecord {
  /**
   * Why the source time does not follow the server's clock.
   *
   * @param hidden whether hop 1 lacks the privilege to see the replica's lag
   */
  public record Replica(String note, boolean hidden) {}

  /**
   * The server's settings, which a later run needs to tell whether changes were missed.
   *
   * @param lapses the settings under which a crash can lose commits, or empty text
   * @param unloggedGtids the GTIDs that MariaDB has applied as a replica without logging them; null
   *     if it logs what it applies
   */
  public record Server(String lapses, @Nullable String unloggedGtids) {}

  /**
   * The mark's place in the series of {@link Cut}s.
   *
   * @param previous the number of the cut before, or 0
   * @param previousTime the {@link #time} of the cut before; for the first cut, its own
   * @param lastKept the number of the latest cut in the cuts topic, which may be this one; 0 if hop
   *     1 keeps none
   * @param request the id of the last {@link CutRequest} that hop 1 has answered
   * @param asked whether this cut is the answer to that request
   */
  public record Link(
      long number,
      long previous,
      long previousTime,
      long lastKept,
      @Nullable String request,
      boolean asked) {}

  public Mark {
    serverTime = Math.max(serverTime, sourceTime);
  }

  /** A mark for a server that is not a replica. */
  public Mark(BinlogPosition position, long sourceTime, long bytesBehind, long retentionSeconds) {
    this(position, sourceTime, bytesBehind, retentionSeconds, sourceTime, 0, null, null, null);
  }

  public Mark linked(Link other) {
    return new Mark(
        position,
        sourceTime,
        bytesBehind,
        retentionSeconds,
        serverTime,
        lastRecordMicros,
        replica,
        server,
        other);
  }

  /**
   * MySQL's clock at the mark, in epoch milliseconds. No earlier record has a later time, and no
   * later record an earlier time.
   */
  public long time() {
    return Math.max(sourceTime, lastRecordMicros / 1000);
  }

  /** Whether the source time tells how far Kafka is behind. */
  public boolean tellsLag() {
    return sourceTime > 0 && (replica == null || !replica.hidden);
  }
}
