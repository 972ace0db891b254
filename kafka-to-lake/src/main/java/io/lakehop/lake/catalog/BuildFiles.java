package io.lakehop.lake.catalog;

import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.SnapshotUtil;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The files of a {@link NextBuild}. */
final class BuildFiles {
  private static final Logger LOG = LoggerFactory.getLogger(BuildFiles.class);

  private BuildFiles() {}

  /** Adds those that make up its rows to a commit, and gives their locations. */
  static Set<String> addTo(RowDelta commit, FileIO io, TableMetadata build) throws IOException {
    Set<String> added = new HashSet<>();
    if (build.currentSnapshot() != null) {
      for (ManifestFile manifest : build.currentSnapshot().allManifests(io)) {
        read(
            manifest,
            io,
            build,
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

  /** Deletes all that a build wrote, except for these. What it can't delete does no harm. */
  static void discard(FileIO io, TableMetadata build, Set<String> kept) {
    try {
      Set<String> files = new HashSet<>(Set.of(build.metadataFileLocation()));
      if (build.currentSnapshot() != null) {
        for (Snapshot snapshot :
            SnapshotUtil.ancestorsOf(build.currentSnapshot().snapshotId(), build::snapshot)) {
          files.add(snapshot.manifestListLocation());
          for (ManifestFile manifest : snapshot.allManifests(io)) {
            if (files.add(manifest.path())) {
              read(manifest, io, build, file -> files.add(file.location()));
            }
          }
        }
      }
      files.removeAll(kept);
      files.forEach(io::deleteFile);
    } catch (IOException | RuntimeException e) {
      LOG.warn("Could not delete all files of a build in {}", build.location(), e);
    }
  }

  private static void read(
      ManifestFile manifest, FileIO io, TableMetadata build, Consumer<ContentFile<?>> each)
      throws IOException {
    try (CloseableIterable<? extends ContentFile<?>> files =
        manifest.content() == ManifestContent.DATA
            ? ManifestFiles.read(manifest, io, build.specsById())
            : ManifestFiles.readDeleteManifest(manifest, io, build.specsById())) {
      files.forEach(each);
    }
  }
}
