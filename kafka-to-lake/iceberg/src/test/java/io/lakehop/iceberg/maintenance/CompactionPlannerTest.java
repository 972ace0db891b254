package io.lakehop.iceberg.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.apache.iceberg.BaseFileScanTask;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.ResidualEvaluator;

class CompactionPlannerTest {
  private static final long LIMIT = 128 << 20;
  private static final PartitionSpec SPEC = PartitionSpec.unpartitioned();

  /**
   * Whatever the size of a table's commits, its files stay few and its rows are copied a few times.
   */
  @Property(seed = "1", tries = 12)
  void smallFilesLevelOffAtABoundedCost(
      @ForAll @IntRange(min = 10, max = 25) int sizeBits, @ForAll long seed) {
    Random random = new Random(seed);
    CompactionPlanner planner =
        new CompactionPlanner(
            Map.of(0, SPEC), LIMIT, Comparator.comparingLong(CompactionPlanner::sequence));
    List<FileScanTask> files = new ArrayList<>();
    long added = 0;
    long copied = 0;
    for (int commit = 0; commit < 500; commit++) {
      files.add(file(1 + random.nextLong(1L << sizeBits)));
      added += files.get(files.size() - 1).length();
      for (var groups = planner.planForReaders(files, 0.1);
          !groups.isEmpty();
          groups = planner.planForReaders(files, 0.1)) {
        for (List<FileScanTask> group : groups) {
          long bytes = group.stream().mapToLong(FileScanTask::length).sum();
          assertThat(group).hasSizeGreaterThan(1);
          assertThat(bytes).isLessThanOrEqualTo(LIMIT);
          files.removeAll(group);
          files.add(file(bytes));
          copied += bytes;
        }
      }
      assertThat(files.stream().filter(file -> file.length() < LIMIT * 0.4).count()).isLessThan(20);
    }
    assertThat(copied).isLessThan(5 * added + (30 << 20));
  }

  @Example
  void commitsThatRunSideBySideShareNoFile() {
    CompactionPlanner planner =
        new CompactionPlanner(
            Map.of(0, SPEC), LIMIT, Comparator.comparingLong(CompactionPlanner::sequence));
    List<FileScanTask> files = Stream.generate(() -> file(LIMIT / 4)).limit(17).toList();
    var first = planner.planForReaders(files, 0.1);

    assertThat(planner.planBeside(first, files, 0.1, 0)).isEmpty();
    assertThat(planner.planBeside(first, files, 0.1, 1)).hasSize(1);
    assertThat(
            Stream.concat(Stream.of(first), planner.planBeside(first, files, 0.1, 9).stream())
                .flatMap(List::stream)
                .flatMap(List::stream))
        .hasSize(12)
        .doesNotHaveDuplicates();
  }

  private static FileScanTask file(long bytes) {
    DataFile file =
        DataFiles.builder(SPEC)
            .withPath(UUID.randomUUID() + ".parquet")
            .withFileSizeInBytes(bytes)
            .withRecordCount(0)
            .build();
    return new BaseFileScanTask(
        file,
        null,
        SchemaParser.toJson(SPEC.schema()),
        PartitionSpecParser.toJson(SPEC),
        ResidualEvaluator.unpartitioned(Expressions.alwaysTrue()));
  }
}
