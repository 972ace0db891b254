package io.lakehop.iceberg.commit;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;

/** The files that one commit adds and removes. */
final class FileEdits {
  private final Map<String, DataFile> addedRows = new LinkedHashMap<>();
  private final List<DataFile> removedRows = new ArrayList<>();
  private final List<DeleteFile> addedDeletes = new ArrayList<>();
  private final List<DeleteFile> removedDeletes = new ArrayList<>();
  private final List<DataFile> unused = new ArrayList<>();

  void add(DataFile file) {
    addedRows.put(file.location(), file);
  }

  void add(DeleteFile file) {
    addedDeletes.add(file);
  }

  /** Removes a data file, and the delete files that apply to no other file. */
  void remove(DataFile file, List<DeleteFile> deletes) {
    deletes.stream().filter(ContentFileUtil::isFileScoped).forEach(this::remove);
    (addedRows.remove(file.location()) == null ? removedRows : unused).add(file);
  }

  void remove(DeleteFile file) {
    removedDeletes.add(file);
  }

  void dropAddedRows() {
    unused.addAll(addedRows.values());
    addedRows.clear();
  }

  boolean removesAny() {
    return !removedRows.isEmpty() || !removedDeletes.isEmpty();
  }

  Stream<String> addedLocations() {
    return Stream.concat(addedRows.values().stream(), addedDeletes.stream())
        .map(ContentFile::location);
  }

  /** New data files that lost all their rows before they were committed. */
  List<DataFile> unused() {
    return unused;
  }

  AppendFiles asAppend(Transaction transaction) {
    AppendFiles append = transaction.newAppend();
    addedRows.values().forEach(append::appendFile);
    return append;
  }

  RowDelta asDelta(Transaction transaction, @Nullable Long base) {
    RowDelta delta = transaction.newRowDelta();
    if (base != null) {
      delta.validateFromSnapshot(base);
    }
    removedDeletes.forEach(delta::removeDeletes);
    removedRows.forEach(delta::removeRows);
    addedRows.values().forEach(delta::addRows);
    addedDeletes.forEach(delta::addDeletes);
    return delta;
  }

  /** For edits that change no row. Fails if a removed file gained deletes after {@code since}. */
  SnapshotUpdate<?> asRewrite(Transaction transaction, long since) {
    // Iceberg refuses both as a rewrite. They arise when an input has left the table meanwhile.
    if ((removedDeletes.isEmpty() && !addedDeletes.isEmpty())
        || rows(addedRows.values()) > rows(removedRows)) {
      return asDelta(transaction, since);
    }
    RewriteFiles rewrite = transaction.newRewrite().validateFromSnapshot(since);
    removedDeletes.forEach(rewrite::deleteFile);
    removedRows.forEach(rewrite::deleteFile);
    addedRows.values().forEach(rewrite::addFile);
    addedDeletes.forEach(rewrite::addFile);
    return rewrite;
  }

  private static long rows(Collection<DataFile> files) {
    return files.stream().mapToLong(DataFile::recordCount).sum();
  }
}
