package io.lakehop.load;

import io.lakehop.contract.error.LakehopException;
import java.time.Duration;
import java.time.Instant;
import java.util.function.LongSupplier;

/** Where the times inside a run's events come from. */
sealed interface EventTimes {
  /** Gives the time of each of that many events in turn, in milliseconds since the epoch. */
  LongSupplier forEvents(long count);

  /** Each event happens as it is made. */
  record Live() implements EventTimes {
    @Override
    public LongSupplier forEvents(long count) {
      return System::currentTimeMillis;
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
    public LongSupplier forEvents(long count) {
      long parts = Math.max(1, count);
      long step = span.toMillis() / parts;
      long remainder = span.toMillis() % parts;
      // Adds the fractions up, because span * i can overflow.
      return new LongSupplier() {
        private long next = from.toEpochMilli();
        private long fraction;

        @Override
        public long getAsLong() {
          long time = next;
          next += step;
          fraction += remainder;
          if (fraction >= parts) {
            fraction -= parts;
            next++;
          }
          return time;
        }
      };
    }
  }
}
