package io.lakehop.iceberg.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.iceberg.parquet.DataFileRows;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roaringbitmap.RoaringBitmap;

class CompactionTest {
  @TempDir Path folder;

  /** Every compaction is overtaken by changes to the very rows that it copied. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "1 | format-version: 2",
        "2 | format-version: 3",
        "3 | partition-by: [truncate(2, n)]"
      })
  void itFinishesOnAHotTableAndLosesNoChange(long seed, String setting) throws Exception {
    Random random = new Random(seed);
    try (LocalMirror table = new LocalMirror(folder, "iceberg: {" + setting + "}")) {
      table.apply(LocalMirror.rows(IntStream.range(0, 8_000), 0));
      AtomicInteger turns = new AtomicInteger();
      int finished = 0;
      Compaction compaction =
          table.compaction(
              table.access(
                  () -> {
                    turns.incrementAndGet();
                    change(table, random);
                    if (random.nextInt(3) == 0) {
                      // The locator then knows the keys of only some files.
                      table.committer.close();
                      table.apply(Map.of("hot", 1));
                    }
                  },
                  () -> change(table, random)));
      for (int round = 0; round < 5; round++) {
        change(table, random);
        if (compaction.step(table.load(), false)) {
          finished++;
          table.assertRight();
        }
      }
      change(table, random);
      table.assertRight();
      assertThat(finished).isGreaterThan(1).isEqualTo(turns.get());
      assertThat(table.files().size()).isLessThan(setting.contains("partition") ? 30 : 15);
      for (FileScanTask file : table.files()) {
        assertThat(column(table.load(), file, table.load().schema().select("id"), String.class))
            .isSorted();
      }
    }
  }

  @Test
  void rowsChangeRightlyBeforeAndAfterTheCompactedKeysAreLoaded() throws Exception {
    Random random = new Random(4);
    int keys = 150_000;
    try (LocalMirror table = new LocalMirror(folder, "")) {
      table.apply(LocalMirror.rows(IntStream.range(0, keys), 0));
      table.apply(LocalMirror.rows(random.ints(20_000, 0, keys), null));
      AtomicInteger slices = new AtomicInteger();
      LocalMirror.Interference change =
          () -> {
            table.apply(LocalMirror.rows(random.ints(5_000, 0, keys), slices.incrementAndGet()));
            table.apply(LocalMirror.rows(random.ints(5_000, 0, keys), null));
          };
      assertThat(table.compaction(table.access(() -> {}, change)).step(table.load(), false))
          .isTrue();
      assertThat(slices).hasPositiveValue();
      change.run();
      table.assertRight();
    }
  }

  /** The second commit has one hot row alone, so its file is gone again with the next. */
  private static void change(LocalMirror table, Random random) throws IOException {
    Map<String, Integer> changes = LocalMirror.rows(random.ints(600, 0, 9_000), random.nextInt(4));
    changes.putAll(LocalMirror.rows(random.ints(100, 0, 9_000), null));
    table.apply(changes);
    table.apply(Map.of("hot", random.nextInt(2)));
  }

  private static <T> List<T> column(Table table, FileScanTask file, Schema column, Class<T> type)
      throws IOException {
    List<T> values = new ArrayList<>();
    DataFileRows.read(
        table,
        file.file(),
        new RoaringBitmap(),
        column,
        (row, position) -> values.add(row.get(0, type)));
    return values;
  }

  @Test
  void aRollbackMakesItUselessAndAnEmptiedFileDoesNot() throws Exception {
    try (LocalMirror table = new LocalMirror(folder, "")) {
      for (int file = 0; file < CompactionPlanner.LEAST_FILES; file++) {
        table.apply(file == 2 ? Map.of("row2", 2, "twice", 1) : Map.of("row" + file, file));
      }
      table.apply(Map.of("twice", 2));
      long whole = table.load().currentSnapshot().snapshotId();
      table.commit(table.write(Map.of("row0", -1)));
      assertThat(overtaken(table, () -> table.load().manageSnapshots().rollbackTo(whole).commit()))
          .isFalse();
      table.assertRight();

      assertThat(overtaken(table, () -> table.apply(Map.of("row1", -1, "row3", -1)))).isTrue();
      table.assertRight();
      assertThat(table.files()).hasSize(2);
    }
  }

  private static boolean overtaken(LocalMirror table, LocalMirror.Interference by)
      throws Exception {
    return table.compaction(table.access(by, () -> {})).step(table.load(), false);
  }

  @Test
  void aFileWhoseKeysWereNeverReadIsMergedWithOnesWhoseKeysWere() throws Exception {
    try (LocalMirror table = new LocalMirror(folder, "")) {
      for (int file = 0; file < CompactionPlanner.LEAST_FILES; file++) {
        table.apply(Map.of("a" + file, 0, "a" + file + "b", 0));
      }
      table.committer.close();
      assertThat(overtaken(table, () -> table.apply(Map.of("a1", 1)))).isTrue();
      table.apply(Map.of("a1b", 2, "a4", 2));
      table.apply(Map.of("a1", 3, "a1b", 3));
      table.assertRight();
    }
  }

  @Test
  void rowsKeepTheirLineageInFormat3() throws Exception {
    try (LocalMirror table = new LocalMirror(folder, "iceberg: {format-version: 3}")) {
      for (int file = CompactionPlanner.LEAST_FILES; file > 0; file--) {
        table.apply(Map.of("row" + file, file));
      }
      assertThat(table.compaction(table.access()).step(table.load(), false)).isTrue();
      FileScanTask merged = table.files().get(0);
      assertThat(column(table.load(), merged, new Schema(MetadataColumns.ROW_ID), Long.class))
          .containsExactly(5L, 4L, 3L, 2L, 1L, 0L);
      assertThat(
              column(
                  table.load(),
                  merged,
                  new Schema(MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER),
                  Long.class))
          .containsExactly(6L, 5L, 4L, 3L, 2L, 1L);
    }
  }

  @Test
  void aSmallChangeLeavesALargeDeleteFileStanding() throws IOException {
    try (LocalMirror table = new LocalMirror(folder, "")) {
      table.apply(LocalMirror.rows(IntStream.range(0, 15_000), 0));
      table.apply(LocalMirror.rows(IntStream.range(0, 10_000), null));
      table.apply(LocalMirror.rows(IntStream.of(10_000), null));
      table.apply(LocalMirror.rows(IntStream.of(10_001), null));
      assertThat(table.files().get(0).deletes())
          .extracting(DeleteFile::recordCount)
          .containsExactlyInAnyOrder(10_000L, 2L);
      table.assertRight();

      table.committer.close();
      table.apply(LocalMirror.rows(IntStream.of(10_002), null));
      assertThat(table.files().get(0).deletes())
          .extracting(DeleteFile::recordCount)
          .containsExactly(10_003L);
      table.assertRight();
    }
  }
}
