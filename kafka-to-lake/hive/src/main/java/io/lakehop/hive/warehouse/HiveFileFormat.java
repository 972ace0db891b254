package io.lakehop.hive.warehouse;

import io.lakehop.hive.files.HiveColumn;
import io.lakehop.hive.files.HiveFileWriter;
import io.lakehop.hive.files.HiveFolder;
import io.lakehop.hive.files.HiveLayout;
import io.lakehop.hive.files.Partitioner;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.HiddenColumns;
import io.lakehop.iceberg.write.DataFileFormat;
import io.lakehop.iceberg.write.IcebergFileFormat;
import io.lakehop.iceberg.write.OffsetRange;
import io.lakehop.iceberg.write.RowFile;
import io.lakehop.model.schema.Mode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * Writes a ledger's data files, and fills in each row's Hive partition values. A mirror gets
 * Iceberg files. An append-only table gets Hive files at once, so that publishing only moves them.
 */
public final class HiveFileFormat implements DataFileFormat {
  private final Table ledger;
  private final HiveLayout layout;
  private final Partitioner partitioner;
  private final @Nullable HiveFolder folder;
  private final @Nullable HiveColumn timeColumn;
  private long horizon;
  private long latestTime = OffsetRange.NO_TIME;

  public HiveFileFormat(HiveWarehouse hive, Destination destination, Table ledger) {
    Schema schema = HiddenColumns.written(ledger);
    this.ledger = ledger;
    this.layout = HiveLayout.of(schema, destination.options().hive());
    this.partitioner = new Partitioner(schema, layout);
    this.folder = destination.hasStagedFiles() ? hive.folder(destination.place()) : null;
    this.timeColumn =
        destination.mode() == Mode.STREAM
            ? layout.timeLevel().map(HiveLayout.Level::source).orElse(null)
            : null;
  }

  @Override
  public RowFile open(PartitionKey partition) throws IOException {
    return folder == null
        ? new IcebergFileFormat(ledger).open(partition)
        : new StagedFile(folder.newFile(layout), ledger.spec(), partition);
  }

  @Override
  public void complete(StructLike row) {
    partitioner.fill(row);
    if (timeColumn != null
        && row.get(timeColumn.position(), Object.class) instanceof Number time
        && time.longValue() <= horizon) {
      latestTime = Math.max(latestTime, time.longValue());
    }
  }

  @Override
  public long takeEventTime() {
    long latest = latestTime;
    latestTime = OffsetRange.NO_TIME;
    horizon = horizon();
    return timeColumn == null || latest == OffsetRange.NO_TIME
        ? OffsetRange.NO_TIME
        : partitioner.epochMillis(timeColumn, latest);
  }

  /**
   * The latest value of the time column that counts as event time. A value more than a day ahead is
   * a mistake, and would pin the partition's event time for good.
   */
  private long horizon() {
    long tomorrow = Instant.now().plus(Duration.ofDays(1)).toEpochMilli();
    return timeColumn != null && timeColumn.type().typeId() == Type.TypeID.DATE
        ? TimeUnit.MILLISECONDS.toDays(tomorrow)
        : tomorrow * 1000;
  }

  /** A staged file of a Hive table, which its ledger lists until it is published. */
  private record StagedFile(HiveFileWriter writer, PartitionSpec spec, PartitionKey partition)
      implements RowFile {
    @Override
    public String location() {
      return writer.path().toString();
    }

    @Override
    public void write(StructLike row) throws IOException {
      writer.write(row);
    }

    @Override
    public long bytes() {
      try {
        return writer.bytes();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public boolean isFull() throws IOException {
      return writer.isFull();
    }

    @Override
    public DataFile close() throws IOException {
      writer.close();
      DataFiles.Builder file =
          DataFiles.builder(spec)
              .withPath(location())
              .withFormat(FileFormat.PARQUET)
              .withRecordCount(writer.rows())
              .withFileSizeInBytes(bytes());
      return (spec.isPartitioned() ? file.withPartition(partition) : file).build();
    }
  }
}
