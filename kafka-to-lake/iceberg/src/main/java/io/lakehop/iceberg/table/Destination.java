package io.lakehop.iceberg.table;

import io.lakehop.model.config.PartitionField;
import io.lakehop.model.config.TableOptions;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableSchema;
import java.io.Serializable;
import java.util.List;

/**
 * A lake table as it should be. Its rows are committed to an Iceberg table: the table itself, or
 * for Hive a private table, the ledger.
 *
 * @param owner names the pipeline and the source, which alone may write the table
 * @param schema has a key if rows replace each other, and none if the table is append-only
 * @param earlier a mirror's earlier schema versions
 */
public record Destination(
    LakeTableId place,
    String owner,
    Mode mode,
    TableSchema schema,
    List<TableSchema> earlier,
    TableOptions options,
    Partitioning partitioning)
    implements Serializable {

  Destination partitionedBy(List<PartitionField> fields) {
    return new Destination(
        place, owner, mode, schema, earlier, options.withPartitionBy(fields), partitioning);
  }

  @Override
  public String toString() {
    return place + " in " + place.store().title();
  }

  public boolean isAppendOnly() {
    return !mode.isKeyed();
  }

  public Keeps keeps() {
    return Keeps.of(mode, options.tracking());
  }

  public boolean hasChangeColumns() {
    return mode == Mode.MIRROR && options.tracking().hasChangeColumns();
  }

  /** Whether data files are written in Hive's format, and leave the ledger once published. */
  public boolean hasStagedFiles() {
    return place.isHive() && isAppendOnly();
  }

  /** The columns that the config partitions it by. */
  List<String> partitionColumns() {
    return partitioning.fields(options).stream().map(PartitionField::column).toList();
  }

  /** The partitioning as text, which differs whenever rows would be partitioned differently. */
  public String partitionBy() {
    return partitioning.describe(options);
  }
}
