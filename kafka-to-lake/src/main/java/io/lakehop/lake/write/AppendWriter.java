package io.lakehop.lake.write;

import io.lakehop.contract.error.Problem;
import io.lakehop.contract.error.ProblemCode;
import io.lakehop.contract.wire.Mode;
import io.lakehop.lake.catalog.AddedColumns;
import io.lakehop.lake.catalog.Lake;
import io.lakehop.lake.catalog.Layout;
import io.lakehop.lake.consume.Fetched;
import io.lakehop.lake.consume.Origin;
import io.lakehop.lake.consume.Target;
import io.lakehop.lake.decode.BadRecord;
import io.lakehop.lake.decode.ChangelogDecoder;
import io.lakehop.lake.decode.RowDecoder;
import io.lakehop.lake.decode.StreamDecoder;
import io.lakehop.lake.locate.KeyList;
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

  private final Target target;
  private final DataFiles files;
  private final RowDecoder decoder;
  private final @Nullable DeadLetters deadLetters;
  private final OffsetSet present;
  private final int partitionColumn;
  private final int offsetColumn;
  private Map<Integer, Written.Stretch> stretches = new HashMap<>();

  AppendWriter(Lake lake, Target target, Table table, OffsetSet present) {
    this.target = target;
    this.files = new DataFiles(lake, target.rows(), table);
    Schema schema = files.schema();
    this.decoder =
        target.origin() instanceof Origin.Events events
            ? StreamDecoder.of(events.stream(), schema)
            : new ChangelogDecoder(((Origin.Changelog) target.origin()).versions(), schema);
    this.deadLetters =
        target.deadLetters() == null
            ? null
            : new DeadLetters(lake, target.deadLetters(), target.feed());
    this.present = present;
    this.partitionColumn = Layout.positionOf(schema, AddedColumns.PARTITION);
    this.offsetColumn = Layout.positionOf(schema, AddedColumns.OFFSET);
  }

  @Override
  public Target target() {
    return target;
  }

  @Override
  public long bufferedBytes() {
    return files.bufferedBytes() + (deadLetters == null ? 0 : deadLetters.bufferedBytes());
  }

  @Override
  public Optional<Problem> add(Fetched.Records records) throws IOException {
    files.resetEventTime();
    int partition = records.partition();
    long to = records.to();
    long taken = 0;
    Problem problem = null;
    for (Fetched.Change change : records.changes()) {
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
      stretches.merge(
          partition,
          new Written.Stretch(records.from(), to, taken, files.eventTime()),
          Written.Stretch::then);
    }
    return Optional.ofNullable(problem);
  }

  private void write(int partition, Fetched.Change change) throws BadRecord, IOException {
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

  private void decode(int partition, Fetched.Change change) throws BadRecord {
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
  public Optional<Written.Batch> flush() throws IOException {
    if (stretches.isEmpty()) {
      return Optional.empty();
    }
    Written.Batch batch =
        new Written.Batch(
            target,
            stretches,
            new Written.Changes(files.finish(), new KeyList()),
            deadLetters == null ? Written.Changes.none() : deadLetters.flush());
    stretches = new HashMap<>();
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
