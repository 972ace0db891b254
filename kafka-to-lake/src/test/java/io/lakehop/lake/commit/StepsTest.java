package io.lakehop.lake.commit;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.lake.write.Written;
import java.util.stream.LongStream;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;

class StepsTest {
  private static Steps ofCheckpoints(long... checkpoints) {
    Steps steps = new Steps();
    LongStream.of(checkpoints).forEach(checkpoint -> steps.add(checkpoint, Written.Changes.none()));
    return steps;
  }

  @Test
  void aRestoreCommitsOnlyWhatTheTableLacks() throws Exception {
    Steps running = ofCheckpoints(1, 2, 2);
    byte[] checkpoint = InstantiationUtil.serializeObject(running);
    assertThat(running.take(1)).hasSize(1);

    Steps restored = InstantiationUtil.deserializeObject(checkpoint, getClass().getClassLoader());
    assertThat(restored.skipTo(running.held())).isTrue();
    assertThat(restored.take(Long.MAX_VALUE))
        .extracting(Steps.Step::to)
        .hasSize(2)
        .isEqualTo(running.take(2).stream().map(Steps.Step::to).toList());
  }

  @Test
  void asManyStepsOfARivalLeadElsewhere() {
    Steps rival = ofCheckpoints(1, 2);
    rival.take(2);
    assertThat(ofCheckpoints(1, 2).skipTo(rival.held())).isFalse();
  }
}
