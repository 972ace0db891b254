package io.lakehop.sql.catalog;

import static java.util.Objects.requireNonNull;

import io.lakehop.hive.files.HiveColumn;
import io.lakehop.hive.warehouse.HiveWarehouse;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.lake.table.Lakes;
import io.lakehop.model.config.Config;
import io.lakehop.model.process.Quietly;
import io.lakehop.sql.changelog.FlatSource;
import io.lakehop.sql.changelog.FlinkRows;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsPartitionPushDown;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;
import org.apache.flink.util.Collector;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Reads the columns and partitions of a Hive table that a query needs, as the metastore listed them
 * when the query was planned.
 */
final class HiveSource implements FlatSource, SupportsPartitionPushDown {
  private final Config config;
  private final Lake lake;
  private List<Types.NestedField> columns;
  private List<Folder> folders;

  /** A partition with its values in the metastore's spelling, or all of an unpartitioned table. */
  record Folder(String location, Map<String, String> values) implements Serializable {
    Map<String, String> withNulls() {
      Map<String, String> plain = new HashMap<>();
      values.forEach(
          (key, value) ->
              plain.put(
                  key, (String) Conversions.fromPartitionString(Types.StringType.get(), value)));
      return plain;
    }
  }

  private record DataFile(Folder folder, Path path) implements Serializable {}

  HiveSource(Config config, Lake lake, List<Types.NestedField> columns, List<Folder> folders) {
    this.config = config;
    this.lake = lake;
    this.columns = columns;
    this.folders = folders;
  }

  @Override
  public ChangelogMode getChangelogMode() {
    return ChangelogMode.insertOnly();
  }

  @Override
  public DataStream<RowData> produceDataStream(
      ProviderContext provider, StreamExecutionEnvironment job) {
    List<DataFile> files = files();
    return job.fromSequence(0, files.size())
        .setParallelism(job.getParallelism())
        .flatMap(new Reader(config, columns, files), FlinkRows.typeInfo(columns))
        .setParallelism(job.getParallelism());
  }

  @Override
  public boolean isBounded() {
    return true;
  }

  private List<DataFile> files() {
    List<DataFile> files = new ArrayList<>();
    try {
      for (Folder folder : folders) {
        HiveWarehouse.of(lake)
            .folder(folder.location)
            .dataFiles(new Path(folder.location))
            .forEach(file -> files.add(new DataFile(folder, file.getPath())));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return files;
  }

  @Override
  public Optional<List<Map<String, String>>> listPartitions() {
    return Optional.of(folders.stream().map(Folder::withNulls).toList());
  }

  @Override
  public void applyPartitions(List<Map<String, String>> remaining) {
    Set<Map<String, String>> wanted = new HashSet<>(remaining);
    folders = folders.stream().filter(folder -> wanted.contains(folder.withNulls())).toList();
  }

  @Override
  public void applyProjection(int[][] paths, DataType produced) {
    columns = Stream.of(paths).map(path -> columns.get(path[0])).toList();
  }

  @Override
  public DynamicTableSource copy() {
    return new HiveSource(config, lake, columns, folders);
  }

  @Override
  public String asSummaryString() {
    return "a Hive table";
  }

  /** Takes indexes of files. Flink's sequence can't be empty, so it has one index too many. */
  private static final class Reader extends RichFlatMapFunction<Long, RowData> {
    private static final long serialVersionUID = 1L;

    private final Config config;
    private final Work work;
    private transient @Nullable Lake lake;

    private record Work(List<Types.NestedField> columns, List<DataFile> files)
        implements Serializable {}

    Reader(Config config, List<Types.NestedField> columns, List<DataFile> files) {
      this.config = config;
      this.work = new Work(columns, files);
    }

    @Override
    public void open(OpenContext context) {
      lake = Lakes.open(config);
    }

    @Override
    public void flatMap(Long number, Collector<RowData> output) throws IOException {
      if (number == work.files.size()) {
        return;
      }
      DataFile file = work.files.get(number.intValue());
      StructLike row = GenericRecord.create(new Schema(work.columns));
      List<HiveColumn> inFile = new ArrayList<>();
      for (int i = 0; i < row.size(); i++) {
        Types.NestedField column = work.columns.get(i);
        String value = file.folder.values.get(column.name());
        if (value == null) {
          inFile.add(new HiveColumn(column.name(), column.type(), i));
        } else {
          row.set(i, Conversions.fromPartitionString(column.type(), value));
        }
      }
      HiveWarehouse.of(requireNonNull(lake))
          .folder(file.folder.location)
          .read(file.path, inFile, row, read -> output.collect(FlinkRows.of(read, work.columns)));
    }

    @Override
    public void close() {
      Quietly.close(lake);
    }
  }
}
