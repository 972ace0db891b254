package io.lakehop.sql.catalog;

import io.lakehop.sql.check.SqlErrors;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.StreamSupport;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.types.RowKind;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.flink.FlinkWriteOptions;
import org.apache.iceberg.flink.IcebergTableSink;
import org.apache.iceberg.flink.TableLoader;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.PropertyUtil;

/**
 * Iceberg's sink for a table with no key, with two corrections. Iceberg would write updates and
 * deletes as new rows. For an INSERT OVERWRITE whose result is empty it would commit nothing, and
 * so keep the rows that should have been replaced.
 */
final class AppendSink extends IcebergTableSink {
  private final Table table;
  private final String branch;
  private final Set<Long> earlierSnapshots = new HashSet<>();
  private boolean overwrites;
  private Map<String, String> partition = Map.of();

  AppendSink(Table table, TableLoader loader, DynamicTableFactory.Context context) {
    super(
        loader,
        context.getCatalogTable().getResolvedSchema(),
        context.getConfiguration(),
        context.getCatalogTable().getOptions());
    this.table = table;
    this.branch =
        context
            .getCatalogTable()
            .getOptions()
            .getOrDefault(FlinkWriteOptions.BRANCH.key(), SnapshotRef.MAIN_BRANCH);
    table.snapshots().forEach(snapshot -> earlierSnapshots.add(snapshot.snapshotId()));
  }

  @Override
  public ChangelogMode getChangelogMode(ChangelogMode requested) {
    if (!requested.containsOnly(RowKind.INSERT)) {
      throw SqlErrors.badQuery(
          "The query updates or deletes rows, and this catalog's tables only take new ones. Keep its result as a table under `derived` in the config, or write upserts to a table of CREATE CATALOG ... WITH ('type' = 'iceberg').");
    }
    return requested;
  }

  @Override
  public void applyOverwrite(boolean overwrite) {
    super.applyOverwrite(overwrite);
    overwrites = overwrite;
  }

  @Override
  public void applyStaticPartition(Map<String, String> values) {
    super.applyStaticPartition(values);
    partition = values;
  }

  /** After an overwrite that wrote no row, empties the table or the one partition it named. */
  void finish() {
    if (overwrites && partition.size() == table.spec().fields().size() && !hasNewRows()) {
      Expression replaced =
          partition.entrySet().stream()
              .map(this::equal)
              .reduce(Expressions.alwaysTrue(), Expressions::and);
      table.newDelete().toBranch(branch).deleteFromRowFilter(replaced).commit();
    }
  }

  private boolean hasNewRows() {
    table.refresh();
    return StreamSupport.stream(table.snapshots().spliterator(), false)
        .anyMatch(
            snapshot ->
                !earlierSnapshots.contains(snapshot.snapshotId())
                    && PropertyUtil.propertyAsLong(snapshot.summary(), "added-records", 0) > 0);
  }

  private Expression equal(Map.Entry<String, String> column) {
    Type type = table.schema().findType(column.getKey());
    return Expressions.equal(
        column.getKey(),
        type.typeId() == Type.TypeID.TIMESTAMP
            ? column.getValue().replace(' ', 'T')
            : Conversions.fromPartitionString(type, column.getValue()));
  }
}
