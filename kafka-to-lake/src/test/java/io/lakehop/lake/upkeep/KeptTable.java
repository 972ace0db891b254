package io.lakehop.lake.upkeep;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.contract.config.Config;
import io.lakehop.contract.config.Part;
import io.lakehop.contract.wire.Column;
import io.lakehop.contract.wire.Feed;
import io.lakehop.contract.wire.Mode;
import io.lakehop.contract.wire.Store;
import io.lakehop.contract.wire.TableName;
import io.lakehop.contract.wire.TableSchema;
import io.lakehop.contract.wire.ValueType;
import io.lakehop.lake.Configs;
import io.lakehop.lake.catalog.AddedColumns;
import io.lakehop.lake.catalog.Lake;
import io.lakehop.lake.catalog.Provisioner;
import io.lakehop.lake.catalog.StoredOffsets;
import io.lakehop.lake.commit.Committer;
import io.lakehop.lake.consume.Fetched;
import io.lakehop.lake.consume.Origin;
import io.lakehop.lake.consume.Sample;
import io.lakehop.lake.consume.Target;
import io.lakehop.lake.write.OffsetSet;
import io.lakehop.lake.write.TableWriter;
import io.lakehop.lake.write.Written;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.flink.util.function.ThrowingRunnable;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;

/** A real mirror of keys and numbers in a local catalog, and what it should hold. */
public final class KeptTable implements AutoCloseable {
  final Lake lake;
  public final Target target;
  final Committer committer;
  public final Map<String, Integer> expected = new HashMap<>();
  private final Path folder;
  private long offset;

  public KeptTable(Path folder, String settings) {
    Config config =
        Configs.read(
            "lake: {iceberg: {catalog: {type: hadoop, warehouse: '%s'}}}\ntables: {db.t: {%s}}"
                .formatted(folder, settings),
            Part.LAKE);
    List<Column> columns = new ArrayList<>();
    AddedColumns.add(columns, "id", ValueType.Kind.STRING);
    AddedColumns.add(columns, "n", ValueType.Kind.INT);
    Feed feed =
        new Feed(
            "topic", "id", "first", Mode.MIRROR, 1, List.of(0L), List.of(0L), false, true, null);
    Origin origin =
        new Origin.Mirror(
            new TableSchema(new TableName("db", "t"), 1, columns, List.of("id"), 0),
            List.of(),
            feed);
    this.folder = folder;
    this.lake = new Lake(config);
    this.target = Target.of(config, lake, origin, Store.ICEBERG, Sample.NONE);
    this.committer =
        new Committer(
            new Provisioner(lake).prepare(target.rows(), feed), target.rows(), feed, folder, 1);
  }

  /** As another engine sees it. */
  public Table load() {
    return lake.find(target.rows().place()).orElseThrow();
  }

  Compaction compaction(Custody custody) {
    return new Compaction(
        target.rows(), custody, () -> Optional.of(lake.load(target.rows().place())), folder);
  }

  /** Merges all that upkeep would. */
  public void compact() throws IOException, InterruptedException {
    Compaction compaction = compaction(custody());
    for (boolean more = true; more; ) {
      more = compaction.step(load(), false);
    }
  }

  /**
   * Custody that lets others act before each turn, and before each slice of a compaction's keys is
   * moved.
   */
  Custody custody(
      ThrowingRunnable<IOException> beforeTurn, ThrowingRunnable<IOException> beforeSettling) {
    return new Custody() {
      @Override
      public <T> Optional<T> turn(Work<T> work) throws IOException {
        beforeTurn.run();
        committer.begin();
        return Optional.of(work.run(committer));
      }

      @Override
      public void settle() throws IOException {
        do {
          beforeSettling.run();
        } while (committer.settle());
      }
    };
  }

  Custody custody() {
    return custody(() -> {}, () -> {});
  }

  /** Writes files for changes, in which null is a delete. */
  Written.Batch write(Map<String, Integer> changes) throws IOException {
    List<Fetched.Change> records = new ArrayList<>();
    changes.forEach(
        (id, n) ->
            records.add(
                new Fetched.Change(
                    0,
                    0,
                    1,
                    "{\"id\":\"%s\"}".formatted(id).getBytes(UTF_8),
                    n == null ? null : "{\"id\":\"%s\",\"n\":%d}".formatted(id, n).getBytes(UTF_8),
                    null)));
    TableWriter writer = TableWriter.of(lake, target, committer.table(), new OffsetSet());
    writer.add(new Fetched.Records(target, 0, offset, offset + 1, records));
    return writer.flush().orElseThrow();
  }

  void commit(Written.Batch batch) throws IOException {
    List<Long> from = committer.begin().orElseThrow();
    committer.stage(batch.rows());
    committer.finish(from, List.of(++offset), Map.of());
  }

  public void apply(Map<String, Integer> changes) throws IOException {
    commit(write(changes));
    changes.forEach((id, n) -> expected.compute(id, (same, old) -> n));
  }

  /** Keys that differ only after their eighth byte. */
  public static Map<String, Integer> rows(IntStream numbers, Integer value) {
    Map<String, Integer> rows = new HashMap<>();
    numbers.forEach(number -> rows.put("customer-" + number, value));
    return rows;
  }

  void assertRight() throws IOException {
    Map<String, Integer> found = new HashMap<>();
    long count = 0;
    try (CloseableIterable<Record> rows = IcebergGenerics.read(load()).build()) {
      for (Record row : rows) {
        found.put((String) row.getField("id"), (Integer) row.getField("n"));
        count++;
      }
    }
    assertThat(found.equals(expected)).as("it has the rows that it should").isTrue();
    assertThat(count).isEqualTo(expected.size()).isEqualTo(StoredOffsets.liveRows(load()));
  }

  List<FileScanTask> files() throws IOException {
    try (CloseableIterable<FileScanTask> tasks = load().newScan().planFiles()) {
      List<FileScanTask> files = new ArrayList<>();
      tasks.forEach(files::add);
      return files;
    }
  }

  @Override
  public void close() throws IOException {
    committer.close();
    lake.close();
  }
}
