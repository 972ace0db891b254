package io.lakehop.lake.write;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.write.ChangeBatch;
import io.lakehop.iceberg.write.Changes;
import io.lakehop.iceberg.write.OffsetRange;
import io.lakehop.lake.consume.Fetched;
import io.lakehop.lake.decode.NewColumns;
import io.lakehop.lake.format.BadRecord;
import io.lakehop.lake.format.TopicRecord;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A writer that decodes each record as it comes. A bad record becomes a dead letter, or else stops
 * it.
 */
abstract sealed class DecodingWriter implements TableWriter
    permits AppendWriter, StreamMirrorWriter {
  final TargetTable target;
  private final @Nullable DeadLetters deadLetters;
  private Map<Integer, OffsetRange> ranges = new HashMap<>();

  DecodingWriter(Lake lake, TargetTable target) {
    this.target = target;
    this.deadLetters =
        target.deadLetters() == null
            ? null
            : new DeadLetters(lake, target.deadLetters(), target.feed());
  }

  /** Announces the records that {@link #write} gets next. */
  void expect(int partition, List<TopicRecord> records) {}

  abstract void write(int partition, TopicRecord record) throws BadRecord, IOException;

  /** The latest event time since the last call, or {@link OffsetRange#NO_TIME}. */
  abstract long takeEventTime();

  /** Closes the files of all that was written since the last call. */
  abstract ChangeBatch finish(Map<Integer, OffsetRange> written, Changes setAside)
      throws IOException;

  @Override
  public long bufferedBytes() {
    return deadLetters == null ? 0 : deadLetters.bufferedBytes();
  }

  @Override
  public final Optional<Problem> add(Fetched.Records records) throws IOException {
    // Drop the event time that the last flush left when it wrote its waiting rows.
    takeEventTime();
    int partition = records.partition();
    long to = records.to();
    long taken = 0;
    expect(partition, records.changes());
    Problem problem = null;
    for (TopicRecord record : records.changes()) {
      try {
        write(partition, record);
        if (deadLetters != null) {
          deadLetters.forget(partition, record.offset());
        }
      } catch (BadRecord bad) {
        if (deadLetters == null || bad instanceof NewColumns) {
          problem = refusal(partition, record.offset(), bad);
          to = record.offset();
          break;
        }
        deadLetters.add(partition, record, bad.reason());
      }
      taken++;
    }
    if (to > records.from()) {
      ranges.merge(
          partition,
          new OffsetRange(records.from(), to, taken, takeEventTime()),
          OffsetRange::then);
    }
    return Optional.ofNullable(problem);
  }

  private Problem refusal(int partition, long offset, BadRecord bad) {
    String cause =
        target.source().placeOf(partition, offset) + " can't be applied: " + bad.reason() + ". ";
    if (bad instanceof NewColumns) {
      return new Problem(ProblemCode.NEW_COLUMNS, cause + "Run it again.");
    }
    String after = partition + ":" + (offset + 1);
    return target.feed().mode().isStream()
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
  public final Optional<ChangeBatch> flush() throws IOException {
    if (ranges.isEmpty()) {
      return Optional.empty();
    }
    ChangeBatch batch = finish(ranges, deadLetters == null ? Changes.none() : deadLetters.flush());
    ranges = new HashMap<>();
    return Optional.of(batch);
  }

  @Override
  public void abandon() {
    if (deadLetters != null) {
      deadLetters.abandon();
    }
  }
}
