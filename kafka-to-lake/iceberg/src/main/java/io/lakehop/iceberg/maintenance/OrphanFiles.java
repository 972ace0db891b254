package io.lakehop.iceberg.maintenance;

import io.lakehop.iceberg.commit.Committer;
import io.lakehop.iceberg.table.FileNames;
import io.lakehop.iceberg.table.TableFiles;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes the files that a crash or a failed commit left in a table's folders.
 *
 * <p>It deletes only files that {@link FileNames} named for this table. It first fences files of
 * that age out of all later commits, so that no pending commit can still add one.
 *
 * @param before files written at or after this epoch millisecond are left alone
 */
record OrphanFiles(Table table, long before) {
  private static final Logger LOG = LoggerFactory.getLogger(OrphanFiles.class);

  /** {@code awaitingDeletion} names the files that {@link ExpiredFiles} will delete later. */
  void remove(CommitterAccess access, Set<String> awaitingDeletion) throws IOException {
    if (!(table.io() instanceof SupportsPrefixOperations files)) {
      return;
    }
    Map<String, String> candidates = new HashMap<>();
    for (String folder : folders()) {
      for (FileInfo file : list(files, folder)) {
        if (file.createdAtMillis() < before
            && FileNames.madeAt(table, file.location()).orElse(before) < before
            && FileNames.isInItsPlace(table, file.location())) {
          candidates.put(FileNames.nameOf(file.location()), file.location());
        }
      }
    }
    candidates.keySet().removeAll(awaitingDeletion);
    TableFiles.removeReferenced(table, candidates);
    if (candidates.isEmpty() || access.turn(this::fence).isEmpty()) {
      return;
    }
    table.refresh();
    TableFiles.removeReferenced(table, candidates);
    FileDeletion.run(table.io(), candidates.values());
    candidates.values().forEach(file -> LOG.info("Removed the orphan {}", file));
  }

  private boolean fence(Committer committer) {
    committer.fenceFilesBefore(before);
    return true;
  }

  private Set<String> folders() {
    return Stream.of(
            table.location(),
            table.properties().get(TableProperties.WRITE_DATA_LOCATION),
            table.properties().get(TableProperties.WRITE_METADATA_LOCATION))
        .filter(Objects::nonNull)
        .map(folder -> folder.endsWith("/") ? folder : folder + "/")
        .collect(Collectors.toSet());
  }

  /** Lazily lists all files below a folder, which may not exist. */
  static Iterable<FileInfo> list(SupportsPrefixOperations files, String folder) {
    return () -> {
      try {
        return files.listPrefix(folder).iterator();
      } catch (UncheckedIOException e) {
        if (!(e.getCause() instanceof FileNotFoundException)) {
          throw e;
        }
        return Collections.emptyIterator();
      }
    };
  }
}
