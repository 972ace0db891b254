package io.lakehop.mysql.snapshot;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.model.position.BinlogPosition;
import io.lakehop.mysql.binlog.BinlogDecoder;
import io.lakehop.mysql.connect.MySqlSession;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Tells when queries see every transaction up to a binlog position. A transaction reaches the
 * binlog before InnoDB makes it visible, under semi-synchronous replication many seconds before. A
 * chunk read in between would overwrite a new row with an old one. It is not thread-safe.
 */
public final class CommitVisibility {
  private static final String SEEN_FILE = "binlog_snapshot_file";
  private static final String SEEN_OFFSET = "binlog_snapshot_position";
  private static final String GROUP_COMMITS = "binlog_group_commits";
  private static final String AWAITING_REPLICAS = "rpl_semi_sync_master_wait_sessions";
  private static final Pattern OWNED_GTID = Pattern.compile("\\d+#\\d+");

  /** One commit group can be waiting for a replica, and one more can be logged behind it. */
  private static final int MAX_UNCOMMITTED_GROUPS = 2;

  /** Some MariaDB releases write no binlog checkpoint while they are idle. */
  private static final long CHECKPOINT_WAIT_NANOS = Duration.ofSeconds(2).toNanos();

  private final BinlogPosition low;
  private final @Nullable String gtids;
  private final LongSupplier transactionsSince;
  private final Predicate<String> isSettledBefore;
  private final long madeAt = System.nanoTime();
  private long firstGroupCommits = -1;
  private @Nullable Set<String> firstOwned;

  private CommitVisibility(
      BinlogPosition low,
      @Nullable String gtids,
      LongSupplier transactionsSince,
      Predicate<String> isSettledBefore) {
    this.gtids = gtids;
    this.low = low;
    this.transactionsSince = transactionsSince;
    this.isSettledBefore = isSettledBefore;
  }

  /** For the decoder's current position. The decoder must be between transactions. */
  public static CommitVisibility of(BinlogDecoder binlog) {
    long before = binlog.transactionCount();
    return new CommitVisibility(
        binlog.position(),
        binlog.resumePoint().gtids(),
        () -> binlog.transactionCount() - before,
        binlog::isSettledBefore);
  }

  /** For a later position, which the decoder may not have reached. */
  CommitVisibility at(BinlogPosition later) {
    return new CommitVisibility(later, null, () -> 0, isSettledBefore);
  }

  /** The transactions up to the position; null if some had no GTID. */
  @Nullable String gtids() {
    return gtids;
  }

  BinlogPosition low() {
    return low;
  }

  public boolean holds(MySqlSession session) {
    return session.isMariaDb() ? holdsOnMariaDb(session) : holdsOnMySql(session);
  }

  /** The binlog position of the session's open consistent snapshot. */
  static BinlogPosition seenOnMariaDb(MySqlSession session) {
    return seen(session.status(SEEN_FILE, SEEN_OFFSET));
  }

  private static BinlogPosition seen(Map<String, String> status) {
    return new BinlogPosition(status.getOrDefault(SEEN_FILE, ""), number(status, SEEN_OFFSET));
  }

  private static long number(Map<String, String> status, String name) {
    return Long.parseLong(status.getOrDefault(name, "0"));
  }

  /**
   * MariaDB reports the position that queries see. But a rotation or a binlog checkpoint moves it
   * past uncommitted transactions, so it is trusted only when there can be none.
   */
  private boolean holdsOnMariaDb(MySqlSession session) {
    Map<String, String> status =
        session.status(SEEN_FILE, SEEN_OFFSET, GROUP_COMMITS, AWAITING_REPLICAS);
    long groups = number(status, GROUP_COMMITS);
    firstGroupCommits = firstGroupCommits < 0 ? groups : firstGroupCommits;
    BinlogPosition seen = seen(status);
    boolean isSettled =
        isSettledBefore.test(seen.file()) || System.nanoTime() - madeAt > CHECKPOINT_WAIT_NANOS;
    return seen.hasReached(low)
        && (groups - firstGroupCommits >= MAX_UNCOMMITTED_GROUPS
            || (isSettled && number(status, AWAITING_REPLICAS) == 0));
  }

  /**
   * MySQL reports the GTIDs of the transactions that are logged but not committed, or without GTIDs
   * their number. With ordered commits they are the last ones logged, so once that many have been
   * read after the position, none of them lies before it.
   */
  private boolean holdsOnMySql(MySqlSession session) {
    long passed = transactionsSince.getAsLong();
    long anonymous =
        session
            .query("SHOW GLOBAL STATUS LIKE 'Ongoing_anonymous_transaction_count'")
            .get(0)
            .number(1);
    MySqlSession.Row server =
        session.query("SELECT @@global.gtid_owned, @@binlog_order_commits").get(0);
    List<String> owned =
        OWNED_GTID.matcher(server.text(0)).results().map(MatchResult::group).toList();
    firstOwned = requireNonNullElse(firstOwned, Set.copyOf(owned));
    return (anonymous == 0 && Collections.disjoint(firstOwned, owned))
        || (server.number(1) == 1 && anonymous + owned.size() <= passed);
  }
}
