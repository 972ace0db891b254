package io.lakehop.model.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SpillBucketsTest {
  @TempDir Path folder;

  @Test
  void groupsEachKeyInOrderWithinBucketsOfBoundedSize() throws IOException {
    Map<Integer, Integer> finished = new HashMap<>();
    Map<Integer, Integer> bucket = new HashMap<>();
    try (SpillBuckets entries = new SpillBuckets(folder, 2_000)) {
      for (int round = 1; round <= 3; round++) {
        for (int key = 0; key < 5_000; key++) {
          entries.add(ByteBuffer.allocate(4).putInt(key).array(), new byte[] {(byte) round});
        }
      }
      entries.drain(
          new SpillBuckets.Visitor() {
            @Override
            public void entry(byte[] key, byte[] value) {
              assertThat(bucket.merge(ByteBuffer.wrap(key).getInt(), 1, Integer::sum))
                  .isEqualTo(value[0]);
            }

            @Override
            public void endOfBucket() {
              assertThat(bucket.size() * 3 * 13).isLessThanOrEqualTo(2_000);
              finished.putAll(bucket);
              bucket.clear();
            }
          });
    }
    assertThat(finished).hasSize(5_000);
    assertThat(Set.copyOf(finished.values())).containsExactly(3);
    assertThat(folder).isEmptyDirectory();
  }
}
