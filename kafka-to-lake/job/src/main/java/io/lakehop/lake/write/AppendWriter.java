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
import io.lakehop.lake.consume.Fetched;
import io.lakehop.lake.decode.BadRecord;
import io.lakehop.lake.decode.ChangelogDecoder;
import io.lakehop.lake.decode.RowDecoder;
import io.lakehop.lake.decode.StreamDecoder;
import io.lakehop.lake.decode.TopicRecord;
import io.lakehop.lake.table.Lakes;
import io.lakehop.lake.table.SourceTopic;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.schema.Mode;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** Writes one row for each record of a changelog or a stream, as the records come. */
final class AppendWriter implements TableWriter {
  private static final int BYTES_PER_WAITING_RECORD = 200;

  private final TargetTable target;
  private final DataFileFormat format;
  private final DataFileWriter files;
  private final RowDecoder decoder;
  private final @Nullable DeadLetters deadLetters;
  private final OffsetSet present;
  private final int partitionColumn;
  private final int offsetColumn;
  private Map<Integer, OffsetRange> ranges = new HashMap<>();

  AppendWriter(Lake lake, TargetTable target, Table table, OffsetSet present) {
    this.target = target;
    this.format = Lakes.format(lake, target.rows(), table);
    this.files = new DataFileWriter(target.rows(), table, format);
    Schema schema = files.schema();
    this.decoder =
        target.source() instanceof SourceTopic.Events events
            ? StreamDecoder.of(events.stream(), schema)
            : new ChangelogDecoder(((SourceTopic.Captured) target.source()).versions(), schema);
    this.deadLetters =
        target.deadLetters() == null
            ? null
            : new DeadLetters(lake, target.deadLetters(), target.feed());
    this.present = present;
    this.partitionColumn = TableLayout.positionOf(schema, AddedColumns.PARTITION);
    this.offsetColumn = TableLayout.positionOf(schema, AddedColumns.OFFSET);
  }

  @Override
  public long bufferedBytes() {
    return files.bufferedBytes() + (deadLetters == null ? 0 : deadLetters.bufferedBytes());
  }

  @Override
  public Optional<Problem> add(Fetched.Records records) throws IOException {
    // Drop the event time that the last flush left when it wrote its waiting rows.
    format.takeEventTime();
    int partition = records.partition();
    long to = records.to();
    long taken = 0;
    Problem problem = null;
    for (TopicRecord change : records.changes()) {
      try {
        write(partition, change);
      } catch (BadRecord bad) {
        if (deadLetters == null) {
          problem = refusal(partition, change.offset(), bad);
          to = change.offset();
          break;
        }
        deadLetters.add(partition, change, bad.reason());
      }
      taken++;
    }
    if (to > records.from()) {
      ranges.merge(
          partition,
          new OffsetRange(records.from(), to, taken, format.takeEventTime()),
          OffsetRange::then);
    }
    return Optional.ofNullable(problem);
  }

  private void write(int partition, TopicRecord change) throws BadRecord, IOException {
    if (!present.contains(partition, change.offset())) {
      decode(partition, change);
      files.add(
          null,
          BYTES_PER_WAITING_RECORD + change.bytes(),
          () -> {
            try {
              decode(partition, change);
            } catch (BadRecord e) {
              throw new IllegalStateException("It was decoded before", e);
            }
          });
    }
    if (deadLetters != null) {
      deadLetters.forget(partition, change.offset());
    }
  }

  private void decode(int partition, TopicRecord change) throws BadRecord {
    StructLike row = files.row();
    decoder.decode(change, row);
    row.set(partitionColumn, partition);
    row.set(offsetColumn, change.offset());
  }

  private Problem refusal(int partition, long offset, BadRecord bad) {
    String cause =
        "Offset %d of partition %d in topic %s can't be applied: %s. "
            .formatted(offset, partition, target.feed().topic(), bad.reason());
    String after = partition + ":" + (offset + 1);
    return target.feed().mode() == Mode.STREAM
        ? new Problem(
            ProblemCode.BAD_RECORD,
            cause
                + "Mend the stream's format or columns, or set `on-error: dead-letter`, and restart.")
        : new Problem(
            ProblemCode.LOST_RECORDS,
            cause
                + "Keep other producers off the topic. To go on after this record, stop kafka-to-lake and run "
                + target.table().command("replay", "--from " + after + " --accept-gap")
                + ".",
            Map.of(Problem.FROM, after));
  }

  @Override
  public Optional<ChangeBatch> flush() throws IOException {
    if (ranges.isEmpty()) {
      return Optional.empty();
    }
    ChangeBatch batch =
        new ChangeBatch(
            ranges,
            new Changes(files.finish(), new KeyList()),
            deadLetters == null ? Changes.none() : deadLetters.flush());
    ranges = new HashMap<>();
    return Optional.of(batch);
  }

  @Override
  public void abandon() {
    files.abandon();
    if (deadLetters != null) {
      deadLetters.abandon();
    }
  }
}
