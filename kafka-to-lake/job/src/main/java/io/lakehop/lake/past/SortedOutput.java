package io.lakehop.lake.past;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.commit.Committer;
import io.lakehop.iceberg.index.Key;
import io.lakehop.iceberg.index.KeyList;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.write.Changes;
import io.lakehop.iceberg.write.DataFileWriter;
import io.lakehop.iceberg.write.NewFile;
import io.lakehop.lake.table.Lakes;
import io.lakehop.model.process.Quietly;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.GenericRecord;

/** Collects keys' outcomes, and stages them as files in key order whenever its memory is full. */
final class SortedOutput {
  private final Committer committer;
  private final TableRows rows;
  private final DataFileWriter files;
  private final long budget;
  private final List<Keyed> waiting = new ArrayList<>();
  private final List<String> staged = new ArrayList<>();
  private KeyList ended = new KeyList();
  private long bytes;

  private record Keyed(Key key, GenericRecord row) {}

  SortedOutput(Lake lake, Committer committer, TableRows rows, long budget) {
    Destination destination = committer.destination();
    this.committer = committer;
    this.rows = rows;
    this.files =
        new DataFileWriter(
            destination, committer.table(), Lakes.format(lake, destination, committer.table()));
    this.budget = budget;
  }

  /** A key may have one outcome between two calls of {@link #flush}. */
  void add(Key key, PastRules.Outcome outcome) throws IOException {
    if (outcome.endsPresent()) {
      ended.add(key);
    }
    for (GenericRecord row : outcome.rows()) {
      waiting.add(new Keyed(rows.keyOf(row), row));
      bytes += TableRows.bytesOf(row);
    }
    if (bytes > budget) {
      flush();
    }
  }

  void flush() throws IOException {
    waiting.sort(Comparator.comparingLong(each -> each.key.rank()));
    StructLike target = files.row();
    for (Keyed next : waiting) {
      Runnable fill =
          () ->
              IntStream.range(0, target.size())
                  .forEach(column -> target.set(column, next.row.get(column)));
      fill.run();
      files.add(next.key, 0, fill);
    }
    List<NewFile> written = files.finish();
    written.forEach(file -> staged.add(file.file().location()));
    committer.stage(new Changes(written, ended));
    waiting.clear();
    ended = new KeyList();
    bytes = 0;
  }

  /** The locations of all files that it has staged, in order. */
  List<String> staged() {
    return staged;
  }

  void abandon() {
    files.abandon();
    staged.forEach(file -> Quietly.close(() -> committer.table().io().deleteFile(file)));
  }
}
