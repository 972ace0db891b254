package io.lakehop.lake.publish;

import io.lakehop.lake.hive.HiveLayout;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;

/** A Hive table's columns and partition columns, as the metastore has them. */
record HiveDefinition(List<FieldSchema> columns, List<FieldSchema> partitionKeys) {
  private static final String FORMATS = "org.apache.hadoop.hive.ql.io.parquet.";

  /**
   * A level that is named as its source takes that column's place, unless the column is one to
   * keep.
   */
  static HiveDefinition of(HiveLayout layout, Set<String> keptColumns) {
    Map<String, FieldSchema> columns = new LinkedHashMap<>();
    layout
        .columns()
        .forEach(
            column ->
                columns.put(
                    column.name(), new FieldSchema(column.name(), column.hiveType(), null)));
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
    return new HiveDefinition(List.copyOf(columns.values()), keys);
  }

  static HiveDefinition of(Table table) {
    return new HiveDefinition(bare(table.getSd().getCols()), bare(table.getPartitionKeys()));
  }

  private static List<FieldSchema> bare(List<FieldSchema> fields) {
    return fields.stream()
        .map(field -> new FieldSchema(field.getName(), field.getType(), null))
        .toList();
  }

  List<String> partitionNames() {
    return partitionKeys.stream().map(FieldSchema::getName).toList();
  }

  /** Whether it is the other, with more columns at the end. */
  boolean continues(HiveDefinition other) {
    return partitionKeys.equals(other.partitionKeys)
        && Collections.indexOfSubList(columns, other.columns) == 0;
  }

  StorageDescriptor storage(String location) {
    return new StorageDescriptor(
        new ArrayList<>(columns),
        location,
        FORMATS + "MapredParquetInputFormat",
        FORMATS + "MapredParquetOutputFormat",
        false,
        -1,
        new SerDeInfo(
            null,
            FORMATS + "serde.ParquetHiveSerDe",
            new HashMap<>(Map.of("serialization.format", "1"))),
        new ArrayList<>(),
        new ArrayList<>(),
        new HashMap<>());
  }
}
