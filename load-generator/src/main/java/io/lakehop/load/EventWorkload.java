package io.lakehop.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.time.Instant;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** The seeded events that {@code load} sends to Kafka. The seed decides all but their times. */
public enum EventWorkload {
  /** TSV: uid, course, device, and milliseconds since the epoch. */
  CLICKS("clicks", 10_000_000),
  /** JSON: user_id, product_id, category, price, referrer and viewed_at. */
  PRODUCT_VIEWS("product-views", 1_000_000);

  private final String defaultTopic;
  private final long defaultCount;

  EventWorkload(String defaultTopic, long defaultCount) {
    this.defaultTopic = defaultTopic;
    this.defaultCount = defaultCount;
  }

  /**
   * The values that a run with these {@code --seed}, {@code --count}, {@code --from} and {@code
   * --span} sends, in order. Each is made when it is asked for.
   */
  public Iterable<byte[]> records(long seed, long count, Instant from, Duration span) {
    EventTimes times = new EventTimes.Spread(from, span);
    return () -> Stream.generate(source(seed, times.forEvents(count))).limit(count).iterator();
  }

  Supplier<byte[]> source(long seed, LongSupplier times) {
    RandomGenerator random = new SplittableRandom(seed);
    StringBuilder text = new StringBuilder();
    return () -> {
      text.setLength(0);
      switch (this) {
        case CLICKS -> EventText.appendClick(text, random, times.getAsLong());
        case PRODUCT_VIEWS -> EventText.appendProductView(text, random, times.getAsLong());
      }
      return text.toString().getBytes(UTF_8);
    };
  }

  String defaultTopic() {
    return defaultTopic;
  }

  long defaultCount() {
    return defaultCount;
  }
}
