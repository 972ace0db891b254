package io.lakehop.sql.derive;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.iceberg.index.Key;
import io.lakehop.iceberg.write.Changes;
import java.io.InputStream;
import java.util.Base64;
import java.util.stream.LongStream;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;

class PendingStepsTest {
  private static PendingSteps ofCheckpoints(long... checkpoints) {
    PendingSteps steps = new PendingSteps();
    LongStream.of(checkpoints).forEach(checkpoint -> steps.add(checkpoint, Changes.none()));
    return steps;
  }

  @Test
  void aRestoreCommitsOnlyWhatTheTableLacks() throws Exception {
    PendingSteps running = ofCheckpoints(1, 2, 2);
    byte[] checkpoint = InstantiationUtil.serializeObject(running);
    assertThat(running.take(1)).hasSize(1);

    PendingSteps restored = PendingSteps.read(checkpoint);
    assertThat(restored.skipTo(running.held())).isTrue();
    assertThat(restored.take(Long.MAX_VALUE))
        .extracting(PendingSteps.Step::to)
        .hasSize(2)
        .isEqualTo(running.take(2).stream().map(PendingSteps.Step::to).toList());
  }

  @Test
  void aCheckpointOfFormat1IsRead() throws Exception {
    PendingSteps restored;
    try (InputStream text = getClass().getResourceAsStream("/steps-format-1.base64")) {
      restored = PendingSteps.read(Base64.getMimeDecoder().decode(text.readAllBytes()));
    }

    assertThat(restored.held()).isEqualTo(844943905);
    assertThat(restored.filesAfter(1)).containsExactly("/lake/t/data/a.parquet");
    Changes changes = restored.take(2).get(0).changes();
    assertThat(changes.files().get(0).keys().get(0)).isEqualTo(new Key(1, 2, 3));
    assertThat(changes.deleted().get(1)).isEqualTo(new Key(7, 8, 9));
  }

  @Test
  void asManyStepsOfARivalLeadElsewhere() {
    PendingSteps rival = ofCheckpoints(1, 2);
    rival.take(2);
    assertThat(ofCheckpoints(1, 2).skipTo(rival.held())).isFalse();
  }
}
