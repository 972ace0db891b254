package io.lakehop.load.events;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakehop.load.run.Progress;
import io.lakehop.model.config.KafkaConfig;
import io.lakehop.model.config.Settings;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.random.RandomGenerator;
import java.util.stream.LongStream;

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
    return () ->
        LongStream.range(0, count)
            .mapToObj(source(seed, new EventTimes.Spread(from, span), count))
            .iterator();
  }

  /** Sends the {@link #records} to a topic at full speed, and returns the records per second. */
  public long send(
      KafkaConfig kafka,
      String topic,
      long seed,
      long count,
      Instant from,
      Duration span,
      BooleanSupplier stop,
      Consumer<Progress> progress) {
    EventPlan plan =
        new EventPlan(this, seed, new EventTimes.Spread(from, span), count, 0, Optional.empty(), 1);
    ProducerTuning tuning = new ProducerTuning(kafka.properties(), new Settings(Map.of()));
    return Math.round(plan.run(new EventTopic(topic, kafka), tuning, stop, progress).perSecond());
  }

  /** A function from an event's index to its bytes. The function is not thread-safe. */
  LongFunction<byte[]> source(long seed, EventTimes times, long count) {
    long base = new SplittableRandom(seed).nextLong();
    StringBuilder text = new StringBuilder();
    return index -> {
      RandomGenerator random = new SplittableRandom(base + index);
      text.setLength(0);
      switch (this) {
        case CLICKS -> EventText.appendClick(text, random, times.of(index, count));
        case PRODUCT_VIEWS -> EventText.appendProductView(text, random, times.of(index, count));
      }
      return text.toString().getBytes(UTF_8);
    };
  }

  public String defaultTopic() {
    return defaultTopic;
  }

  public long defaultCount() {
    return defaultCount;
  }
}
