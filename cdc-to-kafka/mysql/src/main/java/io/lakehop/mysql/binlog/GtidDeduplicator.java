package io.lakehop.mysql.binlog;

import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.ResumePoint;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the set of transactions that have been read, and after a move to another server, keeps
 * those from being heard again.
 *
 * <p>A replica may log transactions in another order than its source, but only such as touch other
 * rows. That does not hold for writes on the replica itself: if one comes before a repeat on the
 * same table, the two were heard in the wrong order.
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

  /** A transaction begins at a position. Without a GTID, the set no longer tells what was read. */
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

  /** A file begins, after these transactions. */
  void beginFile(Gtids earlier) {
    read = read == null ? earlier : read.addAll(earlier);
  }

  @Nullable String gtids() {
    return read == null ? null : read.toString();
  }

  /** Null once no repeat can follow the position. */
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
