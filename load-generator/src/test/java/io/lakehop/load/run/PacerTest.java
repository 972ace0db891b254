package io.lakehop.load.run;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class PacerTest {
  @Test
  void theTimeThatWorkTakesComesOffTheWait() {
    Pacer pacer = new Pacer(100, Duration.ZERO);
    pacer.did(10, ofMillis(30));

    assertThat(pacer.waitAt(ofMillis(30))).isEqualTo(ofMillis(70));
  }

  @Test
  void makesUpOnlyASecondOfAStall() {
    Pacer pacer = new Pacer(100, Duration.ZERO);
    pacer.did(1, ofSeconds(60));

    pacer.did(100, ofSeconds(60));
    assertThat(pacer.waitAt(ofSeconds(60))).isZero();
    pacer.did(1, ofSeconds(60));
    assertThat(pacer.waitAt(ofSeconds(60))).isEqualTo(ofMillis(10));
  }

  @Test
  void neverWaitsAtRateZero() {
    Pacer pacer = new Pacer(0, Duration.ZERO);
    pacer.did(1_000_000, ofMillis(1));

    assertThat(pacer.waitAt(ofMillis(1))).isZero();
  }
}
