package io.lakehop.sql.changelog;

import static io.lakehop.sql.check.SqlErrors.badQuery;

import io.lakehop.flink.TickSource;
import io.lakehop.iceberg.changes.ProjectedScan;
import io.lakehop.iceberg.changes.TableChanges;
import io.lakehop.iceberg.parquet.IcebergFiles;
import io.lakehop.model.config.Config;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.BasicTypeInfo;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * An Iceberg table as a Flink SQL changelog: first its rows, then each row that is added or
 * deleted. An update is a delete and an insert.
 */
public final class ChangelogSource implements FlatSource {
  private final Config config;
  private final long after;
  private final @Nullable SourceGroup group;
  private final Consumer<ProjectedScan> planned;
  private ProjectedScan scan;

  /**
   * Reads all of the scan's columns, unless Flink pushes a projection down.
   *
   * @param after the snapshot whose rows to leave out, or {@link TableChanges#START}
   * @param group the sources to step with; null for a source that always goes to the latest
   *     snapshot
   * @param planned is given each scan that becomes part of a job
   */
  public ChangelogSource(
      Config config,
      ProjectedScan scan,
      long after,
      @Nullable SourceGroup group,
      Consumer<ProjectedScan> planned) {
    this.group = group;
    this.config = config;
    this.scan = scan;
    this.after = after;
    this.planned = planned;
  }

  @Override
  public ChangelogMode getChangelogMode() {
    return ChangelogMode.all();
  }

  @Override
  public DataStream<RowData> produceDataStream(
      ProviderContext provider, StreamExecutionEnvironment job) {
    scan.columns().forEach(this::checkType);
    planned.accept(scan);
    return job.fromSource(
            new TickSource(),
            WatermarkStrategy.noWatermarks(),
            "Ticks",
            BasicTypeInfo.BOOLEAN_TYPE_INFO)
        .setParallelism(1)
        .transform(
            "Changes of " + scan.place(),
            FlinkRows.typeInfo(scan.columns()),
            new ChangesOperator(
                config,
                scan,
                after,
                group == null ? new SourceGroup(SourceGroup.Purpose.QUERY) : group))
        .setParallelism(1);
  }

  @Override
  public boolean isBounded() {
    return false;
  }

  private void checkType(Types.NestedField column) {
    if (!IcebergFiles.FLAT_TYPES.contains(column.type().typeId())) {
      throw badQuery(
          "Column %s of %s has type %s, whose changes can't be read. Leave it out of the query."
              .formatted(column.name(), scan.place(), column.type()));
    }
  }

  @Override
  public void applyProjection(int[][] paths, DataType produced) {
    scan = scan.project(Stream.of(paths).mapToInt(path -> path[0]).toArray());
  }

  @Override
  public DynamicTableSource copy() {
    return new ChangelogSource(config, scan, after, group, planned);
  }

  @Override
  public String asSummaryString() {
    return "the changes of " + scan.place();
  }
}
