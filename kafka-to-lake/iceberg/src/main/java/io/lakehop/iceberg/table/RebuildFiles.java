package io.lakehop.iceberg.table;

import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.SnapshotUtil;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Commits or deletes the files of a {@link Rebuild}. */
final class RebuildFiles {
  private static final Logger LOG = LoggerFactory.getLogger(RebuildFiles.class);

  private RebuildFiles() {}

  /** Adds the build's live data and delete files to a commit, and returns their locations. */
  static Set<String> addTo(RowDelta commit, FileIO io, TableMetadata build) throws IOException {
    Set<String> added = new HashSet<>();
    if (build.currentSnapshot() != null) {
      for (ManifestFile manifest : build.currentSnapshot().allManifests(io)) {
        TableFiles.read(
            manifest,
            io,
            build.specsById(),
            file -> {
              added.add(file.location());
              if (file instanceof DataFile data && manifest.content() == ManifestContent.DATA) {
                commit.addRows(data.copy());
              } else {
                commit.addDeletes(((DeleteFile) file).copy());
              }
            });
      }
    }
    return added;
  }

  /** Deletes all of a build's files except {@code kept}. A failure only leaves orphans. */
  static void discard(FileIO io, TableMetadata build, Set<String> kept) {
    try {
      Set<String> files = new HashSet<>(Set.of(build.metadataFileLocation()));
      if (build.currentSnapshot() != null) {
        TableFiles.forEach(
            io,
            build.specsById(),
            SnapshotUtil.ancestorsOf(build.currentSnapshot().snapshotId(), build::snapshot),
            files::add);
      }
      files.removeAll(kept);
      files.forEach(io::deleteFile);
    } catch (IOException | RuntimeException e) {
      LOG.warn("Could not delete all files of a build in {}", build.location(), e);
    }
  }
}
