package io.lakehop.mysql.snapshot;

import io.lakehop.model.position.BinlogPosition;
import io.lakehop.mysql.encode.EncodedRow;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** What a {@link ReadTask} hands to the thread that merges it into the binlog stream. */
public sealed interface ReadResult {

  /** The task reads its open range only up to this key. Another task may read the rest. */
  record Split(List<String> upTo) implements ReadResult {}

  /** Rows from a consistent snapshot. */
  sealed interface Read extends ReadResult {
    /** The rows have no change after this position, and are merged once the binlog reaches it. */
    BinlogPosition high();
  }

  /** Rows of a table with no key, as they were at {@code place}. */
  record KeylessRows(
      BinlogPosition high, BinlogPosition place, Consumer<Consumer<EncodedRow>> rows, boolean last)
      implements Read {}

  /**
   * Rows in key order.
   *
   * @param lastKey the range is done up to here; empty if these rows end it
   */
  record Rows(BinlogPosition high, List<EncodedRow> rows, List<String> lastKey) implements Read {}

  /**
   * The keys of the records below these offsets are unique in MySQL.
   *
   * @param lost rows that MySQL still has, though those records deleted their keys
   */
  record KeysChecked(BinlogPosition high, List<EncodedRow> lost, List<Long> offsets)
      implements Read {}

  /** Rows that a {@link RowLookup} found. */
  record LookedUp(BinlogPosition high, List<EncodedRow> rows, boolean last) implements Read {}

  /** Keys that the topic has and the table no longer does. */
  record DeletedKeys(int partition, int schemaVersion, List<byte[]> keys) implements ReadResult {}

  /** Asks the merging thread to track changed keys from now on, and for the topic's end offsets. */
  record Watch(CompletableFuture<List<Long>> endOffsets) implements ReadResult {}

  /** Changed keys need not be tracked until the next {@link Watch}. */
  record Unwatch() implements ReadResult {}

  /** The task timed out on a lock or under back pressure, and its remainder is to be retried. */
  record Yielded() implements ReadResult {}

  /** The sweep for deleted keys is over, which completes the table's snapshot. */
  record Swept() implements ReadResult {}

  record Failed(Throwable cause) implements ReadResult {}
}
