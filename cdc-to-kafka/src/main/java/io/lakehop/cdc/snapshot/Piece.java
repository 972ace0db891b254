package io.lakehop.cdc.snapshot;

import io.lakehop.cdc.encode.EncodedRow;
import io.lakehop.contract.wire.BinlogPosition;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** What a worker hands to the thread that merges it into the binlog. */
public sealed interface Piece {

  /** The worker took its open range only up to this key. The rest is free for another. */
  record Split(List<String> upTo) implements Piece {}

  /**
   * Rows in key order.
   *
   * @param high no change after this position is in them; they wait until the binlog reaches it
   * @param lastKey the range is done up to here; empty if these rows end it
   */
  record Rows(BinlogPosition high, long sourceTime, List<EncodedRow> rows, List<String> lastKey)
      implements Piece {}

  /** Keys that the topic has and the table no longer does. */
  record Leftovers(int partition, int schemaVersion, List<byte[]> keys) implements Piece {}

  /** Asks that changed keys be remembered from now on, and where the topic ends at that moment. */
  record Watch(CompletableFuture<List<Long>> endOffsets) implements Piece {}

  /** Changed keys need not be remembered until the next {@link Watch}. */
  record Unwatch() implements Piece {}

  /** The worker stopped early through no fault, and what it left is to be done again. */
  record GaveWay() implements Piece {}

  /** The sweep is over, and with it the read. */
  record Swept() implements Piece {}

  /** The worker gave up. */
  record Failed(Throwable cause) implements Piece {}
}
