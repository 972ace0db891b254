package io.lakehop.hive.files;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.Partitioning;
import io.lakehop.iceberg.table.TableLayout;
import io.lakehop.model.config.HiveOptions;
import io.lakehop.model.config.PartitionField;
import io.lakehop.model.config.TableOptions;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.types.Types;

/**
 * Partitions a ledger as its Hive table is: by one added text column for each level of {@code
 * hive.partition-by}.
 */
public enum LedgerPartitioning implements Partitioning {
  INSTANCE;

  @Override
  public TableLayout layOut(Schema rows, Destination destination) {
    HiveLayout.checkNames(rows);
    List<String> levels =
        IntStream.range(0, HiveLayout.of(rows, destination.options().hive()).levels().size())
            .mapToObj(HiveLayout::levelField)
            .toList();
    List<Types.NestedField> fields = new ArrayList<>(rows.columns());
    int id = rows.highestFieldId();
    for (String level : levels) {
      fields.add(Types.NestedField.optional(++id, level, Types.StringType.get()));
    }
    Schema schema = new Schema(fields);
    PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
    levels.forEach(spec::identity);
    return new TableLayout(schema, spec.build(), SortOrder.unsorted());
  }

  @Override
  public List<PartitionField> fields(TableOptions options) {
    return levels(options).stream().map(HiveOptions.Level::field).toList();
  }

  @Override
  public String describe(TableOptions options) {
    boolean byTime = fields(options).stream().anyMatch(field -> field.transform().isTime());
    return levels(options)
        + (byTime
            ? " in " + requireNonNullElse(options.hive().zone(), ZoneOffset.UTC).normalized()
            : "");
  }

  private static List<HiveOptions.Level> levels(TableOptions options) {
    return requireNonNullElse(options.hive().partitionBy(), List.of());
  }
}
