package io.lakehop.hive.publish;

import io.lakehop.hive.files.HiveColumn;
import io.lakehop.hive.files.HiveDefinition;
import io.lakehop.hive.files.HiveFileReader;
import io.lakehop.hive.files.HiveFolder;
import io.lakehop.hive.files.HiveLayout;
import io.lakehop.hive.warehouse.HiveWarehouse;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.metastore.MetastoreClient;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.Input;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.types.Conversions;

/**
 * A Hive table at one moment, read as an engine reads it: through the metastore's locations and
 * partition values. It includes the partitions that {@code partition-commit} has not registered.
 */
public final class HiveView {
  private static final int MOST_ATTEMPTS = 50;
  private static final Duration PAUSE = Duration.ofMillis(100);

  private final Table ledger;
  private final HiveFolder folder;
  private final HiveLayout layout;
  private final PublishedState state;
  private final Map<Path, List<String>> files = new LinkedHashMap<>();
  private List<String> partitionKeys = List.of();

  private HiveView(Table ledger, HiveFolder folder, HiveLayout layout, PublishedState state) {
    this.ledger = ledger;
    this.folder = folder;
    this.layout = layout;
    this.state = state;
  }

  /**
   * Lists the table's files, waiting a few seconds for a moment between two publications. Throws a
   * {@link TableProblem} if the table has not been published with its present columns.
   */
  public static HiveView of(Lake lake, Destination destination) throws IOException {
    Table ledger = lake.load(destination.place());
    HiveFolder folder = HiveWarehouse.of(lake).folder(destination.place());
    PublishedStateFile file = new PublishedStateFile(ledger, folder);
    for (int attempt = 1; ; attempt++) {
      file.refresh();
      if (file.state().isPublished() || attempt >= MOST_ATTEMPTS) {
        HiveView view =
            new HiveView(
                ledger,
                folder,
                HiveLayout.of(ledger.schema(), destination.options().hive()),
                file.state());
        try {
          view.list(HiveWarehouse.of(lake).metastore(), destination);
        } catch (TableProblem problem) {
          if (!file.refresh()) {
            throw problem;
          }
          continue;
        }
        if (!file.refresh() || attempt >= MOST_ATTEMPTS) {
          return view;
        }
      }
      LockSupport.parkNanos(PAUSE.toNanos());
    }
  }

  /** The offsets that a Hive table's rows reflect, if they are of this input. */
  public static Optional<List<Long>> shownOffsets(Lake lake, LakeTableId place, Input input)
      throws IOException {
    Table ledger =
        lake.find(place).filter(found -> StoredOffsets.isOfGeneration(found, input)).orElse(null);
    if (ledger == null) {
      return Optional.empty();
    }
    return Optional.of(stateOf(lake, place, ledger))
        .filter(
            state ->
                state.isOf(ledger)
                    && state.isPublished()
                    && state.schemaVersion() >= input.schemaVersion())
        .map(PublishedState::offsets);
  }

  /** The partitions as last published. An unpartitioned table counts as one partition. */
  public static List<PublishedState.Partition> partitions(
      Lake lake, LakeTableId place, Table ledger) throws IOException {
    return stateOf(lake, place, ledger).partitions();
  }

  private static PublishedState stateOf(Lake lake, LakeTableId place, Table ledger)
      throws IOException {
    PublishedStateFile file = new PublishedStateFile(ledger, HiveWarehouse.of(lake).folder(place));
    file.refresh();
    return file.state();
  }

  private void list(MetastoreClient metastore, Destination destination) throws IOException {
    LakeTableId place = destination.place();
    HiveDefinition wanted = HiveDefinition.of(layout, state.keptColumns());
    var table =
        metastore
            .table(place.database(), place.name())
            .filter(found -> state.isOf(ledger) && wanted.within(found).describes(found))
            .orElseThrow(
                () ->
                    new TableProblem(
                        ProblemCode.NOT_COMPARABLE,
                        "The metastore has no table %s with the present columns. Run `lakehop run --until-caught-up`."
                            .formatted(place)));
    partitionKeys = wanted.partitionNames();
    Map<List<String>, Path> locations = new LinkedHashMap<>();
    PartitionCommit commit = PartitionCommit.of(layout, destination.options().hive());
    state.partitions().stream()
        .filter(partition -> !commit.registers(partition))
        .forEach(
            partition -> locations.put(partition.values(), folder.resolve(partition.folder())));
    if (partitionKeys.isEmpty()) {
      locations.put(List.of(), new Path(table.getSd().getLocation()));
    } else {
      for (var partition : metastore.partitions(table)) {
        locations.put(partition.getValues(), new Path(partition.getSd().getLocation()));
      }
    }
    for (Map.Entry<List<String>, Path> location : locations.entrySet()) {
      for (FileStatus data : folder.dataFiles(location.getValue())) {
        files.put(data.getPath(), location.getKey());
      }
    }
  }

  public Schema schema() {
    return ledger.schema();
  }

  public Table ledger() {
    return ledger;
  }

  /** The ledger's snapshot that the table was published from, if the ledger had one. */
  public OptionalLong snapshotId() {
    return state.snapshotId() == PublishedState.NO_SNAPSHOT
        ? OptionalLong.empty()
        : OptionalLong.of(state.snapshotId());
  }

  /** Visits each row, with the columns at the given positions filled in. */
  public void scan(Set<Integer> positions, HiveFileReader.Visitor visitor) throws IOException {
    List<HiveColumn> wanted =
        layout.columns().stream().filter(column -> positions.contains(column.position())).toList();
    List<HiveColumn> inFiles =
        wanted.stream().filter(column -> !partitionKeys.contains(column.name())).toList();
    StructLike row = GenericRecord.create(schema());
    for (Map.Entry<Path, List<String>> file : files.entrySet()) {
      for (HiveColumn column : wanted) {
        int level = partitionKeys.indexOf(column.name());
        if (level >= 0) {
          row.set(
              column.position(),
              Conversions.fromPartitionString(column.type(), file.getValue().get(level)));
        }
      }
      folder.read(file.getKey(), inFiles, row, visitor);
    }
  }
}
