package io.lakehop.mysql.snapshot;

import io.lakehop.model.position.BinlogPosition;
import io.lakehop.mysql.encode.EncodedRow;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** What a worker hands to the thread that merges it into the binlog. */
public sealed interface ReadResult {

  /** The worker took its open range only up to this key. The rest is free for another. */
  record Split(List<String> upTo) implements ReadResult {}

  /** What a query read. */
  sealed interface Read extends ReadResult {
    /** No change after this position is in it. It waits until the binlog gets there. */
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
   * No key of the records below these offsets is held twice.
   *
   * @param lost the rows that MySQL has under keys which those records deleted
   */
  record KeysChecked(BinlogPosition high, List<EncodedRow> lost, List<Long> offsets)
      implements Read {}

  /** Keys that the topic has and the table no longer does. */
  record Leftovers(int partition, int schemaVersion, List<byte[]> keys) implements ReadResult {}

  /** Asks that changed keys be remembered from now on, and where the topic ends at that moment. */
  record Watch(CompletableFuture<List<Long>> endOffsets) implements ReadResult {}

  /** Changed keys need not be remembered until the next {@link Watch}. */
  record Unwatch() implements ReadResult {}

  /** The worker stopped early through no fault, and what it left is to be done again. */
  record GaveWay() implements ReadResult {}

  /** The sweep is over, and with it the read. */
  record Swept() implements ReadResult {}

  /** The worker gave up. */
  record Failed(Throwable cause) implements ReadResult {}
}
