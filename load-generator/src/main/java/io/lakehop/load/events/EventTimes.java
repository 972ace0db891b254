package io.lakehop.load.events;

import io.lakehop.model.error.LakehopException;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;

/** Where the times inside a run's events come from. */
public sealed interface EventTimes {
  /** The time of event {@code index} out of {@code count}, in epoch milliseconds. */
  long of(long index, long count);

  /** Each event gets the clock's time. */
  record Live() implements EventTimes {
    @Override
    public long of(long index, long count) {
      return System.currentTimeMillis();
    }
  }

  /** Event i of n happens at {@code from + span * i / n}, rounded down to a millisecond. */
  record Spread(Instant from, Duration span) implements EventTimes {
    private static final Instant END_OF_9999 = Instant.parse("+10000-01-01T00:00:00Z");

    public Spread {
      if (from.isBefore(Instant.EPOCH)
          || !from.isBefore(END_OF_9999)
          || span.isNegative()
          || span.compareTo(
                  Duration.ofSeconds(END_OF_9999.getEpochSecond() - from.getEpochSecond()))
              > 0) {
        throw LakehopException.usage(
            "Event times must lie in the years 1970 to 9999. Change --from or --span.");
      }
    }

    @Override
    public long of(long index, long count) {
      long millis = span.toMillis();
      return from.toEpochMilli()
          + (Math.multiplyHigh(millis, index) == 0 && millis * index >= 0
              ? millis * index / count
              : BigInteger.valueOf(millis)
                  .multiply(BigInteger.valueOf(index))
                  .divide(BigInteger.valueOf(count))
                  .longValue());
    }
  }
}
