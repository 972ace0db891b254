package io.lakehop.lake.write;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.table.Keeps;
import io.lakehop.iceberg.write.ChangeBatch;
import io.lakehop.lake.consume.Fetched;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.error.Problem;
import java.io.IOException;
import java.util.Optional;
import org.apache.iceberg.Table;

/** Turns a table's records into data files. Not thread-safe. */
public sealed interface TableWriter permits MirrorWriter, RecordRelay, AppendWriter {

  /** {@code present} holds the offsets that an append-only table already has rows for. */
  static TableWriter of(Lake lake, TargetTable target, Table table, OffsetSet present) {
    if (target.rows().keeps() != Keeps.NOTHING) {
      return new RecordRelay();
    }
    return target.rows().isAppendOnly()
        ? new AppendWriter(lake, target, table, present)
        : new MirrorWriter(lake, target, table);
  }

  long bufferedBytes();

  /** Whether to flush now, however much memory is free. */
  default boolean isFull() {
    return false;
  }

  /** Returns the problem of a record at which it stopped. Those before can still be flushed. */
  Optional<Problem> add(Fetched.Records records) throws IOException;

  /** Closes the files. Returns nothing if no offset was added since the last flush. */
  Optional<ChangeBatch> flush() throws IOException;

  /** Drops what was not flushed. */
  void abandon();
}
