package io.lakehop.kafka.status;

import java.util.List;
import java.util.function.IntFunction;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Finds the age of the oldest records that a lake table does not show yet. */
interface Backlog {
  /** For a status whose lags in seconds leave out hop 2. */
  Backlog IGNORED = (partitions, from, ends) -> List.of();

  /**
   * The oldest such record of a partition. Its times are in epoch milliseconds.
   *
   * @param happenedAt when the change happened in MySQL; for a stream, the same as {@code sentAt}
   */
  record First(long happenedAt, long sentAt) {}

  /**
   * The first record of each partition between {@code from} and {@code ends}, if any. A null
   * partition is passed over.
   */
  List<First> firstAfter(
      IntFunction<@Nullable TopicPartition> partitions, List<Long> from, List<Long> ends);
}
