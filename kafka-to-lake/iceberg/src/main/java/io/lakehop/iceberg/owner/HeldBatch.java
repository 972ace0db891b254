package io.lakehop.iceberg.owner;

import io.lakehop.iceberg.index.KeyList;
import io.lakehop.iceberg.write.ChangeBatch;
import io.lakehop.iceberg.write.OffsetRange;
import io.lakehop.model.process.Quietly;
import io.lakehop.model.process.Spool;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.io.FileIO;

/**
 * A batch that waits for its commit. It can be spilled to local disk, so one commit can hold more
 * changes than the heap. Not thread-safe.
 */
public final class HeldBatch {
  private final Map<Integer, OffsetRange> ranges;
  private final long keyCount;
  private final long recordBytes;
  private final boolean hasDeadLetters;
  private final List<String> files;
  private final Spool<ChangeBatch> batch;

  public HeldBatch(ChangeBatch batch) {
    this.ranges = batch.ranges();
    this.keyCount = batch.rows().keyCount();
    this.recordBytes = batch.records().size();
    this.hasDeadLetters = !batch.deadLetters().isEmpty();
    this.files =
        Stream.of(batch.rows(), batch.deadLetters())
            .flatMap(changes -> changes.files().stream())
            .map(file -> file.file().location())
            .toList();
    this.batch = new Spool<>(ChangeBatch.class, batch);
  }

  public Map<Integer, OffsetRange> ranges() {
    return ranges;
  }

  boolean hasDeadLetters() {
    return hasDeadLetters;
  }

  /** The approximate bytes that spilling would free. */
  public long heapBytes() {
    return batch.isSpilled() ? 0 : keyCount * KeyList.BYTES_PER_KEY + recordBytes;
  }

  public void spill(Path scratch) throws IOException {
    if (heapBytes() > 0) {
      batch.spill(scratch);
    }
  }

  public ChangeBatch read() throws IOException {
    return batch.get();
  }

  /** Frees its local file. */
  public void release() {
    Quietly.close(batch);
  }

  /** Deletes the files of a batch that will never be committed. */
  void discard(FileIO io) {
    release();
    files.forEach(file -> Quietly.close(() -> io.deleteFile(file)));
  }
}
