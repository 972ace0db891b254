package io.lakehop.iceberg.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.iceberg.maintenance.CompactionPermits.Permit;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;

class CompactionPermitsTest {
  private static final Duration LONG = Duration.ofMinutes(1);

  @Test
  void twoHungCompactionsLoseTheirPermitsAndAThirdKeepsIts() throws Exception {
    CompactionPermits permits = new CompactionPermits(1, Duration.ofMillis(100));
    ExecutorService idle = Executors.newFixedThreadPool(3);
    List<Permit> hung = new ArrayList<>();
    try {
      for (int table = 0; table < 3; table++) {
        hung.add(idle.submit(() -> permits.acquire(LONG)).get());
      }
      assertThat(hung).doesNotContainNull();
      assertThat(permits.acquire(Duration.ofSeconds(1))).isNull();

      hung.get(0).close();
      assertThat(permits.acquire(LONG)).isNotNull();
    } finally {
      idle.shutdown();
    }
  }

  @Test
  void aCompactionThatHasNotHungKeepsItsPermit() throws InterruptedException {
    CompactionPermits permits = new CompactionPermits(1, LONG);
    try (Permit held = permits.acquire(LONG)) {
      assertThat(held).isNotNull();
      assertThat(permits.acquire(Duration.ofMillis(500))).isNull();
    }
    assertThat(permits.acquire(Duration.ZERO)).isNotNull();
  }
}
