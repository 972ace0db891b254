package io.lakehop.hive.publish;

import io.lakehop.hive.files.HiveFolder;
import io.lakehop.iceberg.table.FileNames;
import io.lakehop.iceberg.table.TableFiles;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.fs.FileStatus;
import org.apache.iceberg.DeleteFiles;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;

/** Deletes the files that a Hive table no longer needs. */
final class HiveFileCleanup {
  private static final Duration EVERY = Duration.ofMinutes(10);
  private static final Duration ORPHAN_AGE = Duration.ofDays(1);

  private final Table ledger;
  private final HiveFolder folder;
  private final Duration keepReplaced;

  private long trimmedAt;

  HiveFileCleanup(Table ledger, HiveFolder folder, Duration keepReplaced) {
    this.ledger = ledger;
    this.folder = folder;
    this.keepReplaced = keepReplaced;
  }

  /** Marks files as expired once they have been kept for {@code keep-replaced-files}. */
  PublishedState expire(PublishedState state, long now) {
    long latest = now - keepReplaced.toMillis();
    return state.with(
        state.partitions(),
        state.replaced().stream()
            .map(old -> old.since() > 0 && old.since() <= latest ? old.expiring() : old)
            .toList());
  }

  /** Removes an append-only table's published files from its ledger and the staging folder. */
  void release(PublishedState state) throws IOException {
    DeleteFiles release = ledger.newDelete();
    boolean any = false;
    for (FileScanTask task : TableFiles.plan(ledger.newScan())) {
      if (task.file().dataSequenceNumber() <= state.sequence()) {
        ledger.io().deleteFile(task.file().location());
        release.deleteFile(task.file());
        any = true;
      }
    }
    if (any) {
      release.commit();
    }
  }

  /** Deletes the orphan files of crashed writers, at most every ten minutes. */
  void trim(PublishedStateFile published) throws IOException {
    long now = System.currentTimeMillis();
    if (now - trimmedAt < EVERY.toMillis() || !published.state().isPublished()) {
      return;
    }
    trimmedAt = now;

    published.checkIsLatest();
    Set<String> needed = new HashSet<>(Set.of(published.name()));
    TableFiles.plan(ledger.newScan())
        .forEach(task -> needed.add(FileNames.nameOf(task.file().location())));
    for (String place : List.of(HiveFolder.STAGED, PublishedStateFile.FOLDER)) {
      for (FileStatus file : folder.list(folder.resolve(place))) {
        if (now - file.getModificationTime() > ORPHAN_AGE.toMillis()
            && !needed.contains(file.getPath().getName())) {
          folder.files().delete(file.getPath(), false);
        }
      }
    }
  }
}
