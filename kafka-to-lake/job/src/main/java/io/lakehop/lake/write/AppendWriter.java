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
import io.lakehop.lake.table.SourceTopic;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.config.Config;
import java.io.IOException;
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
  private long uncountedBytes;

  AppendWriter(Config config, Lake lake, TargetTable target, Table table, OffsetSet present) {
    super(lake, target);
    this.format = Lakes.format(lake, target.rows(), table);
    this.files = new DataFileWriter(target.rows(), table, format);
    Schema schema = files.schema();
    this.decoder =
        target.source() instanceof SourceTopic.Events events
            ? new StreamDecoder(events.stream(), events.shape(), config.registry(), schema)
            : new ChangelogDecoder(((SourceTopic.Captured) target.source()).versions(), schema);
    this.present = present;
    this.partitionColumn = TableLayout.positionOf(schema, AddedColumns.PARTITION);
    this.offsetColumn = TableLayout.positionOf(schema, AddedColumns.OFFSET);
  }

  @Override
  public long bufferedBytes() {
    return files.bufferedBytes() + super.bufferedBytes();
  }

  @Override
  void write(int partition, TopicRecord record) throws BadRecord, IOException {
    if (present.contains(partition, record.offset())) {
      return;
    }
    uncountedBytes = record.bytes();
    decoder.decode(
        record,
        files.row(),
        refill -> {
          setOrigin(partition, record.offset());
          files.add(
              null,
              BYTES_PER_WAITING_ROW + uncountedBytes,
              () -> {
                refill.run();
                setOrigin(partition, record.offset());
              });
          uncountedBytes = 0;
        });
  }

  private void setOrigin(int partition, long offset) {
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
