package io.lakehop.model.config;

import io.lakehop.model.schema.Mode;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the config says about a table. Null means that it says nothing.
 *
 * @param name the table's name in the lake, as {@code table} or {@code database.table}
 * @param adopt whether Lakehop may take over a lake table that holds rows which are not its own
 * @param partitionBy for Iceberg
 */
public record TableOptions(
    @Nullable String name,
    @Nullable Mode mode,
    @Nullable List<Store> targets,
    @Nullable List<String> key,
    ColumnRules columns,
    @Nullable Boolean adopt,
    @Nullable List<PartitionField> partitionBy,
    Map<String, String> icebergProperties,
    HiveOptions hive,
    UpkeepOptions upkeep)
    implements Serializable {
  public static final TableOptions DEFAULTS =
      new TableOptions(
          null,
          null,
          null,
          null,
          ColumnRules.NONE,
          null,
          null,
          Map.of(),
          HiveOptions.NONE,
          UpkeepOptions.NONE);

  public Mode modeOrMirror() {
    return mode == null ? Mode.MIRROR : mode;
  }

  public boolean adopts() {
    return Boolean.TRUE.equals(adopt);
  }

  public TableOptions withAdopt(@Nullable Boolean other) {
    return new TableOptions(
        name, mode, targets, key, columns, other, partitionBy, icebergProperties, hive, upkeep);
  }

  public TableOptions withPartitionBy(List<PartitionField> other) {
    return new TableOptions(
        name, mode, targets, key, columns, adopt, other, icebergProperties, hive, upkeep);
  }

  TableOptions withTargets(List<Store> other) {
    return new TableOptions(
        name, mode, other, key, columns, adopt, partitionBy, icebergProperties, hive, upkeep);
  }

  public TableOptions withHive(HiveOptions other) {
    return new TableOptions(
        name, mode, targets, key, columns, adopt, partitionBy, icebergProperties, other, upkeep);
  }

  public TableOptions withUpkeep(UpkeepOptions other) {
    return new TableOptions(
        name, mode, targets, key, columns, adopt, partitionBy, icebergProperties, hive, other);
  }

  TableOptions overriddenBy(TableOptions other) {
    Map<String, String> properties = new HashMap<>(icebergProperties);
    properties.putAll(other.icebergProperties);
    return new TableOptions(
        other.name == null ? name : other.name,
        other.mode == null ? mode : other.mode,
        other.targets == null ? targets : other.targets,
        other.key == null ? key : other.key,
        columns.overriddenBy(other.columns),
        other.adopt == null ? adopt : other.adopt,
        other.partitionBy == null ? partitionBy : other.partitionBy,
        properties,
        hive.overriddenBy(other.hive),
        upkeep.overriddenBy(other.upkeep));
  }
}
