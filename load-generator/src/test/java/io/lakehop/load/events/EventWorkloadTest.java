package io.lakehop.load.events;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class EventWorkloadTest {
  private static final Instant FROM = Instant.parse("2025-01-06T00:00:00Z");
  private static final Duration SPAN = Duration.ofDays(7);
  private static final int COUNT = 999;

  @Test
  void clicksAreFourNumbersWithEvenlyRisingTimes() {
    List<String> clicks = texts(EventWorkload.CLICKS, 1);

    assertThat(clicks).hasSize(COUNT);
    for (int i = 0; i < COUNT; i++) {
      long time = FROM.toEpochMilli() + SPAN.toMillis() * i / COUNT;
      assertThat(clicks.get(i)).matches("[1-9]\\d*\t\\d\\d?\t[012]\t" + time);
    }
  }

  @Test
  void productViewsKeepTheirTrailingZerosAndSometimesLackAReferrer() {
    assertThat(texts(EventWorkload.PRODUCT_VIEWS, 1))
        .allMatch(
            view ->
                view.replace('"', '\'')
                    .matches(
                        "\\{'user_id':\\d+,'product_id':\\d+,'category':'\\w+','price':\\d+\\.\\d\\d,"
                            + "'referrer':(null|'\\w+'),'viewed_at':'[\\d-]{10}T[\\d:]{8}\\.\\d{3}Z'}"))
        .anyMatch(view -> view.contains("\"referrer\":null"))
        .anyMatch(view -> view.contains("\"referrer\":\""))
        .anyMatch(view -> view.contains("2025-01-06T00:00:00.000Z"));
  }

  @Test
  void theSeedDecidesTheRecords() {
    assertThat(texts(EventWorkload.CLICKS, 1))
        .isEqualTo(texts(EventWorkload.CLICKS, 1))
        .isNotEqualTo(texts(EventWorkload.CLICKS, 2));
  }

  private static List<String> texts(EventWorkload workload, long seed) {
    List<String> texts = new ArrayList<>();
    workload.records(seed, COUNT, FROM, SPAN).forEach(value -> texts.add(new String(value, UTF_8)));
    return texts;
  }
}
