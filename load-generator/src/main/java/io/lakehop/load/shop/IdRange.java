package io.lakehop.load.shop;

import java.util.random.RandomGenerator;

/**
 * The ids of a table that one of several threads writes: every n-th, so that no two threads change
 * one row, and each row's history follows from the seed.
 */
final class IdRange {
  private final long first;
  private final int stride;
  private final long firstCount;
  private long count;
  private long next;

  /** {@code highest} is the table's highest id. */
  IdRange(int thread, int threads, long highest) {
    this.first = thread + 1L;
    this.stride = threads;
    this.firstCount = countUpTo(highest);
    this.count = firstCount;
    this.next = firstCount;
  }

  private long countUpTo(long id) {
    return id < first ? 0 : (id - first) / stride + 1;
  }

  boolean isEmpty() {
    return count == 0;
  }

  /** Notes that the thread has no row above this id. No id is given out twice. */
  void endAt(long id) {
    count = countUpTo(id);
  }

  long add() {
    count = ++next;
    return first + (count - 1) * stride;
  }

  /** Draws an id, whose row may have been deleted. */
  long draw(KeyDistribution keys, RandomGenerator random) {
    return first + keys.draw(random, count, firstCount) * stride;
  }

  /** An SQL condition that holds only for this thread's ids. */
  String condition() {
    return stride == 1 ? "TRUE" : "id % " + stride + " = " + first % stride;
  }
}
