package io.lakehop.sql.guard;

import io.lakehop.hive.files.HiveFolder;
import io.lakehop.iceberg.table.Ownership;
import io.lakehop.sql.check.SqlErrors;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.UnsupportedFileSystemException;
import org.apache.hadoop.security.AccessControlException;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.hadoop.HadoopInputFile;

/**
 * Refuses to write within the folder of a pipeline's table, or to delete a folder that holds one.
 */
record OwnedFolders(Configuration hadoop) {
  /** Where a table's folder has Iceberg metadata: its own, or a Hive table's ledger. */
  private static final List<String> METADATA =
      List.of("metadata", HiveFolder.PRIVATE + "/ledger/metadata");

  /** {@code deletes} says whether what the folder holds may be deleted or moved. */
  void check(String location, boolean deletes) {
    try {
      Path given = new Path(location);
      FileSystem files = fileSystemOf(given).orElse(null);
      if (files == null) {
        return;
      }
      Path folder = files.makeQualified(given);
      if (folder.toUri().getScheme().equals("file")) {
        folder = new Path("file", null, new File(folder.toUri().getPath()).getCanonicalPath());
      }
      for (Path above = folder.getParent(); above != null; above = above.getParent()) {
        checkOne(files, above);
      }
      checkFrom(files, folder, deletes);

    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Empty for a scheme that Hadoop lacks here. No connector that deletes files can reach that
   * either.
   */
  private Optional<FileSystem> fileSystemOf(Path folder) throws IOException {
    String scheme = folder.toUri().getScheme();
    String named = hadoop.get("fs." + scheme + ".impl");
    try {
      return named != null && hadoop.getClassByNameOrNull(named) == null
          ? Optional.empty()
          : Optional.of(folder.getFileSystem(hadoop));
    } catch (UnsupportedFileSystemException e) {
      return Optional.empty();
    }
  }

  private static void checkFrom(FileSystem files, Path folder, boolean descends)
      throws IOException {
    checkOne(files, folder);
    for (FileStatus below : descends ? list(files, folder) : List.<FileStatus>of()) {
      // No table lies within a partition.
      if (below.isDirectory() && !below.getPath().getName().contains("=")) {
        checkFrom(files, below.getPath(), true);
      }
    }
  }

  private static void checkOne(FileSystem files, Path folder) throws IOException {
    for (String metadata : METADATA) {
      Optional<String> owner =
          list(files, new Path(folder, metadata)).stream()
              .filter(file -> file.getPath().getName().endsWith(".metadata.json"))
              .max(Comparator.comparingLong(FileStatus::getModificationTime))
              .map(
                  latest ->
                      TableMetadataParser.read(HadoopInputFile.fromStatus(latest, files))
                          .properties()
                          .get(Ownership.OWNER));
      if (owner.isPresent()) {
        throw SqlErrors.owned(
            "Folder " + folder,
            owner.get(),
            "Choose a folder that is neither within nor above it.");
      }
    }
  }

  /** A folder that this user can't list has no table that they could harm. */
  private static List<FileStatus> list(FileSystem files, Path folder) throws IOException {
    try {
      return List.of(files.listStatus(folder));
    } catch (FileNotFoundException | AccessControlException | AccessDeniedException e) {
      return List.of();
    }
  }
}
