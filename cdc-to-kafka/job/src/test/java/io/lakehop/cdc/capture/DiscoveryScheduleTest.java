package io.lakehop.cdc.capture;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class DiscoveryScheduleTest {
  private long seconds;
  private final DiscoverySchedule schedule =
      new DiscoverySchedule(() -> Duration.ofSeconds(seconds).toNanos());

  private boolean reviewsAt(long now, long taking) {
    seconds = now;
    schedule.review(() -> seconds += taking);
    return seconds != now;
  }

  @Test
  void aReviewComesEachMinuteOrSoonAfterAGrant() {
    assertThat(reviewsAt(59, 1)).isFalse();
    assertThat(reviewsAt(60, 1)).isTrue();
    assertThat(reviewsAt(90, 1)).isFalse();
    schedule.granted();
    assertThat(reviewsAt(91, 1)).isTrue();
  }

  @Test
  void aSlowReviewPutsTheNextOffEvenAfterAGrant() {
    assertThat(reviewsAt(60, 10)).isTrue();
    schedule.granted();
    assertThat(reviewsAt(269, 1)).isFalse();
    assertThat(reviewsAt(270, 1)).isTrue();
  }
}
