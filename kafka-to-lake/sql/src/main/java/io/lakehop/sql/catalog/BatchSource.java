package io.lakehop.sql.catalog;

import io.lakehop.iceberg.changes.TableChanges;
import io.lakehop.sql.cut.Choice;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsFilterPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsLimitPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.types.DataType;
import org.apache.iceberg.Schema;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.expressions.Binder;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.flink.FlinkFilters;
import org.apache.iceberg.flink.source.IcebergTableSource;

/**
 * Iceberg's source, at the snapshot of the statement's cut, and given only the filters that it can
 * use. Flink applies all of them again.
 */
final class BatchSource
    implements ScanTableSource,
        SupportsProjectionPushDown,
        SupportsFilterPushDown,
        SupportsLimitPushDown {
  private final IcebergTableSource stock;
  private final Map<String, String> options;
  private final Predicate<Expression> isUsable;
  private final Pinning pinning;
  private List<String> columns;

  /** Gives the snapshot to read these columns from, unless the source's options decide that. */
  interface Pinning {
    Optional<Choice.Pin> pin(List<String> columns);
  }

  /**
   * {@code options} is the map that {@code stock} reads its options from, as it builds its stream.
   */
  BatchSource(
      IcebergTableSource stock,
      Map<String, String> options,
      Predicate<Expression> isUsable,
      List<String> columns,
      Pinning pinning) {
    this.stock = stock;
    this.options = options;
    this.isUsable = isUsable;
    this.columns = columns;
    this.pinning = pinning;
  }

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
    columns = Stream.of(paths).map(path -> columns.get(path[0])).toList();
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
    DataStreamScanProvider rows = (DataStreamScanProvider) stock.getScanRuntimeProvider(context);
    return new DataStreamScanProvider() {
      @Override
      public DataStream<RowData> produceDataStream(
          ProviderContext provider, StreamExecutionEnvironment job) {
        Choice.Pin pin = pinning.pin(columns).orElse(null);
        if (pin != null && pin.snapshotId() == TableChanges.START) {
          // The table may have its first snapshot by the time the job runs.
          return rows.produceDataStream(provider, job).filter(row -> false);
        }
        if (pin != null) {
          readAt(pin);
        }
        return rows.produceDataStream(provider, job);
      }

      @Override
      public boolean isBounded() {
        return rows.isBounded();
      }

      @Override
      public Optional<Integer> getParallelism() {
        return rows.getParallelism();
      }
    };
  }

  private void readAt(Choice.Pin pin) {
    options.put("snapshot-id", Long.toString(pin.snapshotId()));
    if (!pin.columns().sameSchema(pin.table().schema())) {
      // Iceberg would bind the filters to the snapshot's columns.
      stock.applyFilters(List.of());
    }
  }

  @Override
  public DynamicTableSource copy() {
    return new BatchSource((IcebergTableSource) stock.copy(), options, isUsable, columns, pinning);
  }

  @Override
  public String asSummaryString() {
    return stock.asSummaryString();
  }
}
