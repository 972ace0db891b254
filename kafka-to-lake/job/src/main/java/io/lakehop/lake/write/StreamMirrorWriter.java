package io.lakehop.lake.write;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.iceberg.write.ChangeBatch;
import io.lakehop.iceberg.write.Changes;
import io.lakehop.iceberg.write.OffsetRange;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.lake.format.BadRecord;
import io.lakehop.lake.format.TopicRecord;
import io.lakehop.lake.order.MirrorChanges;
import io.lakehop.lake.order.PackedRows;
import io.lakehop.lake.order.RowChange;
import io.lakehop.lake.past.Patches;
import io.lakehop.lake.table.RecordScan;
import io.lakehop.lake.table.SourceTopic;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.config.Config;
import io.lakehop.model.position.Offsets;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.iceberg.Table;

/**
 * Passes a stream's changes to an {@link UpsertWriter}. A row with values that were not sent goes
 * to the owner instead, who alone can find the row before it, and so does every later change of its
 * key until the next flush.
 */
final class StreamMirrorWriter extends DecodingWriter {
  private static final int MOST_PATCH_BYTES = 8 << 20;
  private static final int BYTES_PER_PATCHED_KEY = 120;

  private final MirrorChanges changes;
  private final UpsertWriter upserts;
  private final PackedRows packer = new PackedRows();
  private final int[] all;
  private final int[] key;
  private final Set<ByteBuffer> patched = new HashSet<>();
  private Patches.Writer patches = new Patches.Writer(false);

  /** The records to come begin at the offsets {@code from}. */
  StreamMirrorWriter(Config config, Lake lake, TargetTable target, Table table, List<Long> from) {
    super(lake, target);
    SourceTopic.Events events = (SourceTopic.Events) target.source();
    this.changes =
        new MirrorChanges(
            events.stream(),
            events.shape(),
            config.registry(),
            RecordScan.of(new KafkaClients(config), events.stream()),
            StoredOffsets.first(table),
            Offsets.padded(from, target.feed().endOffsets().size()));
    this.upserts = new UpsertWriter(lake, target.rows(), table);
    this.all = IntStream.range(0, events.shape().columns().size()).toArray();
    this.key = events.shape().keyPositions();
  }

  @Override
  public long bufferedBytes() {
    return upserts.bufferedBytes()
        + patches.size()
        + (long) patched.size() * BYTES_PER_PATCHED_KEY
        + super.bufferedBytes();
  }

  @Override
  public boolean isFull() {
    return patches.size() >= MOST_PATCH_BYTES;
  }

  @Override
  public long rememberedBytes() {
    return changes.rememberedBytes();
  }

  @Override
  public void rest() {
    changes.rest();
  }

  @Override
  void expect(int partition, List<TopicRecord> records) {
    changes.expect(partition, records);
  }

  @Override
  void write(int partition, TopicRecord record) throws BadRecord {
    changes.accept(partition, record, change -> apply(change, partition, record.offset()));
  }

  private void apply(RowChange change, int partition, long offset) {
    if (change.action == RowChange.Action.TRUNCATE) {
      upserts.begin();
      patched.clear();
      patches = new Patches.Writer(true);
      return;
    }
    byte[] packedKey = packer.pack(change.row, key);
    byte[] row = change.action == RowChange.Action.DELETE ? null : packer.pack(change.row, all);
    if (change.source == null
        && (patched.isEmpty() || !patched.contains(ByteBuffer.wrap(packedKey)))) {
      upserts.add(target.feed().schemaVersion(), packedKey, row);
      return;
    }
    byte[] source = change.source == null ? null : packer.pack(change.source, key);
    patched.add(ByteBuffer.wrap(packedKey));
    patched.add(ByteBuffer.wrap(requireNonNullElse(source, packedKey)));
    patches.add(new Patches.Patch(partition, offset, packedKey, row, source, change.needsSource));
  }

  @Override
  long takeEventTime() {
    return changes.takeLatestTime();
  }

  @Override
  ChangeBatch finish(Map<Integer, OffsetRange> written, Changes setAside) throws IOException {
    ChangeBatch batch = new ChangeBatch(written, upserts.flush(), setAside, patches.finish());
    patches = new Patches.Writer(false);
    patched.clear();
    return batch;
  }

  @Override
  public void abandon() {
    upserts.abandon();
    super.abandon();
  }
}
