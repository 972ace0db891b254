package io.lakehop.kafka.status;

import java.util.List;

/** Tells how old the records are that a table has yet to show. */
interface Backlog {
  /** For a status that need not say. */
  Backlog UNASKED = (topic, from, ends) -> List.of();

  /**
   * The first such record of a partition. Its times are in epoch milliseconds.
   *
   * @param happenedAt in MySQL, or for a stream the same as {@code sentAt}
   */
  record First(long happenedAt, long sentAt) {}

  /** One for each partition that has a record from an offset on, and below its end. */
  List<First> firstAfter(String topic, List<Long> from, List<Long> ends);
}
