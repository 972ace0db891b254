package io.lakehop.lake.table;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.metastore.HiveNames;
import io.lakehop.iceberg.table.AddedColumns;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.iceberg.table.Partitioning;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.HiveConfig;
import io.lakehop.model.config.HiveOptions;
import io.lakehop.model.config.LakeConfig;
import io.lakehop.model.config.PartitionField;
import io.lakehop.model.config.PartitionField.Transform;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.config.TableOptions;
import io.lakehop.model.config.UpkeepOptions;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.schema.ValueType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.TableProperties;
import org.jspecify.annotations.Nullable;

/** Works out a lake table's {@link Destination} from its schema and the config. */
public final class Destinations {
  private static final String TIME = "_kafka_time";

  private Destinations() {}

  /**
   * Merges a table's own settings over those of the lake.
   *
   * @param earlier a mirror's schema versions before the present one
   * @throws TableProblem if the settings contradict each other
   */
  public static Destination of(
      Config config,
      Lake lake,
      LakeTableId place,
      Mode mode,
      TableSchema schema,
      List<TableSchema> earlier,
      TableOptions configured) {
    LakeConfig settings = config.requireLake();
    TableOptions written = configured;
    if (place.isHive()) {
      HiveOptions defaults =
          settings.requireHive().defaults().overriddenBy(givenLevels(place, schema, earlier));
      written = configured.withHive(defaults.overriddenBy(configured.hive()));
    }
    UpkeepOptions upkeep = settings.upkeep().overriddenBy(configured.upkeep());
    checkUpkeep(
        upkeep,
        settings.commitInterval(),
        configured,
        place.isHive() && mode == Mode.MIRROR ? settings.hive() : null);
    String owner = ownerOf(config, schema.table(), configured.tracking().hasHistory());
    TableOptions options =
        new RenamedPartitionColumns(earlier, schema).followedIn(written, place.store());
    Partitioning partitioning = lake.warehouse(place.store()).partitioning();
    return new Destination(
        place, owner, mode, schema, earlier, options.withUpkeep(upkeep), partitioning);
  }

  /** The {@link Destination#owner} of a source table's lake tables. */
  public static String ownerOf(Config config, TableName table, boolean isHistory) {
    return (isHistory ? "the history of " : "")
        + HiveNames.inLatin1(
            "pipeline "
                + config.name()
                + (table.isMerged() ? ", merged table " : ", table ")
                + table.quoted()
                + (table.server() == null || table.isMerged() ? "" : " on " + table.server()));
  }

  public static Destination deadLettersOf(Lake lake, Destination rows) {
    List<Column> columns = new ArrayList<>();
    AddedColumns.add(columns, "_key", ValueType.Kind.BINARY);
    AddedColumns.add(columns, "_value", ValueType.Kind.BINARY);
    AddedColumns.add(columns, "_reason", ValueType.Kind.STRING);
    AddedColumns.add(columns, TIME, ValueType.Kind.TIMESTAMPTZ);

    LakeTableId place = rows.place();
    return new Destination(
        lake.place(place.store(), place.database(), place.name() + StreamConfig.DEAD_LETTERS),
        "the dead letters of " + rows.owner(),
        Mode.MIRROR,
        AddedColumns.withOrigin(rows.schema().table(), 1, columns, true),
        List.of(),
        TableOptions.DEFAULTS
            .withAdopt(rows.options().adopt())
            .withUpkeep(rows.options().upkeep())
            .withHive(HiveOptions.partitionedBy(List.of(level("dt", Transform.DAY, TIME)))),
        rows.partitioning());
  }

  /** {@code hive} is given for a Hive mirror, whose replaced files hold deleted values too. */
  private static void checkUpkeep(
      UpkeepOptions upkeep,
      Duration commitInterval,
      TableOptions table,
      @Nullable HiveConfig hive) {
    Optional<String> conflict = upkeep.conflict(commitInterval);
    if (conflict.isPresent()) {
      throw new TableProblem(
          ProblemCode.BAD_SETTINGS,
          "With its own `upkeep` laid over that of `lake`, " + conflict.get());
    }
    if (!upkeep.isOn() || upkeep.eraseDeletedWithin() == null) {
      return;
    }
    if ("false".equalsIgnoreCase(table.icebergProperties().get(TableProperties.GC_ENABLED))) {
      throw new TableProblem(
          ProblemCode.BAD_SETTINGS,
          "With gc.enabled=false no file is deleted, so its erase-deleted-within can't be kept. Remove one of them.");
    }
    if (hive != null
        && hive.keepReplaced()
                .plus(hive.commitInterval().multipliedBy(4))
                .compareTo(upkeep.erasure())
            > 0) {
      throw new TableProblem(
          ProblemCode.BAD_SETTINGS,
          "Hive's files would keep deleted values for longer than its erase-deleted-within. Raise that to lake.hive.keep-replaced-files plus 4 times lake.hive.commit-interval, or lower those.");
    }
  }

  /** An existing Hive table that is partitioned by plain columns needs no {@code partition-by}. */
  private static HiveOptions givenLevels(
      LakeTableId place, TableSchema schema, List<TableSchema> earlier) {
    Set<String> columns =
        Stream.concat(earlier.stream(), Stream.of(schema))
            .flatMap(version -> version.columns().stream())
            .map(column -> HiveNames.of(column.name()))
            .collect(Collectors.toSet());
    List<String> keys = place.userPartitionKeys();
    return keys.isEmpty() || !columns.containsAll(keys)
        ? HiveOptions.NONE
        : HiveOptions.partitionedBy(
            keys.stream().map(key -> level(key, Transform.IDENTITY, key)).toList());
  }

  private static HiveOptions.Level level(String name, Transform transform, String column) {
    return new HiveOptions.Level(name, new PartitionField(transform, column, 0));
  }
}
