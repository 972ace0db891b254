package io.lakehop.lake.catalog;

import io.lakehop.contract.config.HiveOptions;
import io.lakehop.contract.config.PartitionField;
import io.lakehop.contract.config.TableOptions;
import io.lakehop.contract.wire.Mode;
import io.lakehop.contract.wire.TableSchema;
import java.io.Serializable;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * A lake table as it should be. Its rows are committed to an Iceberg table: its own, or for a Hive
 * table a private one, the ledger.
 *
 * @param owner names the pipeline and the source, which alone may write to it
 * @param schema with a key if a row replaces another, and with none if rows are only added
 * @param earlier a mirror's schema versions before that one
 */
public record Destination(
    Place place,
    String owner,
    Mode mode,
    TableSchema schema,
    List<TableSchema> earlier,
    TableOptions options)
    implements Serializable {

  Destination with(TableOptions other) {
    return new Destination(place, owner, mode, schema, earlier, other);
  }

  @Override
  public String toString() {
    return place + " in " + place.store().title();
  }

  public boolean isAppendOnly() {
    return !mode.isKeyed();
  }

  /**
   * Whether its data files are Hive's own, which the ledger only holds until they are published.
   */
  public boolean hasHiveFiles() {
    return place.isHive() && isAppendOnly();
  }

  /** The columns that the config partitions it by. */
  List<String> partitionColumns() {
    Stream<PartitionField> fields =
        place.isHive()
            ? Objects.requireNonNullElse(options.hive().partitionBy(), List.<HiveOptions.Level>of())
                .stream()
                .map(HiveOptions.Level::field)
            : Objects.requireNonNullElse(options.partitionBy(), List.<PartitionField>of()).stream();
    return fields.map(PartitionField::column).toList();
  }

  /** Its partitioning, as text that differs whenever rows would be cut differently. */
  public String partitioning() {
    if (!place.isHive()) {
      return Objects.requireNonNullElse(options.partitionBy(), List.of()).toString();
    }
    HiveOptions hive = options.hive();
    List<HiveOptions.Level> levels = Objects.requireNonNullElse(hive.partitionBy(), List.of());
    boolean byTime = levels.stream().anyMatch(level -> level.field().transform().isTime());
    return levels
        + (byTime
            ? " in " + Objects.requireNonNullElse(hive.zone(), ZoneOffset.UTC).normalized()
            : "");
  }
}
