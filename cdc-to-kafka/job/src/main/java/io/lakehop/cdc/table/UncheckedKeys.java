package io.lakehop.cdc.table;

import static java.util.Objects.requireNonNull;

import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.state.TableState;
import io.lakehop.mysql.snapshot.ReadTask;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The keys of a mirror that two rows may share, because the key comes from the config and no index
 * keeps it unique. A key is unchecked from when a row takes it until a {@code KeyLookup} has found
 * one row under it. Deleting a checked key is safe. Deleting an unchecked key may take another row
 * out of the topic, so the table counts as stale until the next lookup has sent that row again.
 */
final class UncheckedKeys {
  private static final long MOST_BYTES = 16 << 20;

  private @Nullable Span underWay;
  private @Nullable Span due;

  /** A run of records that one lookup is to cover. */
  private static final class Span {
    final TableState.UncheckedKeys start;

    /** The keys that rows took, or null if they are not known. */
    @Nullable Set<ByteBuffer> taken = new HashSet<>();

    long bytes;
    boolean mayLackRow;

    Span(TableState.UncheckedKeys start) {
      this.start = start;
    }

    boolean mayHave(byte[] key) {
      return taken == null || taken.contains(ByteBuffer.wrap(key));
    }
  }

  /** Goes on from stored offsets. Only the topic knows the keys, so any key counts as unchecked. */
  void restore(TableState.UncheckedKeys stored, boolean mayLackRow) {
    underWay = null;
    due = new Span(stored);
    due.taken = null;
    due.mayLackRow = mayLackRow;
  }

  /** A row is about to be sent under a new key. */
  void take(byte[] key, Supplier<TableState.UncheckedKeys> here) {
    Span span = due(here);
    span.bytes += key.length + ReadTask.BYTES_PER_ENTRY;
    if (span.bytes > MOST_BYTES) {
      span.taken = null;
    } else if (span.taken != null) {
      span.taken.add(ByteBuffer.wrap(key));
    }
  }

  /** A key is about to be deleted. While the table is being read, no key has been checked. */
  void giveUp(byte[] key, Supplier<TableState.UncheckedKeys> here, boolean isBeingRead) {
    if (isBeingRead
        || (due != null && due.mayHave(key))
        || (underWay != null && underWay.mayHave(key))) {
      due(here).mayLackRow = true;
    }
  }

  private Span due(Supplier<TableState.UncheckedKeys> here) {
    if (due == null) {
      due = new Span(here.get());
    }
    return due;
  }

  boolean mayLackRow() {
    return (underWay != null && underWay.mayLackRow) || (due != null && due.mayLackRow);
  }

  TableState.@Nullable UncheckedKeys stored() {
    Span first = underWay != null ? underWay : due;
    return first == null ? null : first.start;
  }

  /** Starts a lookup of all unchecked keys, and gives the offsets from which the topic has them. */
  List<Long> begin() {
    if (underWay != null) {
      restore(underWay.start, mayLackRow());
    }
    underWay = requireNonNull(due);
    due = null;
    return underWay.start.offsets();
  }

  /** The lookup has checked all of its keys. */
  void finish() {
    underWay = null;
  }

  /** The lookup has come only as far as these offsets. */
  void resumeAt(List<Long> offsets) {
    TableState.UncheckedKeys start = requireNonNull(underWay).start;
    restore(new TableState.UncheckedKeys(start.since(), start.sourceTime(), offsets), mayLackRow());
  }

  /** Replaces the stored position by one in another binlog. */
  void moveTo(BinlogPosition position) {
    TableState.UncheckedKeys stored = stored();
    if (stored != null) {
      restore(
          new TableState.UncheckedKeys(position, stored.sourceTime(), stored.offsets()),
          mayLackRow());
    }
  }

  void clear() {
    underWay = null;
    due = null;
  }
}
