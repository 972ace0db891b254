package io.lakehop.cdc.capture;

import io.lakehop.mysql.binlog.BinlogDecoder;
import io.lakehop.mysql.connect.MySqlSession;
import io.lakehop.mysql.ddl.TableSet;
import io.lakehop.mysql.snapshot.CommitVisibility;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * Decides when to look for new tables: once a statement that may have created them is visible,
 * after a GRANT, and every minute, since a grant may not be in the binlog. Listing all tables holds
 * the binlog up, so the longer a listing takes, the longer the pause after it.
 */
final class DiscoverySchedule {
  private static final long ROUTINE = Duration.ofMinutes(1).toNanos();
  private static final long AFTER_GRANT = Duration.ofSeconds(1).toNanos();
  private static final int PAUSE_PER_REVIEW_TIME = 20;

  private final LongSupplier nanoTime;
  private final List<TableSet> named = new ArrayList<>();
  private final Deque<Search> waiting = new ArrayDeque<>();
  private long reviewAt;
  private long restsUntil;

  private record Search(List<TableSet> tables, CommitVisibility visibility) {}

  DiscoverySchedule(LongSupplier nanoTime) {
    this.nanoTime = nanoTime;
    this.restsUntil = nanoTime.getAsLong();
    this.reviewAt = restsUntil + ROUTINE;
  }

  void add(TableSet tables) {
    named.add(tables);
  }

  boolean isEmpty() {
    return named.isEmpty() && waiting.isEmpty();
  }

  /** The tables of the statements that have become visible. It is called between transactions. */
  List<TableSet> due(BinlogDecoder binlog, MySqlSession session) {
    if (!named.isEmpty()) {
      waiting.add(new Search(List.copyOf(named), CommitVisibility.of(binlog)));
      named.clear();
    }
    List<TableSet> due = new ArrayList<>();
    while (!waiting.isEmpty() && waiting.getFirst().visibility.holds(session)) {
      due.addAll(waiting.removeFirst().tables);
    }
    return due;
  }

  void granted() {
    long soon = nanoTime.getAsLong() + AFTER_GRANT;
    reviewAt = reviewAt - soon > 0 ? soon : reviewAt;
  }

  /** Runs a review of all tables, if one is due. */
  void review(Runnable review) {
    long start = nanoTime.getAsLong();
    if (start - reviewAt >= 0 && start - restsUntil >= 0) {
      review.run();
      long end = nanoTime.getAsLong();
      reviewAt = end + ROUTINE;
      restsUntil = end + PAUSE_PER_REVIEW_TIME * (end - start);
    }
  }
}
