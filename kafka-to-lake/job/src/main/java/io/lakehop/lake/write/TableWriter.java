package io.lakehop.lake.write;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.table.Keeps;
import io.lakehop.iceberg.write.ChangeBatch;
import io.lakehop.lake.consume.Fetched;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.Problem;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.Table;

/** Turns a table's records into data files. Not thread-safe. */
public sealed interface TableWriter permits MirrorWriter, RecordRelay, DecodingWriter {

  /**
   * Begins a writer.
   *
   * @param from the offsets at which the records to come begin
   * @param present the offsets that an append-only table already has rows for
   */
  static TableWriter of(
      Config config,
      Lake lake,
      TargetTable target,
      Table table,
      List<Long> from,
      OffsetSet present) {
    if (target.rows().keeps() != Keeps.NOTHING) {
      return new RecordRelay();
    }
    if (target.rows().isAppendOnly()) {
      return new AppendWriter(config, lake, target, table, present);
    }
    return target.stream() == null
        ? new MirrorWriter(lake, target, table)
        : new StreamMirrorWriter(config, lake, target, table, from);
  }

  long bufferedBytes();

  /** Whether to flush now, however much memory is free. */
  default boolean isFull() {
    return false;
  }

  /** The memory that no flush frees. */
  default long rememberedBytes() {
    return 0;
  }

  /** Frees some of what it remembers. */
  default void rest() {}

  /** Returns the problem of a record at which it stopped. Those before can still be flushed. */
  Optional<Problem> add(Fetched.Records records) throws IOException;

  /** Closes the files. Returns nothing if no offset was added since the last flush. */
  Optional<ChangeBatch> flush() throws IOException;

  /** Drops what was not flushed. */
  void abandon();
}
