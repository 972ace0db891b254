package io.lakehop.mysql.binlog;

import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.ResumePoint;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the GTIDs that have been read and, after a failover, hides the transactions that the new
 * server's binlog repeats.
 *
 * <p>A replica may reorder its source's transactions, but only those that touch different rows. A
 * write on the replica itself has no such guarantee: if it precedes a repeated transaction on the
 * same table, the listener got the two in the wrong order, and the table is reported as unknown.
 */
final class GtidDeduplicator implements BinlogListener {
  private final BinlogListener listener;
  private final Set<TableName> writtenLocally = new HashSet<>();
  private @Nullable Gtids read;
  private @Nullable BinlogPosition until;
  private boolean isRepeat;
  private boolean isLocal;

  GtidDeduplicator(ResumePoint start, BinlogListener listener) {
    this.listener = listener;
    this.read = start.gtids() == null ? null : Gtids.parse(start.gtids());
    this.until = start.repeatsUntil();
  }

  /** Notes the start of a transaction. One without a GTID makes the set of GTIDs unknown. */
  void identify(Gtids.@Nullable Gtid gtid, BinlogPosition position, boolean local) {
    boolean mayRepeat = until(position) != null;
    isLocal = mayRepeat && local;
    isRepeat = mayRepeat && gtid != null && read != null && read.contains(gtid);
    if (gtid == null) {
      read = null;
    } else if (read != null) {
      read.add(gtid);
    }
  }

  /** Notes the start of a file, whose header lists all earlier transactions. */
  void beginFile(Gtids earlier) {
    read = read == null ? earlier : read.addAll(earlier);
  }

  @Nullable String gtids() {
    return read == null ? null : read.toString();
  }

  /** The end of the stretch that may hold repeats, or null once the position is past it. */
  @Nullable BinlogPosition until(BinlogPosition position) {
    if (until != null && position.hasReached(until)) {
      until = null;
      isRepeat = false;
    }
    return until;
  }

  @Override
  public boolean wants(TableName table) {
    if (isRepeat && writtenLocally.remove(table)) {
      listener.rowsUnknown(table, "it was written on the new server while that was a replica");
    } else if (isLocal && !isRepeat) {
      writtenLocally.add(table);
    }
    return !isRepeat && listener.wants(table);
  }

  @Override
  public void begin(Commit commit) {
    listener.begin(commit);
  }

  @Override
  public void openedTogether(List<TableMap> tables) {
    if (!isRepeat) {
      listener.openedTogether(tables);
    }
  }

  @Override
  public void serverCrashed() {
    listener.serverCrashed();
  }

  @Override
  public void rows(RowsEvent event) {
    listener.rows(event);
  }

  @Override
  public void statement(LoggedStatement statement) {
    if (!isRepeat) {
      listener.statement(statement);
    }
  }

  @Override
  public void rowsUnknown(TableName table, String reason) {
    if (!isRepeat) {
      listener.rowsUnknown(table, reason);
    }
  }

  @Override
  public void allRowsUnknown(String reason) {
    if (!isRepeat) {
      listener.allRowsUnknown(reason);
    }
  }
}
