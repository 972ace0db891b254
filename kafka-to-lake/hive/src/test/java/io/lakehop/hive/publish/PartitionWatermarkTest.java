package io.lakehop.hive.publish;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.model.state.SourceSample;
import io.lakehop.model.state.TableState;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.junit.jupiter.api.Test;

class PartitionWatermarkTest {
  private static final long NOW = 1_700_000_000_000L;
  private static final long MINUTE = 60_000;
  private static final Duration PACE = Duration.ofSeconds(1);

  private static SourceSample sample(long end, long at) {
    return new SourceSample(List.of(end), at, at, TableState.Phase.LIVE, true, true);
  }

  private static Table ledger(Map<String, String> properties) {
    TableMetadata metadata =
        TableMetadata.newTableMetadata(
            new Schema(), PartitionSpec.unpartitioned(), "ledger", properties);
    return new BaseTable(new StaticTableOperations(metadata, null, null), "ledger");
  }

  @Test
  void aSampleCountsOnceTheLedgerHasReachedItAndOnlyWhileItIsRecent() {
    Table ledger = ledger(Map.of());
    PartitionWatermark watermark = new PartitionWatermark(sample(10, NOW), null, PACE);
    watermark.add(sample(20, NOW + 1_000));

    assertThat(watermark.read(ledger, List.of(9L), false, NOW).caughtUp()).isFalse();
    PartitionWatermark.Reading reached = watermark.read(ledger, List.of(10L), false, NOW + 2_000);
    assertThat(reached.caughtUp()).isTrue();
    assertThat(reached.time()).isEqualTo(NOW);
    assertThat(watermark.read(ledger, List.of(10L), false, NOW + MINUTE).caughtUp()).isFalse();
    assertThat(watermark.read(ledger, List.of(10L), true, NOW + MINUTE).caughtUp()).isTrue();
  }

  @Test
  void aStreamFollowsItsSlowestAdvancingPartitionAndThenTheClock() {
    Table ledger =
        ledger(
            Map.of(
                "lakehop.event-times", "0:500,1:900", "lakehop.committed-at", Long.toString(NOW)));
    PartitionWatermark watermark =
        new PartitionWatermark(sample(1, NOW), Duration.ofMinutes(10), PACE);

    assertThat(timeAt(watermark, ledger, NOW)).isEqualTo(500);
    assertThat(timeAt(watermark, ledger, NOW + MINUTE)).as("neither advances").isEqualTo(900);
    assertThat(timeAt(watermark, ledger, NOW + 11 * MINUTE)).isEqualTo(NOW + 11 * MINUTE);
  }

  /** An event time counts only with a sample that was taken after it was read. */
  private static long timeAt(PartitionWatermark watermark, Table ledger, long now) {
    watermark.read(ledger, List.of(1L), false, now);
    watermark.add(sample(1, now));
    return watermark.read(ledger, List.of(1L), false, now).time();
  }
}
