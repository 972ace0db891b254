package io.lakehop.cdc.progress;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class RecordTimesTest {
  private final AtomicLong mark = new AtomicLong(10_000);
  private final RecordTimes times = new RecordTimes(0, mark::get, () -> 20_000);

  private long commit(long micros) {
    times.begin(micros);
    return times.ofChange();
  }

  @Test
  void aTimeNeverFallsBelowAMarkOrAnEarlierRecord() {
    assertThat(commit(9_000_000)).isEqualTo(10_000_000);
    assertThat(commit(12_000_345)).isEqualTo(12_000_345);
    assertThat(commit(11_000_000)).as("each is later than the last").isEqualTo(12_000_346);
    assertThat(times.ofRead()).isEqualTo(12_000_346);
    mark.set(13_000);
    assertThat(times.ofRead()).isEqualTo(13_000_000);
  }

  @Test
  void aTimeInTheFutureIsNotTakenAndHoldsNoLaterOneUp() {
    assertThat(commit(99_000_000)).isEqualTo(10_000_000);
    assertThat(commit(11_000_000)).isEqualTo(11_000_000);
  }

  @Test
  void aTransactionWithNoRecordRaisesNothing() {
    times.begin(19_000_000);
    assertThat(commit(11_000_000)).isEqualTo(11_000_000);
  }

  @Test
  void withNoMarkAReadTakesTheServersClock() {
    mark.set(0);
    assertThat(times.ofRead()).isEqualTo(20_000_000);
  }
}
