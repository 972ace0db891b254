package io.lakehop.sql.catalog;

import java.util.List;
import java.util.function.Predicate;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsFilterPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsLimitPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.types.DataType;
import org.apache.iceberg.Schema;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.expressions.Binder;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.flink.FlinkFilters;
import org.apache.iceberg.flink.source.IcebergTableSource;

/** Iceberg's source, given only the filters that it can use. Flink applies all of them again. */
record BatchSource(IcebergTableSource stock, Predicate<Expression> isUsable)
    implements ScanTableSource,
        SupportsProjectionPushDown,
        SupportsFilterPushDown,
        SupportsLimitPushDown {

  /** Iceberg refuses a literal of another type than its column, as in {@code weight > 0.5}. */
  static Predicate<Expression> fitting(Schema columns) {
    return filter -> {
      try {
        Binder.bind(columns.asStruct(), filter, true);
        return true;
      } catch (ValidationException | IllegalArgumentException misfit) {
        return false;
      }
    };
  }

  @Override
  public Result applyFilters(List<ResolvedExpression> filters) {
    List<ResolvedExpression> usable =
        filters.stream()
            .filter(filter -> FlinkFilters.convert(filter).filter(isUsable).isPresent())
            .toList();
    return Result.of(stock.applyFilters(usable).getAcceptedFilters(), filters);
  }

  @Override
  public void applyProjection(int[][] paths, DataType produced) {
    stock.applyProjection(paths, produced);
  }

  @Override
  public boolean supportsNestedProjection() {
    return false;
  }

  @Override
  public void applyLimit(long limit) {
    stock.applyLimit(limit);
  }

  @Override
  public ChangelogMode getChangelogMode() {
    return stock.getChangelogMode();
  }

  @Override
  public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
    return stock.getScanRuntimeProvider(context);
  }

  @Override
  public DynamicTableSource copy() {
    return new BatchSource((IcebergTableSource) stock.copy(), isUsable);
  }

  @Override
  public String asSummaryString() {
    return stock.asSummaryString();
  }
}
