package io.lakehop.iceberg.index;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roaringbitmap.RoaringBitmap;

class KeyRunTest {
  @TempDir Path scratch;

  /** The larger runs outgrow the heap, and reuse the pages of those that were freed. */
  @ParameterizedTest
  @CsvSource({"1, 20", "1, 60000", "2, 3000", "3, 20", "3, 30000"})
  void findsTheRowsThatASetWould(int columns, int rows) throws IOException {
    Random random = new Random(rows);
    KeyMaker maker =
        new KeyMaker(
            IntStream.range(0, columns)
                .mapToObj(id -> Types.NestedField.required(id, "c" + id, Types.LongType.get()))
                .toList(),
            false);
    Supplier<Key> draw =
        () -> {
          long high = random.nextInt(10) == 0 ? random.nextLong() : random.nextInt(rows) - 5L;
          return new Key(
              high, columns == 1 ? 0 : random.nextInt(2), columns == 3 ? high % 3 : high);
        };
    Map<KeyRun, List<Key>> runs = new LinkedHashMap<>();
    try (WordPages pages = new WordPages(scratch)) {
      for (int round = 0; round < 6; round++) {
        List<Key> stored =
            Stream.generate(draw)
                .limit(1 + random.nextInt(rows))
                .sorted(round % 2 == 0 ? Comparator.comparingLong(Key::high) : (one, other) -> 0)
                .toList();
        runs.put(new KeyRun(pages, sorted(stored, maker), 7), stored);
        if (round % 3 == 2) {
          KeyRun oldest = runs.keySet().iterator().next();
          runs.remove(oldest);
          oldest.free();
        }
        Set<Key> wanted =
            Stream.generate(draw).limit(round == 1 ? 3 : rows).collect(Collectors.toSet());
        runs.forEach(
            (run, keys) -> {
              RoaringBitmap found = new RoaringBitmap();
              run.match(sorted(wanted, maker), position -> found.add(position - 7));
              assertThat(found.toArray())
                  .isEqualTo(
                      IntStream.range(0, keys.size())
                          .filter(row -> wanted.contains(keys.get(row)))
                          .toArray());
            });
      }
    }
    assertThat(scratch).isEmptyDirectory();
  }

  private static SortedKeys sorted(Collection<Key> keys, KeyMaker maker) {
    KeyList list = new KeyList();
    keys.forEach(list::add);
    return list.sorted(maker);
  }
}
