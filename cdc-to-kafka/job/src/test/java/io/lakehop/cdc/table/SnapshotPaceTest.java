package io.lakehop.cdc.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.model.position.BinlogPosition;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class SnapshotPaceTest {
  private static final long NOW = Duration.ofHours(1).toNanos();

  private final SnapshotPace pace = new SnapshotPace(() -> NOW);

  private static Snapshot finished(long seconds, long rows) {
    Snapshot snapshot = Snapshot.due(new BinlogPosition("b.1", 4), rows);
    snapshot.startedAt = NOW - Duration.ofSeconds(seconds).toNanos();
    snapshot.rowsRead = rows;
    return snapshot;
  }

  private long restAfter(Snapshot snapshot, boolean isFirst) {
    pace.restAfter(snapshot, isFirst);
    return Duration.ofNanos(pace.restsUntil() - NOW).toSeconds();
  }

  @Test
  void theRestGrowsWithTheSnapshotsTimeAndIsBoundedByItsRows() {
    assertThat(restAfter(finished(6, 1_000_000), false)).isEqualTo(62);
    assertThat(restAfter(finished(6, 3_000), false)).isEqualTo(5);
  }

  @Test
  void aFirstLoadAndAWaivedSnapshotEarnOnlyTheLeastPause() {
    assertThat(restAfter(finished(6, 1_000_000), true)).isEqualTo(2);
    Snapshot waived = finished(6, 1_000_000);
    pace.endRest(waived);
    assertThat(waived.notBefore).isEqualTo(NOW);
    assertThat(restAfter(waived, false)).isEqualTo(2);
  }
}
