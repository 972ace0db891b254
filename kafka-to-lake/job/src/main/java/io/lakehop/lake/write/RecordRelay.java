package io.lakehop.lake.write;

import io.lakehop.iceberg.write.ChangeBatch;
import io.lakehop.iceberg.write.Changes;
import io.lakehop.iceberg.write.OffsetRange;
import io.lakehop.iceberg.write.PackedRecords;
import io.lakehop.lake.consume.Fetched;
import io.lakehop.lake.format.TopicRecord;
import io.lakehop.lake.past.Change;
import io.lakehop.model.error.Problem;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Passes the records of a table that keeps past rows on to its owner, who alone can find those
 * rows.
 */
final class RecordRelay implements TableWriter {
  private static final int BATCH_BYTES = 8 << 20;

  private ByteArrayOutputStream packed = new ByteArrayOutputStream();
  private Map<Integer, OffsetRange> ranges = new HashMap<>();

  @Override
  public long bufferedBytes() {
    return packed.size();
  }

  @Override
  public boolean isFull() {
    return packed.size() >= BATCH_BYTES;
  }

  @Override
  public Optional<Problem> add(Fetched.Records records) throws IOException {
    DataOutputStream out = new DataOutputStream(packed);
    for (TopicRecord record : records.changes()) {
      Change.of(records.partition(), record).writeTo(out);
    }
    ranges.merge(records.partition(), records.range(), OffsetRange::then);
    return Optional.empty();
  }

  @Override
  public Optional<ChangeBatch> flush() {
    if (ranges.isEmpty()) {
      return Optional.empty();
    }
    ChangeBatch batch =
        new ChangeBatch(
            ranges, Changes.none(), Changes.none(), new PackedRecords(packed.toByteArray()));
    abandon();
    return Optional.of(batch);
  }

  @Override
  public void abandon() {
    packed = new ByteArrayOutputStream();
    ranges = new HashMap<>();
  }
}
