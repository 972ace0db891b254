package io.lakehop.iceberg.table;

import io.lakehop.model.config.PartitionField;
import io.lakehop.model.config.TableOptions;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableSchema;
import java.io.Serializable;
import java.util.List;

/**
 * A lake table as it should be. Its rows are committed to an Iceberg table: its own, or for a Hive
 * table a private one, the ledger.
 *
 * @param owner names the pipeline and the source, which alone may write to it
 * @param schema with a key if a row replaces another, and with none if rows are only added
 * @param earlier a mirror's schema versions before that one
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

  /**
   * Whether its data files are in its store's own format, and stay in the ledger only until they
   * are published.
   */
  public boolean hasStagedFiles() {
    return place.isHive() && isAppendOnly();
  }

  /** The columns that the config partitions it by. */
  List<String> partitionColumns() {
    return partitioning.fields(options).stream().map(PartitionField::column).toList();
  }

  /** Its partitioning, as text that differs whenever rows would be cut differently. */
  public String partitionBy() {
    return partitioning.describe(options);
  }
}
