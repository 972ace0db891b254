package io.lakehop.lake.write;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.write.ChangeBatch;
import io.lakehop.lake.consume.Fetched;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.error.Problem;
import java.io.IOException;
import java.util.Optional;
import org.apache.iceberg.Table;

/** Turns a table's records into data files. It is for one thread. */
public sealed interface TableWriter permits MirrorWriter, AppendWriter {

  /**
   * Makes the writer that a table needs.
   *
   * @param present the offsets that an append-only table has rows for already
   */
  static TableWriter of(Lake lake, TargetTable target, Table table, OffsetSet present) {
    return target.rows().isAppendOnly()
        ? new AppendWriter(lake, target, table, present)
        : new MirrorWriter(lake, target, table);
  }

  long bufferedBytes();

  /**
   * Takes records in.
   *
   * @return why it stopped at one of them, if it did; those before it can still be flushed
   */
  Optional<Problem> add(Fetched.Records records) throws IOException;

  /** Closes the files. It is empty if no record came since the last flush. */
  Optional<ChangeBatch> flush() throws IOException;

  /** Drops what was not flushed. */
  void abandon();
}
