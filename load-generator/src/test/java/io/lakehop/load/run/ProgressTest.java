package io.lakehop.load.run;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

class ProgressTest {
  @Test
  void theEtaIsThatOfTheNearerLimit() {
    assertThat(after2Seconds(OptionalLong.of(100_000), Optional.of(ofSeconds(500))))
        .hasToString("Changing: 2,000 of 100,000 rows, 1,000/s, ETA 0:01:38");
    assertThat(after2Seconds(OptionalLong.of(100_000), Optional.of(ofSeconds(5))))
        .hasToString("Changing: 2,000 of 100,000 rows, 1,000/s, ETA 0:00:03");
  }

  @Test
  void thereIsNoEtaWithoutALimit() {
    assertThat(after2Seconds(OptionalLong.empty(), Optional.empty()))
        .hasToString("Changing: 2,000 rows, 1,000/s");
  }

  private static Progress after2Seconds(OptionalLong total, Optional<Duration> timeLimit) {
    return new Progress("Changing", 2_000, total, ofSeconds(2), timeLimit);
  }
}
