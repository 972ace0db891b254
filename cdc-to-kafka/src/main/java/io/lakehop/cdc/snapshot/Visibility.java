package io.lakehop.cdc.snapshot;

import io.lakehop.cdc.binlog.BinlogDecoder;
import io.lakehop.cdc.server.MySqlSession;
import io.lakehop.contract.wire.BinlogPosition;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * Tells when queries see all that the binlog holds up to a position. A transaction reaches the
 * binlog before InnoDB shows it, under semi-synchronous replication many seconds before. A chunk
 * read in between would put an old row after the new one.
 *
 * <p>MariaDB tells the position that queries see. MySQL tells only how many transactions are logged
 * and not yet committed. They commit in binlog order, so those are the last ones logged: once at
 * least that many have been read after the position, none of them lies before it.
 *
 * @param transactionsSince how many transactions the binlog reader has passed since {@code low}
 */
public record Visibility(BinlogPosition low, LongSupplier transactionsSince) {

  /** For all that the reader has passed. It must be between transactions. */
  public static Visibility of(BinlogDecoder binlog) {
    long before = binlog.transactionCount();
    return new Visibility(binlog.position(), () -> binlog.transactionCount() - before);
  }

  public boolean holds(MySqlSession session) {
    return session.isMariaDb() ? seenOnMariaDb(session).hasReached(low) : holdsOnMySql(session);
  }

  /** Within a consistent snapshot, the position of that snapshot. */
  static BinlogPosition seenOnMariaDb(MySqlSession session) {
    List<MySqlSession.Row> status = session.query("SHOW STATUS LIKE 'binlog_snapshot_%'");
    return new BinlogPosition(status.get(0).text(1), status.get(1).number(1));
  }

  private boolean holdsOnMySql(MySqlSession session) {
    long passed = transactionsSince.getAsLong();
    long anonymous =
        session
            .query("SHOW GLOBAL STATUS LIKE 'Ongoing_anonymous_transaction_count'")
            .get(0)
            .number(1);
    MySqlSession.Row server =
        session.query("SELECT @@global.gtid_owned, @@binlog_order_commits").get(0);
    long uncommitted = anonymous + server.text(0).chars().filter(c -> c == '#').count();
    return uncommitted <= (server.number(1) == 1 ? passed : 0);
  }
}
