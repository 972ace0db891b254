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

/**
 * Tells when to look for tables that hop 1 does not know: once a statement that may have made them
 * is visible, after a GRANT, and now and then, since a grant may not be in the binlog. Listing all
 * tables holds the binlog up, so the longer that takes the rarer it is.
 */
final class Searches {
  private static final long ROUTINE = Duration.ofMinutes(1).toNanos();
  private static final long AFTER_GRANT = Duration.ofSeconds(1).toNanos();
  private static final int PAUSE_PER_REVIEW_TIME = 20;

  private final MySqlSession session;
  private final List<TableSet> named = new ArrayList<>();
  private final Deque<Search> waiting = new ArrayDeque<>();
  private long reviewAt = System.nanoTime() + ROUTINE;
  private long restsUntil = System.nanoTime();

  private record Search(List<TableSet> tables, CommitVisibility visibility) {}

  Searches(MySqlSession session) {
    this.session = session;
  }

  void add(TableSet tables) {
    named.add(tables);
  }

  boolean isEmpty() {
    return named.isEmpty() && waiting.isEmpty();
  }

  /** Those whose statements queries now see. It is called between transactions. */
  List<TableSet> due(BinlogDecoder binlog) {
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
    long soon = System.nanoTime() + AFTER_GRANT;
    reviewAt = reviewAt - soon > 0 ? soon : reviewAt;
  }

  /** Runs a review of all tables, if one is due. */
  void review(Runnable review) {
    long start = System.nanoTime();
    if (start - reviewAt >= 0 && start - restsUntil >= 0) {
      review.run();
      long end = System.nanoTime();
      reviewAt = end + ROUTINE;
      restsUntil = end + PAUSE_PER_REVIEW_TIME * (end - start);
    }
  }
}
