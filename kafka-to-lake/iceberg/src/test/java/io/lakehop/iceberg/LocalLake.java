package io.lakehop.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.catalog.TableProvisioner;
import io.lakehop.iceberg.index.KeyList;
import io.lakehop.iceberg.index.KeyMaker;
import io.lakehop.iceberg.isolation.CallPool;
import io.lakehop.iceberg.maintenance.SnapshotsInUse;
import io.lakehop.iceberg.owner.AfterCommit;
import io.lakehop.iceberg.owner.InputEnd;
import io.lakehop.iceberg.owner.OwnerContext;
import io.lakehop.iceberg.owner.TableOwner;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.IcebergPartitioning;
import io.lakehop.iceberg.write.ChangeBatch;
import io.lakehop.iceberg.write.Changes;
import io.lakehop.iceberg.write.DataFileWriter;
import io.lakehop.iceberg.write.IcebergFileFormat;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.config.Store;
import io.lakehop.model.config.TableOptions;
import io.lakehop.model.position.Feed;
import io.lakehop.model.position.Input;
import io.lakehop.model.process.Quietly;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.schema.ValueType;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;

/** A hadoop catalog in a folder, for tables of a text key and numbers. Time moves when told to. */
public final class LocalLake implements AutoCloseable {
  public static final TableName NAME = new TableName("db", "t");
  public static final Column ID = column(1, "id", ValueType.Kind.STRING);
  public static final TableSchema V1 = schema(1, ID, column(2, "n", ValueType.Kind.INT));
  public static final TableSchema V2 =
      schema(2, ID, column(2, "n", ValueType.Kind.INT), column(3, "added", ValueType.Kind.INT));

  public final Lake lake;
  public SnapshotsInUse inUse = place -> SnapshotsInUse.NONE;
  private final Path folder;
  private final TableOptions options;
  private final CallPool stopped = new CallPool("upkeep", 1, Duration.ZERO);
  private final List<TableOwner> owners = new ArrayList<>();
  private Duration ahead = Duration.ZERO;
  private Instant now = Instant.now();

  /** {@code settings} are those of each table, in YAML. */
  public LocalLake(Path folder, String settings) {
    Config config =
        Configs.read(
            "lake: {iceberg: {catalog: {type: hadoop, warehouse: '%s'}}}\ntables: {db.t: {%s}}"
                .formatted(folder, settings),
            ConfigPart.LAKE);
    TableOptions own = config.optionsFor(NAME);
    this.folder = folder;
    this.lake = Configs.lake(config);
    this.options = own.withUpkeep(config.requireLake().upkeep().overriddenBy(own.upkeep()));
    // Maintenance then runs only when a test runs it.
    stopped.stop();
  }

  public static Column column(int id, String name, ValueType.Kind kind) {
    return new Column(id, name, ValueType.of(kind), "", null, List.of());
  }

  public static TableSchema schema(int version, Column... columns) {
    return new TableSchema(NAME, version, List.of(columns), List.of("id"), 0);
  }

  public static Input input(String generation, int version, Input.Backfill backfill) {
    return new Feed(
        "topic",
        "id",
        generation,
        Mode.MIRROR,
        version,
        List.of(0L),
        List.of(0L),
        false,
        true,
        backfill,
        0,
        null);
  }

  public static Input input(String generation) {
    return input(generation, 1, null);
  }

  public Destination mirror(TableSchema latest, TableSchema... earlier) {
    return destination("t", "test", Mode.MIRROR, latest, earlier);
  }

  public Destination destination(
      String name, String owner, Mode mode, TableSchema latest, TableSchema... earlier) {
    return new Destination(
        lake.place(Store.ICEBERG, "db", name),
        owner,
        mode,
        latest,
        List.of(earlier),
        options,
        IcebergPartitioning.INSTANCE);
  }

  public Table prepare(Destination destination, Input input) {
    return new TableProvisioner(lake).prepare(destination, input);
  }

  /** The table as another engine sees it. */
  public Table load(Destination destination) {
    return lake.find(destination.place()).orElseThrow();
  }

  /** Prepares a table, and gives an owner whose input has no known end. */
  public TableOwner own(Destination destination, Input input) {
    prepare(destination, input);
    return owner(1, destination, null, input, null);
  }

  public TableOwner owner(
      long submittedAt,
      Destination destination,
      Destination deadLetters,
      Input input,
      AfterCommit afterCommit) {
    OwnerContext context =
        new OwnerContext(
            lake, inUse, folder, Duration.ofMinutes(1), submittedAt, stopped, () -> now);
    TableOwner owner =
        new TableOwner(context, destination, deadLetters, input, InputEnd.UNKNOWN, afterCommit);
    owners.add(owner);
    return owner;
  }

  /** Moves the owners' clock further ahead of the real one, by which Iceberg stamps snapshots. */
  public void pass(Duration time) {
    ahead = ahead.plus(time);
    now = Instant.now().plus(ahead);
  }

  /**
   * Writes files for changes, in which null is a delete. Each column but the key gets the number.
   */
  public Changes write(Destination destination, Map<String, Integer> changes) throws IOException {
    return write(destination, lake.load(destination.place()), changes);
  }

  public static Changes write(Destination destination, Table table, Map<String, Integer> changes)
      throws IOException {
    DataFileWriter files = new DataFileWriter(destination, table, new IcebergFileFormat(table));
    KeyMaker keys = KeyMaker.of(table, destination.schema());
    StructLike keyRow = GenericRecord.create(keys.schema());
    KeyList deleted = new KeyList();
    for (Map.Entry<String, Integer> change : new TreeMap<>(changes).entrySet()) {
      keyRow.set(0, change.getKey());
      Runnable fill =
          () -> {
            files.row().set(0, change.getKey());
            for (int column = 1; column < files.row().size(); column++) {
              files.row().set(column, change.getValue());
            }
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

  /** Has an owner commit changes as the one record at an offset. */
  public Changes commit(
      TableOwner owner, Destination destination, long offset, Map<String, Integer> changes)
      throws IOException {
    Changes written = write(destination, changes);
    owner.accept(ChangeBatch.between(offset, offset + 1, written));
    owner.commit();
    return written;
  }

  /** A column's values by key, as Iceberg's own reader finds them. No key may be there twice. */
  public static Map<String, Object> rows(Table table, String column) throws IOException {
    Map<String, Object> found = new HashMap<>();
    try (CloseableIterable<Record> rows = IcebergGenerics.read(table).build()) {
      for (Record row : rows) {
        String id = (String) row.getField("id");
        assertThat(found.containsKey(id)).as("%s is there twice", id).isFalse();
        found.put(id, row.getField(column));
      }
    }
    return found;
  }

  public static Path fileOf(Changes changes) {
    return Path.of(changes.files().get(0).file().location().replace("file:", ""));
  }

  @Override
  public void close() {
    owners.forEach(Quietly::close);
    lake.close();
  }
}
