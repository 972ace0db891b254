package io.lakehop.iceberg.index;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyTableTest {
  @TempDir Path scratch;

  /** The larger table outgrows the heap and moves to a file. */
  @ParameterizedTest
  @ValueSource(ints = {300, 100_000})
  void behavesLikeAMap(int keys) throws IOException {
    Random random = new Random(keys);
    Map<Key, Long> expected = new HashMap<>();
    try (KeyTable table = new KeyTable(scratch)) {
      for (long step = 1; step <= 400_000; step++) {
        Key key = new Key(random.nextInt(keys), random.nextInt(2), 0);
        boolean removes = random.nextInt(3) == 0;
        Long previous = removes ? expected.remove(key) : expected.put(key, step);
        long found = removes ? table.remove(key) : table.put(key, step);
        assertThat(found).isEqualTo(previous == null ? KeyTable.ABSENT : previous);
      }
    }
    assertThat(scratch).isEmptyDirectory();
  }
}
