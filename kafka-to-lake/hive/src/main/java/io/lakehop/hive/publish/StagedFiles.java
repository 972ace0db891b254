package io.lakehop.hive.publish;

import io.lakehop.hive.files.FileColumns;
import io.lakehop.hive.files.HiveFileReader;
import io.lakehop.hive.files.HiveFileWriter;
import io.lakehop.hive.files.HiveFolder;
import io.lakehop.hive.files.HiveLayout;
import io.lakehop.iceberg.parquet.DataFileRows;
import io.lakehop.model.process.Quietly;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.jspecify.annotations.Nullable;

/** Writes the files of one pass into the staging folder, each up to the target size. */
final class StagedFiles {
  private final HiveFolder folder;
  private final Table ledger;
  private final HiveLayout layout;
  private final FileColumns columns;
  private final List<Path> written = new ArrayList<>();
  private @Nullable HiveFileWriter open;

  /** The names of staged files, and how many rows were written to them. */
  record Output(List<String> names, long rows) {}

  private interface Rows {
    void into(HiveFileReader.Visitor visitor) throws IOException;
  }

  StagedFiles(HiveFolder folder, Table ledger, HiveLayout layout, FileColumns columns) {
    this.columns = columns;
    this.folder = folder;
    this.ledger = ledger;
    this.layout = layout;
  }

  /** Writes the live rows of some of a mirror's ledger files. */
  Output export(List<FileScanTask> tasks) throws IOException {
    Schema schema = ledger.schema();
    return write(
        visitor -> {
          for (FileScanTask task : tasks) {
            DataFileRows.readUndecoded(
                ledger,
                task.file(),
                DataFileRows.deleted(ledger, task.file(), task.deletes()),
                schema,
                (row, position) -> visitor.row(row));
          }
        });
  }

  List<String> merge(List<FileStatus> files) throws IOException {
    StructLike row = GenericRecord.create(ledger.schema());
    return write(
            visitor -> {
              for (FileStatus file : files) {
                checkWanted();
                if (open != null && open.bytes() + file.getLen() / 2 > layout.targetFileBytes()) {
                  closeOpen();
                }
                if (!writer().tryToAppend(file.getPath())) {
                  folder.read(file.getPath(), layout.columns(), row, visitor);
                }
              }
            })
        .names();
  }

  /** Returns a writer's staged file, rewritten if its columns are not in the table's order. */
  List<FileStatus> inOrder(Path staged) throws IOException {
    FileStatus file = folder.files().getFileStatus(staged);
    if (columns.fit(folder.columnsOf(staged))) {
      return List.of(file);
    }
    List<FileStatus> rewritten = new ArrayList<>();
    for (String name : merge(List.of(file))) {
      rewritten.add(folder.files().getFileStatus(folder.staged(name)));
    }
    return rewritten;
  }

  List<String> copy(List<FileStatus> files) throws IOException {
    List<String> names = new ArrayList<>();
    for (FileStatus file : files) {
      Path copy = folder.stageCopy(file.getPath());
      written.add(copy);
      names.add(copy.getName());
    }
    return names;
  }

  private Output write(Rows rows) throws IOException {
    int first = written.size();
    long[] count = {0};
    rows.into(
        row -> {
          checkWanted();
          writer().write(row);
          count[0]++;
          if (writer().isFull()) {
            closeOpen();
          }
        });
    closeOpen();
    return new Output(
        written.subList(first, written.size()).stream().map(Path::getName).toList(), count[0]);
  }

  private static void checkWanted() throws InterruptedIOException {
    if (Thread.currentThread().isInterrupted()) {
      throw new InterruptedIOException();
    }
  }

  private HiveFileWriter writer() throws IOException {
    if (open == null) {
      open = folder.newFile(layout, columns);
      written.add(open.path());
    }
    return open;
  }

  private void closeOpen() throws IOException {
    HiveFileWriter last = open;
    open = null;
    if (last != null) {
      last.close();
    }
  }

  /** Deletes all files of this pass. Call it only if the pass's state was surely not stored. */
  void discard() {
    Quietly.close(this::closeOpen);
    written.forEach(file -> Quietly.close(() -> folder.files().delete(file, false)));
  }
}
