package io.lakehop.cdc.capture;

import io.lakehop.cdc.server.MySqlSession;
import io.lakehop.contract.wire.BinlogPosition;
import io.lakehop.contract.wire.Mark;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes progress marks. MySQL's clock is sampled first and the end of its binlog second, so all
 * that committed by that time lies before that position. A sample counts once the reader has passed
 * it.
 */
final class Marks {
  private static final long NEAR = Duration.ofSeconds(5).toNanos();
  private static final long RETENTION_CHECKS = Duration.ofMinutes(1).toNanos();
  private static final int MOST_SAMPLES = 10_000;

  private final MySqlSession session;
  private final Deque<Sample> ahead = new ArrayDeque<>();
  private @Nullable Sample passed;
  private long sourceTime;
  private long retention;
  private long retentionAskedAt = System.nanoTime() - 2 * RETENTION_CHECKS;

  private record Sample(long sourceTime, BinlogPosition position, long takenAt) {}

  Marks(MySqlSession session, long lastSourceTime) {
    this.session = session;
    this.sourceTime = lastSourceTime;
  }

  /** Takes a sample, and gives the end of the binlog. */
  BinlogPosition sample() {
    Sample sample = new Sample(session.now(), session.position(), System.nanoTime());
    if (ahead.size() == MOST_SAMPLES) {
      ahead.removeLast();
    }
    ahead.add(sample);
    return sample.position;
  }

  /**
   * Whether the reader is close to the binlog's end. Chunks wait for that, or they would pile up.
   */
  boolean isNearEnd(BinlogPosition position) {
    pass(position);
    return passed != null && System.nanoTime() - passed.takenAt < NEAR;
  }

  long sourceTime() {
    return sourceTime;
  }

  Mark next(BinlogPosition position, BinlogPosition end) {
    pass(position);
    return new Mark(position, sourceTime, bytesBetween(position, end), retentionSeconds());
  }

  private long retentionSeconds() {
    if (System.nanoTime() - retentionAskedAt > RETENTION_CHECKS) {
      retentionAskedAt = System.nanoTime();
      long seconds = (long) number("binlog_expire_logs_seconds");
      retention =
          session.variable("binlog_expire_logs_auto_purge").equals("OFF")
              ? 0
              : seconds > 0
                  ? seconds
                  : (long) (number("expire_logs_days") * Duration.ofDays(1).toSeconds());
    }
    return retention;
  }

  private double number(String variable) {
    return Double.parseDouble("0" + session.variable(variable));
  }

  private void pass(BinlogPosition position) {
    while (!ahead.isEmpty() && position.hasReached(ahead.getFirst().position)) {
      passed = ahead.removeFirst();
      sourceTime = Math.max(sourceTime, passed.sourceTime);
    }
  }

  private long bytesBetween(BinlogPosition from, BinlogPosition end) {
    List<BinlogPosition> ends =
        from.file().equals(end.file()) ? List.of(end) : session.binlogFiles();
    long bytes =
        ends.stream().filter(file -> file.hasReached(from)).mapToLong(BinlogPosition::offset).sum();
    return Math.max(0, bytes - from.offset());
  }
}
