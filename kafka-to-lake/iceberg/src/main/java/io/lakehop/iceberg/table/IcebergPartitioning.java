package io.lakehop.iceberg.table;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.model.config.PartitionField;
import io.lakehop.model.config.TableOptions;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.text.Spelling;
import java.util.List;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.exceptions.ValidationException;

/** Iceberg's hidden partitioning, by a table's {@code partition-by}. */
public enum IcebergPartitioning implements Partitioning {
  INSTANCE;

  @Override
  public TableLayout layOut(Schema rows, Destination destination) {
    return new TableLayout(
        rows, spec(rows, destination.schema(), destination.options()), SortOrder.unsorted());
  }

  @Override
  public List<PartitionField> fields(TableOptions options) {
    return requireNonNullElse(options.partitionBy(), List.of());
  }

  @Override
  public String describe(TableOptions options) {
    return fields(options).toString();
  }

  private PartitionSpec spec(Schema schema, TableSchema table, TableOptions options) {

    PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
    for (PartitionField field : fields(options)) {
      Column column = table.column(field.column()).orElseThrow(() -> noSuchColumn(table, field));
      try {
        TableLayout.add(spec, field, TableLayout.nameOf(table, column.name())).build();
      } catch (ValidationException | IllegalArgumentException e) {
        throw new TableProblem(
            ProblemCode.BAD_SETTINGS,
            "It can't be partitioned by %s, where %s is of type %s (%s). Change its partition-by."
                .formatted(field, column.name(), column.type(), e.getMessage()));
      }
    }
    return spec.build();
  }

  private static TableProblem noSuchColumn(TableSchema table, PartitionField field) {
    return new TableProblem(
        ProblemCode.BAD_SETTINGS,
        "Its partition-by names %s, which is not a column. %s"
            .formatted(
                field.column(),
                Spelling.advice(
                    field.column(), table.columns().stream().map(Column::name).toList())));
  }
}
