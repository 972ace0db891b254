package io.lakehop.model.config;

import io.lakehop.model.schema.Mode;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The options of a MySQL table, a stream or a derived table. A null component is not set.
 *
 * @param name the table's name in the lake, as {@code table} or {@code database.table}
 * @param adopt whether Lakehop may take over a lake table with rows that it did not write
 * @param partitionBy the Iceberg table's partitioning; Hive's is in {@code hive}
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
    UpkeepOptions upkeep,
    ChangeTracking tracking,
    RowRules rows)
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
          UpkeepOptions.NONE,
          ChangeTracking.NONE,
          RowRules.NONE);
  private static final Pattern FORMAT_VERSION = Pattern.compile("[vV]?[23]");

  public Mode modeOrMirror() {
    return mode == null ? Mode.MIRROR : mode;
  }

  public boolean adopts() {
    return Boolean.TRUE.equals(adopt);
  }

  public TableOptions withAdopt(@Nullable Boolean other) {
    return new TableOptions(
        name,
        mode,
        targets,
        key,
        columns,
        other,
        partitionBy,
        icebergProperties,
        hive,
        upkeep,
        tracking,
        rows);
  }

  public TableOptions withPartitionBy(List<PartitionField> other) {
    return new TableOptions(
        name,
        mode,
        targets,
        key,
        columns,
        adopt,
        other,
        icebergProperties,
        hive,
        upkeep,
        tracking,
        rows);
  }

  /** Adds a table property. One of Lakehop's own is also stored with a Hive table's ledger. */
  public TableOptions withProperty(String property, String value) {
    Map<String, String> properties = new HashMap<>(icebergProperties);
    properties.put(property, value);
    return new TableOptions(
        name,
        mode,
        targets,
        key,
        columns,
        adopt,
        partitionBy,
        properties,
        hive,
        upkeep,
        tracking,
        rows);
  }

  TableOptions withTargets(List<Store> other) {
    return new TableOptions(
        name,
        mode,
        other,
        key,
        columns,
        adopt,
        partitionBy,
        icebergProperties,
        hive,
        upkeep,
        tracking,
        rows);
  }

  public TableOptions withHive(HiveOptions other) {
    return new TableOptions(
        name,
        mode,
        targets,
        key,
        columns,
        adopt,
        partitionBy,
        icebergProperties,
        other,
        upkeep,
        tracking,
        rows);
  }

  public TableOptions withTracking(ChangeTracking other) {
    return new TableOptions(
        name,
        mode,
        targets,
        key,
        columns,
        adopt,
        partitionBy,
        icebergProperties,
        hive,
        upkeep,
        other,
        rows);
  }

  public TableOptions withUpkeep(UpkeepOptions other) {
    return new TableOptions(
        name,
        mode,
        targets,
        key,
        columns,
        adopt,
        partitionBy,
        icebergProperties,
        hive,
        other,
        tracking,
        rows);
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
        upkeep.overriddenBy(other.upkeep),
        tracking.overriddenBy(other.tracking),
        rows.overriddenBy(other.rows));
  }

  /** Reads an entry for MySQL tables. Options for a missing target have no effect. */
  static TableOptions read(Section table, List<Store> stores) {
    table.allowing(
        "mode",
        "name",
        "targets",
        "key",
        "columns",
        "adopt",
        "iceberg",
        "hive",
        "upkeep",
        "change-columns",
        "deletes",
        "history",
        "merge-into",
        "where");
    TableOptions options =
        read(
            table,
            stores,
            table
                .get("mode")
                .valueOrNull(ValueParsers.oneOf(new Mode[] {Mode.MIRROR, Mode.CHANGELOG})),
            ColumnRules.read(table.get("columns")));
    if (options.mode == Mode.CHANGELOG && options.tracking.asksForAny()) {
      throw table.error(
          "change-columns, deletes and history are for a mirror; a changelog has every change already. Remove them, or `mode`.");
    }
    return options;
  }

  static TableOptions read(
      Section table, List<Store> stores, @Nullable Mode mode, ColumnRules columns) {
    Section iceberg = table.get("iceberg").allowing("partition-by", "format-version", "properties");
    return new TableOptions(
        table.get("name").valueOrNull(Function.identity()),
        mode,
        readTargets(table.get("targets"), stores),
        table.get("key").list(Function.identity()),
        columns,
        table.get("adopt").valueOrNull(ValueParsers::flag),
        iceberg.get("partition-by").list(PartitionField::parse),
        readIcebergProperties(iceberg),
        HiveOptions.read(
            table
                .get("hive")
                .allowing("partition-by", "zone", "target-file-size", "partition-commit")),
        UpkeepOptions.read(table.get("upkeep")),
        ChangeTracking.read(table),
        RowRules.read(table));
  }

  private static Map<String, String> readIcebergProperties(Section iceberg) {
    Map<String, String> properties = iceberg.get("properties").properties();
    for (Section parent : List.of(iceberg.get("properties"), iceberg)) {
      Optional.ofNullable(parent.get("format-version").valueOrNull(TableOptions::formatVersion))
          .ifPresent(version -> properties.put("format-version", version));
    }
    return properties;
  }

  private static String formatVersion(String text) {
    return ValueParsers.matching(
            FORMAT_VERSION,
            text,
            "a format that Lakehop writes. Use 2, with position deletes, or 3, with deletion vectors.")
        .substring(text.length() - 1);
  }

  private static @Nullable List<Store> readTargets(Section section, List<Store> stores) {
    List<Store> targets = section.list(ValueParsers.oneOf(Store.values()));
    if (targets != null && (targets.isEmpty() || !stores.containsAll(targets))) {
      throw section.error(
          "name targets that the `lake` section has: "
              + stores.stream().map(Store::key).collect(Collectors.joining(", "))
              + ".");
    }
    return targets;
  }
}
