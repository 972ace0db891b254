package io.lakehop.ui;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.kafka.control.HeartbeatSender;
import io.lakehop.kafka.status.JobStatus;
import io.lakehop.kafka.status.Status;
import io.lakehop.ui.StatusPoller.Point;
import io.lakehop.ui.StatusPoller.View;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StatusPollerTest {
  private static final JobStatus UP = new JobStatus(true, 0L, false, null);
  private static final View AT_EPOCH =
      new View(
          new Status("shop", null, 0, UP, UP, null, null, null, List.of(), List.of()),
          List.of(),
          Map.of(),
          List.of(new Point(0, 0, 0, null, null)),
          null,
          Map.of());

  @Test
  void aViewFailsOnceItIsOld() {
    Instant limit = Instant.EPOCH.plus(HeartbeatSender.SILENCE);
    assertThat(AT_EPOCH.asOf(limit.minusMillis(1), "broker").failure()).isNull();
    assertThat(AT_EPOCH.asOf(limit, "broker").failure()).contains("broker has not answered");
  }

  @Test
  void anOldViewKeepsItsOwnFailure() {
    assertThat(AT_EPOCH.failed("refused").asOf(Instant.ofEpochSecond(99), "broker").failure())
        .isEqualTo("refused");
  }
}
