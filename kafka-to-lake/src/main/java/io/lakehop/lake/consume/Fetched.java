package io.lakehop.lake.consume;

import io.lakehop.contract.error.Problem;
import io.lakehop.contract.wire.RowHeaders;
import io.lakehop.lake.isolate.Brake;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a reader passes to its writer. */
public sealed interface Fetched extends Serializable {
  Target target();

  /** The table has been taken up, and may have no record for a long time. */
  record Opened(Target target, Brake brake) implements Fetched {}

  /** All that a partition holds from one offset up to, but not including, another. */
  record Records(Target target, int partition, long from, long to, List<Change> changes)
      implements Fetched {}

  /** The topic can't be read on, for a reason that users are told. */
  record Stuck(Target target, Problem problem) implements Fetched {}

  /**
   * One record. In a mirror, a null value deletes the key.
   *
   * @param timestamp Kafka's, in epoch milliseconds
   * @param event only in a changelog
   */
  record Change(
      long offset,
      long timestamp,
      int schemaVersion,
      byte @Nullable [] key,
      byte @Nullable [] value,
      @Nullable Event event)
      implements Serializable {
    public long bytes() {
      return length(key) + length(value) + (event == null ? 0 : length(event.before()));
    }

    private static long length(byte @Nullable [] bytes) {
      return bytes == null ? 0 : bytes.length;
    }
  }

  /** The {@link RowHeaders} of a changelog's record. */
  record Event(
      String operation, String position, String time, String micros, byte @Nullable [] before)
      implements Serializable {}
}
