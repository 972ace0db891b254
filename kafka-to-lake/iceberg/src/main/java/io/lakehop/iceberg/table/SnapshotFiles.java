package io.lakehop.iceberg.table;

import java.io.IOException;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;

/** Lists the files that snapshots are made of. */
public final class SnapshotFiles {
  private SnapshotFiles() {}

  /**
   * Gives the location of each manifest list, manifest, data file and delete file, some of them
   * twice.
   */
  public static void forEach(
      FileIO io,
      Map<Integer, PartitionSpec> specs,
      Iterable<Snapshot> snapshots,
      Consumer<String> each)
      throws IOException {
    Set<String> manifests = new HashSet<>();
    for (Snapshot snapshot : snapshots) {
      Optional.ofNullable(snapshot.manifestListLocation()).ifPresent(each);
      for (ManifestFile manifest : snapshot.allManifests(io)) {
        if (manifests.add(manifest.path())) {
          each.accept(manifest.path());
          read(manifest, io, specs, file -> each.accept(file.location()));
        }
      }
    }
  }

  /** Gives a manifest's live files. Each is reused for the next. */
  public static void read(
      ManifestFile manifest,
      FileIO io,
      Map<Integer, PartitionSpec> specs,
      Consumer<ContentFile<?>> each)
      throws IOException {
    try (CloseableIterable<? extends ContentFile<?>> files =
        manifest.content() == ManifestContent.DATA
            ? ManifestFiles.read(manifest, io, specs)
            : ManifestFiles.readDeleteManifest(manifest, io, specs)) {
      files.forEach(each);
    }
  }
}
