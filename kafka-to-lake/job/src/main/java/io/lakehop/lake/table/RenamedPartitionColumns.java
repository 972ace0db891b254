package io.lakehop.lake.table;

import io.lakehop.model.config.HiveOptions;
import io.lakehop.model.config.PartitionField;
import io.lakehop.model.config.Store;
import io.lakehop.model.config.TableOptions;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.TableSchema;
import java.util.List;
import java.util.Optional;

/** Keeps a mirror's {@code partition-by} on its columns when MySQL renames them. */
record RenamedPartitionColumns(List<TableSchema> earlier, TableSchema latest) {

  /** Throws a {@link TableProblem} if MySQL has dropped a partition column. */
  TableOptions followedIn(TableOptions options, Store store) {
    if (store == Store.ICEBERG) {
      List<PartitionField> fields = options.partitionBy();
      return fields == null
          ? options
          : options.withPartitionBy(fields.stream().map(this::followed).toList());
    }
    List<HiveOptions.Level> levels = options.hive().partitionBy();
    if (levels == null) {
      return options;
    }
    HiveOptions renamed = HiveOptions.partitionedBy(levels.stream().map(this::followed).toList());
    return options.withHive(options.hive().overriddenBy(renamed));
  }

  /** A Hive partition key that is named after its column takes the new name too. */
  private HiveOptions.Level followed(HiveOptions.Level level) {
    PartitionField field = followed(level.field());
    return new HiveOptions.Level(
        level.name().equals(level.field().column()) ? field.column() : level.name(), field);
  }

  private PartitionField followed(PartitionField field) {
    if (latest.column(field.column()).isPresent()) {
      return field;
    }
    Optional<Column> former =
        earlier.stream()
            .flatMap(version -> version.column(field.column()).stream())
            .reduce((older, newer) -> newer);
    if (former.isEmpty()) {
      return field;
    }
    Column renamed = latest.column(former.get().id()).orElse(null);
    if (renamed == null) {
      throw new TableProblem(
          ProblemCode.BAD_SETTINGS,
          "It is partitioned by %s, and MySQL no longer has that column. Change its partition-by in the config, and restart."
              .formatted(field));
    }
    return new PartitionField(field.transform(), renamed.name(), field.size());
  }
}
