package io.lakehop.lake.consume;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class RateLimiterTest {
  private long nanos = 123;

  @Test
  void recordsPassAtTheRateHoweverOftenTheyAreAskedFor() {
    RateLimiter limiter = new RateLimiter(100, () -> nanos);
    int passed = 0;
    for (int millis = 0; millis < 10_000; millis++) {
      nanos += 1_000_000;
      passed += limiter.take(50);
    }
    assertThat(passed).isBetween(999, 1000);
  }

  @Test
  void aPauseSavesUpOnlyAQuarterOfASecond() {
    RateLimiter limiter = new RateLimiter(100, () -> nanos);
    nanos += Duration.ofHours(1).toNanos();
    assertThat(limiter.take(10)).isEqualTo(10);
    assertThat(limiter.take(1000)).isEqualTo(16);
    assertThat(limiter.take(1000)).isZero();
  }

  @Test
  void aRateOfZeroIsNoLimit() {
    assertThat(new RateLimiter(0, () -> nanos).take(1000)).isEqualTo(1000);
  }
}
