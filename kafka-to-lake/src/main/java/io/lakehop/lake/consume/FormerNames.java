package io.lakehop.lake.consume;

import io.lakehop.contract.config.HiveOptions;
import io.lakehop.contract.config.PartitionField;
import io.lakehop.contract.config.TableOptions;
import io.lakehop.contract.wire.TableSchema;
import java.util.List;

/** Keeps a mirror's {@code partition-by} on its columns when MySQL renames them. */
record FormerNames(List<TableSchema> earlier, TableSchema latest) {

  TableOptions followedIn(TableOptions options) {
    List<PartitionField> fields = options.partitionBy();
    List<HiveOptions.Level> levels = options.hive().partitionBy();
    TableOptions followed =
        fields == null
            ? options
            : options.withPartitionBy(fields.stream().map(this::followed).toList());
    return levels == null
        ? followed
        : followed.withHive(
            options
                .hive()
                .overriddenBy(
                    HiveOptions.partitionedBy(levels.stream().map(this::followed).toList())));
  }

  /** A level that is named as its column takes the new name too. */
  private HiveOptions.Level followed(HiveOptions.Level level) {
    PartitionField field = followed(level.field());
    return new HiveOptions.Level(
        level.name().equals(level.field().column()) ? field.column() : level.name(), field);
  }

  private PartitionField followed(PartitionField field) {
    if (latest.column(field.column()).isPresent()) {
      return field;
    }
    return earlier.stream()
        .flatMap(version -> version.column(field.column()).stream())
        .reduce((older, newer) -> newer)
        .flatMap(column -> latest.column(column.id()))
        .map(column -> new PartitionField(field.transform(), column.name(), field.size()))
        .orElse(field);
  }
}
