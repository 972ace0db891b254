package io.lakehop.cdc.capture;

import static java.util.Objects.requireNonNull;

import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.position.Operation;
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
 * Follows TRUNCATE. A mirror starts a generation that has no rows, which takes no read. But hop 2
 * must build each generation whole before readers see it, and would never finish one of a table
 * that is truncated again and again. So the keys that are sent after a TRUNCATE are kept for a
 * minute, and another within that time deletes them one by one.
 */
final class Truncations {
  private static final long RECENT = Duration.ofMinutes(1).toNanos();
  private static final long MOST_BYTES = 128 << 20;

  private final Feeds feeds;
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

  Truncations(Feeds feeds) {
    this.feeds = feeds;
  }

  void truncate(CapturedTable table, BinlogPosition position, long micros) {
    if (table.topic().isDraft()) {
      table.pauseRead();
    } else if (feeds.isBegunChangelog(table)) {
      table.topic().send(0, null, null, table.headers(Operation.TRUNCATE, position, micros));
      table.truncated(position);
    } else {
      empty(table, position, micros);
    }
  }

  private void empty(CapturedTable table, BinlogPosition position, long micros) {
    SentKeys sent = recent.remove(table);
    TableRead read = table.read();
    if (sent != null && sent.isWhole && sent.generation.equals(table.topic().feed().generation())) {
      List<Header> headers = table.headers(Operation.DELETE, position, micros);
      sent.keys.forEach(key -> table.sendDelete(Utils.toArray(key), headers));
      table.uncheckedKeys().clear();
      table.watch(null);
      // A sweep of the topic that is under way goes on, or it too would never finish.
      if (read != null && (!read.remaining.isEmpty() || read.again != null)) {
        table.truncated(position);
      }
    } else {
      table.topic().startGeneration();
      table.truncated(position);
    }
    if (sent != null) {
      sent.release();
    }
    SentKeys next = new SentKeys(table.topic().feed().generation());
    recent.put(table, next);
    table.noteKeysIn(next);
  }

  /** Lets go of the keys of tables that have not been truncated for a while. */
  void forgetOld() {
    long now = System.nanoTime();
    for (CapturedTable table : List.copyOf(recent.keySet())) {
      if (now - requireNonNull(recent.get(table)).since > RECENT) {
        requireNonNull(recent.remove(table)).release();
        table.noteKeysIn(null);
      }
    }
  }
}
