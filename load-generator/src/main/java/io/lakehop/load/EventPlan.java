package io.lakehop.load;

import io.lakehop.contract.error.LakehopException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Which events a run sends, and how fast. It ends at whichever limit it reaches first.
 *
 * @param perSecond 0 for as many as Kafka takes
 */
record EventPlan(
    EventWorkload workload,
    long seed,
    EventTimes times,
    long count,
    int perSecond,
    Optional<Duration> duration) {
  EventPlan {
    if (count < 0) {
      throw LakehopException.usage("--count can't be %d. Give 0 or more.".formatted(count));
    }
    if (perSecond < 0) {
      throw LakehopException.usage(
          "--rate can't be %d. Give records per second, or 0 for no limit.".formatted(perSecond));
    }
  }

  Supplier<byte[]> source() {
    return workload.source(seed, times.forEvents(count));
  }
}
