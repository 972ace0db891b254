package io.lakehop.iceberg.isolation;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class CallPoolTest {
  @Test
  void aCallThatWaitsGivesWayAndOneThatWorksIsWaitedFor() throws InterruptedException {
    CountDownLatch server = new CountDownLatch(1);
    try (CallPool pool = new CallPool("test", 1, Duration.ofMillis(200))) {
      Call<Boolean> waiting = pool.submit(() -> server.await(1, TimeUnit.MINUTES));
      Call<Long> working =
          pool.submit(
              () -> {
                long end = System.nanoTime() + Duration.ofSeconds(1).toNanos();
                while (System.nanoTime() < end) {
                  Thread.onSpinWait();
                }
                return end;
              });
      assertThat(waiting.await(Duration.ofMillis(200))).isFalse();
      assertThat(working.await(Duration.ofMillis(500))).isTrue();

      server.countDown();
      assertThat(waiting.await(Duration.ofMinutes(1))).isTrue();
      assertThat(waiting.result()).isTrue();
    }
  }
}
