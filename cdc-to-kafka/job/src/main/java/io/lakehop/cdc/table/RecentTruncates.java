package io.lakehop.cdc.table;

import static java.util.Objects.requireNonNull;

import io.lakehop.mysql.snapshot.ReadTask;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.utils.Utils;

/**
 * Remembers the keys that a mirror is sent for a minute after a TRUNCATE, so that another TRUNCATE
 * within that time can delete them one by one, and needs no new generation.
 */
public final class RecentTruncates {
  private static final long RECENT = Duration.ofMinutes(1).toNanos();
  private static final long MOST_BYTES = 128 << 20;

  private final Map<CapturedTable, SentKeys> recent = new HashMap<>();
  private long bytes;

  /** Every key that a mirror has been sent since it was last empty. */
  final class SentKeys {
    private final long since = System.nanoTime();
    private final String generation;
    private final Set<ByteBuffer> keys = new HashSet<>();
    private long size;
    private boolean isWhole = true;

    private SentKeys(String generation) {
      this.generation = generation;
    }

    void add(byte[] key) {
      if (bytes > MOST_BYTES) {
        release();
      } else if (isWhole && keys.add(ByteBuffer.wrap(key))) {
        size += key.length + ReadTask.BYTES_PER_ENTRY;
        bytes += key.length + ReadTask.BYTES_PER_ENTRY;
      }
    }

    private void release() {
      bytes -= size;
      size = 0;
      keys.clear();
      isWhole = false;
    }
  }

  public boolean knowsSentKeys(CapturedTable table) {
    SentKeys sent = recent.get(table);
    return sent != null
        && sent.isWhole
        && sent.generation.equals(table.topic().feed().generation());
  }

  void deleteSentKeys(CapturedTable table, List<Header> headers) {
    requireNonNull(recent.get(table))
        .keys
        .forEach(key -> table.sendDelete(Utils.toArray(key), headers));
    table.uncheckedKeys().clear();
    table.stopLookups();
    remember(table);
  }

  /** Starts afresh for a table that has just been emptied. */
  void remember(CapturedTable table) {
    forget(table);
    SentKeys next = new SentKeys(table.topic().feed().generation());
    recent.put(table, next);
    table.noteKeysIn(next);
  }

  /** Lets go of the keys of tables that have not been truncated for a while. */
  public void forgetOld() {
    long now = System.nanoTime();
    for (CapturedTable table : List.copyOf(recent.keySet())) {
      if (now - requireNonNull(recent.get(table)).since > RECENT) {
        forget(table);
      }
    }
  }

  private void forget(CapturedTable table) {
    SentKeys sent = recent.remove(table);
    if (sent != null) {
      sent.release();
      table.noteKeysIn(null);
    }
  }
}
