package io.lakehop.verify.compare;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.kafka.control.HeartbeatSender;
import io.lakehop.verify.compare.PipelineWaiter.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class PipelineWaiterTest {
  private static final Instant DEADLINE = Instant.ofEpochSecond(60);
  private long second;

  /** Each poll takes a second. The hop's clock, which its heartbeats carry, is a day behind. */
  private Outcome poll(long doneAt, long lastBeatAt) {
    return PipelineWaiter.poll(
        () -> ++second >= doneAt,
        () -> Optional.of(Instant.ofEpochSecond(Math.min(second, lastBeatAt) - 86_400)),
        DEADLINE,
        () -> Instant.ofEpochSecond(second),
        Duration.ZERO);
  }

  @Test
  void aBeatingHopIsWaitedForWhateverItsClockSays() {
    assertThat(poll(50, 100)).isEqualTo(Outcome.CAUGHT_UP);
  }

  @Test
  void aBeatingHopIsStillBehindAfterTheDeadline() {
    assertThat(poll(100, 100)).isEqualTo(Outcome.STILL_BEHIND);
    assertThat(second).isEqualTo(61);
  }

  @Test
  void aHopIsDownOnceItsHeartbeatsStop() {
    assertThat(poll(100, 20)).isEqualTo(Outcome.STOPPED);
    assertThat(second).isEqualTo(21 + HeartbeatSender.SILENCE.toSeconds());
  }
}
