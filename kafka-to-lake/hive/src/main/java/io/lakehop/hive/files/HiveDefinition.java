package io.lakehop.hive.files;

import io.lakehop.iceberg.table.Ownership;
import io.lakehop.model.config.PartitionField;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;

/**
 * A Hive table's columns and partition columns, as the metastore has them. {@code dayKeys} are the
 * partition columns that hold days, which users may declare with type date.
 */
public record HiveDefinition(
    List<FieldSchema> columns, List<FieldSchema> partitionKeys, Set<String> dayKeys) {
  private static final String FORMATS = "org.apache.hadoop.hive.ql.io.parquet.";
  private static final String SERDE = FORMATS + "serde.ParquetHiveSerDe";

  /**
   * The definition for a layout. A partition column with its source column's name replaces that
   * column, unless the name is in {@code keptColumns}: then the partition column gets a suffix.
   */
  public static HiveDefinition of(HiveLayout layout, Set<String> keptColumns) {
    Map<String, FieldSchema> columns = new LinkedHashMap<>();
    for (HiveColumn column : layout.columns()) {
      columns.put(column.name(), new FieldSchema(column.name(), column.hiveType(), null));
    }
    Set<String> taken = new HashSet<>(columns.keySet());
    layout.levels().forEach(level -> taken.add(level.name()));
    List<FieldSchema> keys = new ArrayList<>();
    for (HiveLayout.Level level : layout.levels()) {
      String name = level.name();
      if (keptColumns.contains(name)) {
        name += "_part";
        while (!taken.add(name)) {
          name += "_";
        }
      }
      columns.remove(name);
      keys.add(new FieldSchema(name, level.hiveType(), null));
    }
    return new HiveDefinition(
        List.copyOf(columns.values()),
        keys,
        layout.levels().stream()
            .filter(level -> level.field().transform() == PartitionField.Transform.DAY)
            .map(HiveLayout.Level::name)
            .collect(Collectors.toSet()));
  }

  public static HiveDefinition of(Table table) {
    return new HiveDefinition(
        bare(table.getSd().getCols()), bare(table.getPartitionKeys()), Set.of());
  }

  public static boolean isParquet(Table table) {
    return SERDE.equals(table.getSd().getSerdeInfo().getSerializationLib())
        && table.getSd().getNumBuckets() <= 0;
  }

  /** Why a user's table can't take these columns. Types must match, as engines widen none. */
  public Optional<String> misfit(Table table, boolean mayGrow) {
    if (!isParquet(table)) {
      return Optional.of("it is not stored as parquet, or is bucketed");
    }
    HiveDefinition theirs = of(table);
    if (!partitionNames().equals(theirs.partitionNames())) {
      return Optional.of(
          "it is partitioned by %s, and its hive.partition-by, such as {dt: day(COLUMN)}, gives %s"
              .formatted(theirs.partitionNames(), partitionNames()));
    }
    Map<String, String> types = new HashMap<>();
    Stream.concat(theirs.columns.stream(), theirs.partitionKeys.stream())
        .forEach(field -> types.put(field.getName(), field.getType()));
    for (FieldSchema field : Stream.concat(columns.stream(), partitionKeys.stream()).toList()) {
      String type = types.get(field.getName());
      if (type == null && !mayGrow) {
        return Optional.of(
            "it has no column %s, of type %s".formatted(field.getName(), field.getType()));
      }
      if (type != null
          && !type.equals(field.getType())
          && !(type.equals("date") && dayKeys.contains(field.getName()))) {
        return Optional.of(
            "its column %s has type %s, and needs %s"
                .formatted(field.getName(), type, field.getType()));
      }
    }
    return Optional.empty();
  }

  /**
   * The definition that an existing table should get. A table that users made keeps its column
   * order and its extra columns, if it fits.
   */
  public HiveDefinition within(Table table) {
    if (!table.getParameters().containsKey(Ownership.GIVEN) || misfit(table, true).isPresent()) {
      return this;
    }
    HiveDefinition theirs = of(table);
    return new HiveDefinition(
        Stream.concat(theirs.columns.stream(), columns.stream()).distinct().toList(),
        theirs.partitionKeys,
        dayKeys);
  }

  /** Whether the table has exactly these columns and partition columns. */
  public boolean describes(Table table) {
    HiveDefinition theirs = of(table);
    return columns.equals(theirs.columns) && partitionKeys.equals(theirs.partitionKeys);
  }

  private static List<FieldSchema> bare(List<FieldSchema> fields) {
    return fields.stream()
        .map(field -> new FieldSchema(field.getName(), field.getType(), null))
        .toList();
  }

  public List<String> partitionNames() {
    return partitionKeys.stream().map(FieldSchema::getName).toList();
  }

  /** Whether this definition equals the other, but for more columns at the end. */
  public boolean continues(HiveDefinition other) {
    return partitionKeys.equals(other.partitionKeys)
        && Collections.indexOfSubList(columns, other.columns) == 0;
  }

  /** An external table that has these columns. */
  public Table table(String database, String name, String owner, String location) {
    Table table = new Table();
    table.setDbName(database);
    table.setTableName(name);
    table.setOwner(owner);
    table.setTableType("EXTERNAL_TABLE");
    table.setSd(storage(location));
    table.setPartitionKeys(partitionKeys);
    table.putToParameters("EXTERNAL", "TRUE");
    return table;
  }

  /**
   * Turns off the parameters that let the metastore move or delete the table's folder, or register
   * the folders of dropped partitions. Returns whether any was on.
   */
  public static boolean disableAutomation(Map<String, String> parameters) {
    boolean discovers = Boolean.parseBoolean(parameters.get("discover.partitions"));
    if (discovers) {
      parameters.put("discover.partitions", "false");
    }
    return parameters.keySet().removeAll(Set.of("TRANSLATED_TO_EXTERNAL", "external.table.purge"))
        || discovers;
  }

  public Partition partition(Table table, List<String> values, String location) {
    return new Partition(
        values, table.getDbName(), table.getTableName(), 0, 0, storage(location), new HashMap<>());
  }

  public StorageDescriptor storage(String location) {
    return new StorageDescriptor(
        new ArrayList<>(columns),
        location,
        FORMATS + "MapredParquetInputFormat",
        FORMATS + "MapredParquetOutputFormat",
        false,
        -1,
        new SerDeInfo(null, SERDE, new HashMap<>(Map.of("serialization.format", "1"))),
        new ArrayList<>(),
        new ArrayList<>(),
        new HashMap<>());
  }
}
