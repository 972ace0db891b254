package io.lakehop.iceberg.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.iceberg.Configs;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.catalog.TableProvisioner;
import io.lakehop.iceberg.commit.Committer;
import io.lakehop.iceberg.index.KeyList;
import io.lakehop.iceberg.index.KeyMaker;
import io.lakehop.iceberg.table.AddedColumns;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.IcebergPartitioning;
import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.iceberg.table.TableFiles;
import io.lakehop.iceberg.write.Changes;
import io.lakehop.iceberg.write.DataFileWriter;
import io.lakehop.iceberg.write.IcebergFileFormat;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.config.Store;
import io.lakehop.model.config.TableOptions;
import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.schema.ValueType;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;

/** A real mirror of keys and numbers in a local catalog, and what it should hold. */
public final class LocalMirror implements AutoCloseable {
  final Lake lake;
  public final Destination destination;
  final Committer committer;
  public final Map<String, Integer> expected = new HashMap<>();
  private final Path folder;
  private long offset;

  /** What others do to the table meanwhile. */
  interface Interference {
    void run() throws IOException;
  }

  public LocalMirror(Path folder, String settings) {
    Config config =
        Configs.read(
            "lake: {iceberg: {catalog: {type: hadoop, warehouse: '%s'}}}\ntables: {db.t: {%s}}"
                .formatted(folder, settings),
            ConfigPart.LAKE);
    List<Column> columns = new ArrayList<>();
    AddedColumns.add(columns, "id", ValueType.Kind.STRING);
    AddedColumns.add(columns, "n", ValueType.Kind.INT);
    Feed feed =
        new Feed(
            "topic", "id", "first", Mode.MIRROR, 1, List.of(0L), List.of(0L), false, true, null);
    TableName name = new TableName("db", "t");
    TableOptions options = config.optionsFor(name);
    this.folder = folder;
    this.lake = Configs.lake(config);
    this.destination =
        new Destination(
            lake.place(Store.ICEBERG, name, null),
            "test",
            Mode.MIRROR,
            new TableSchema(name, 1, columns, List.of("id"), 0),
            List.of(),
            options.withUpkeep(config.requireLake().upkeep().overriddenBy(options.upkeep())),
            IcebergPartitioning.INSTANCE);
    this.committer =
        new Committer(
            new TableProvisioner(lake).prepare(destination, feed), destination, feed, folder, 1);
  }

  /** As another engine sees it. */
  public Table load() {
    return lake.find(destination.place()).orElseThrow();
  }

  Compaction compaction(CommitterAccess access) {
    return new Compaction(
        destination,
        access,
        () -> Optional.of(lake.load(destination.place())),
        folder,
        InstantSource.system());
  }

  /** Merges all that upkeep would. */
  public void compact() throws IOException, InterruptedException {
    Compaction compaction = compaction(access());
    for (boolean more = true; more; ) {
      more = compaction.step(load(), false);
    }
  }

  /**
   * Access to the committer that lets others act before each turn, and before each slice of a
   * compaction's keys is moved.
   */
  CommitterAccess access(Interference beforeTurn, Interference beforeSettling) {
    return new CommitterAccess() {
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

  CommitterAccess access() {
    return access(() -> {}, () -> {});
  }

  /** Writes files for changes, in which null is a delete. */
  Changes write(Map<String, Integer> changes) throws IOException {
    Table table = committer.table();
    DataFileWriter files = new DataFileWriter(destination, table, new IcebergFileFormat(table));
    KeyMaker keys = KeyMaker.of(table, destination.schema());
    StructLike keyRow = GenericRecord.create(keys.schema());
    KeyList deleted = new KeyList();
    for (Map.Entry<String, Integer> change : new TreeMap<>(changes).entrySet()) {
      keyRow.set(0, change.getKey());
      Runnable fill =
          () -> {
            files.row().set(0, change.getKey());
            files.row().set(1, change.getValue());
          };
      if (change.getValue() == null) {
        deleted.add(keys.of(keyRow));
      } else {
        fill.run();
        files.add(keys.of(keyRow), 0, fill);
      }
    }
    return new Changes(files.finish(), deleted);
  }

  void commit(Changes batch) throws IOException {
    List<Long> from = committer.begin().orElseThrow();
    committer.stage(batch);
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
    return TableFiles.plan(load().newScan());
  }

  @Override
  public void close() throws IOException {
    committer.close();
    lake.close();
  }
}
