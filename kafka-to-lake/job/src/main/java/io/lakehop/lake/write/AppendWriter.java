package io.lakehop.lake.write;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.index.KeyList;
import io.lakehop.iceberg.table.AddedColumns;
import io.lakehop.iceberg.table.TableLayout;
import io.lakehop.iceberg.write.ChangeBatch;
import io.lakehop.iceberg.write.Changes;
import io.lakehop.iceberg.write.DataFileFormat;
import io.lakehop.iceberg.write.DataFileWriter;
import io.lakehop.iceberg.write.OffsetRange;
import io.lakehop.lake.decode.ChangelogDecoder;
import io.lakehop.lake.decode.RowDecoder;
import io.lakehop.lake.decode.StreamDecoder;
import io.lakehop.lake.format.BadRecord;
import io.lakehop.lake.format.TopicRecord;
import io.lakehop.lake.table.Lakes;
import io.lakehop.lake.table.MergedTopics;
import io.lakehop.lake.table.SourceTopic;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.config.Config;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.MergedTable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;

/** Writes the rows of a changelog or a stream as their records come. */
final class AppendWriter extends DecodingWriter {
  private static final int BYTES_PER_WAITING_ROW = 200;

  private final DataFileFormat format;
  private final DataFileWriter files;
  private final RowDecoder decoder;
  private final OffsetSet present;
  private final int partitionColumn;
  private final int offsetColumn;
  private final int[] shardColumns;
  private List<String> shard = List.of();
  private Map<Integer, TableSchema> layouts = Map.of();
  private long uncountedBytes;

  AppendWriter(Config config, Lake lake, TargetTable target, Table table, OffsetSet present) {
    super(lake, target);
    this.format = Lakes.format(lake, target.rows(), table);
    this.files = new DataFileWriter(target.rows(), table, format);
    Schema schema = files.schema();
    this.decoder =
        target.source() instanceof SourceTopic.Events events
            ? new StreamDecoder(events.stream(), events.shape(), config.registry(), schema)
            : target.source() instanceof MergedTopics merged
                ? new ChangelogDecoder(merged.merge().versions(), merged.changelogColumns(), schema)
                : new ChangelogDecoder(((SourceTopic.Captured) target.source()).versions(), schema);
    this.present = present;
    this.shardColumns =
        target.source() instanceof MergedTopics merged
            ? merged.merge().head().originColumns().stream()
                .mapToInt(name -> TableLayout.positionOf(schema, name))
                .toArray()
            : new int[0];
    this.partitionColumn = TableLayout.positionOf(schema, AddedColumns.PARTITION);
    this.offsetColumn = TableLayout.positionOf(schema, AddedColumns.OFFSET);
  }

  @Override
  public long bufferedBytes() {
    return files.bufferedBytes() + super.bufferedBytes();
  }

  @Override
  void expect(int partition, List<TopicRecord> records) {
    if (target.source() instanceof MergedTopics merged) {
      shard = MergedTable.originOf(merged.merge().shardAt(partition).table());
      layouts = merged.layouts().get(merged.merge().indexAt(partition));
    }
  }

  /** A shard's record is read in the merged table's version that has its columns. */
  private TopicRecord inMergedVersion(TopicRecord record) {
    TableSchema layout = layouts.get(record.schemaVersion());
    return new TopicRecord(
        record.offset(),
        record.timestamp(),
        layout == null ? -1 : layout.version(),
        record.key(),
        record.value(),
        record.event());
  }

  @Override
  void write(int partition, TopicRecord record) throws BadRecord, IOException {
    if (present.contains(partition, record.offset())) {
      return;
    }
    uncountedBytes = record.bytes();
    List<String> origin = shard;
    decoder.decode(
        origin.isEmpty() ? record : inMergedVersion(record),
        files.row(),
        refill -> {
          setOrigin(partition, record.offset(), origin);
          files.add(
              null,
              BYTES_PER_WAITING_ROW + uncountedBytes,
              () -> {
                refill.run();
                setOrigin(partition, record.offset(), origin);
              });
          uncountedBytes = 0;
        });
  }

  private void setOrigin(int partition, long offset, List<String> origin) {
    for (int i = 0; i < shardColumns.length; i++) {
      files.row().set(shardColumns[i], origin.get(i));
    }
    files.row().set(partitionColumn, partition);
    files.row().set(offsetColumn, offset);
  }

  @Override
  long takeEventTime() {
    return format.takeEventTime();
  }

  @Override
  ChangeBatch finish(Map<Integer, OffsetRange> written, Changes setAside) throws IOException {
    return new ChangeBatch(written, new Changes(files.finish(), new KeyList()), setAside);
  }

  @Override
  public void abandon() {
    files.abandon();
    super.abandon();
  }
}
