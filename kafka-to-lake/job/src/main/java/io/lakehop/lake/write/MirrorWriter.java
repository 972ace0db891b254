package io.lakehop.lake.write;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.write.ChangeBatch;
import io.lakehop.iceberg.write.Changes;
import io.lakehop.iceberg.write.OffsetRange;
import io.lakehop.kafka.protocol.RowHeaders;
import io.lakehop.lake.consume.Fetched;
import io.lakehop.lake.format.TopicRecord;
import io.lakehop.lake.table.MergedTopics;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.error.Problem;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.Table;

/** Passes a mirror's records to an {@link UpsertWriter}, and tracks the offsets they cover. */
final class MirrorWriter implements TableWriter {
  private final TargetTable target;
  private final UpsertWriter upserts;
  private Map<Integer, OffsetRange> ranges = new HashMap<>();

  MirrorWriter(Lake lake, TargetTable target, Table table) {
    this.target = target;
    this.upserts =
        target.source() instanceof MergedTopics merged
            ? new UpsertWriter(
                lake, target.rows(), table, columns -> new ShardCodec(merged, columns))
            : new UpsertWriter(lake, target.rows(), table);
  }

  @Override
  public long bufferedBytes() {
    return upserts.bufferedBytes();
  }

  @Override
  public Optional<Problem> add(Fetched.Records records) {
    MergedTopics merged = target.source() instanceof MergedTopics topics ? topics : null;
    int shard = merged == null ? 0 : merged.merge().indexAt(records.partition());
    for (TopicRecord change : records.changes()) {
      try {
        if (change.schemaVersion() != RowHeaders.EARLIER_GENERATION) {
          upserts.add(
              merged == null
                  ? change.schemaVersion()
                  : ShardCodec.versionOf(merged, shard, change.schemaVersion()),
              change);
        }
      } catch (UpsertWriter.UnreadableRow e) {
        throw target.unreadable(records.partition(), change.offset(), e.getMessage());
      }
    }
    ranges.merge(records.partition(), records.range(), OffsetRange::then);
    return Optional.empty();
  }

  @Override
  public Optional<ChangeBatch> flush() throws IOException {
    if (ranges.isEmpty()) {
      return Optional.empty();
    }
    try {
      ChangeBatch batch = new ChangeBatch(ranges, upserts.flush(), Changes.none());
      ranges = new HashMap<>();
      return Optional.of(batch);
    } catch (UpsertWriter.UnreadableRow e) {
      throw target.unreadable("A record", e.getMessage());
    }
  }

  @Override
  public void abandon() {
    upserts.abandon();
  }
}
