package io.lakehop.iceberg.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;

/** Lists, reads, writes and deletes the files of an Iceberg table. */
public final class TableFiles {
  private TableFiles() {}

  /** Whether the files are on a local disk, so that there is little latency for threads to hide. */
  public static boolean areLocal(Table table) {
    return table.location().startsWith("/") || table.location().startsWith("file:");
  }

  /** Lists the data files of a scan, each with the delete files that apply to it. */
  public static List<FileScanTask> plan(TableScan scan) throws IOException {
    try (CloseableIterable<FileScanTask> tasks = scan.planFiles()) {
      return Lists.newArrayList(tasks);
    }
  }

  /** Whether the table has a row that passes a test on one column. */
  public static boolean hasRow(Table table, String column, Expression test) {
    try (CloseableIterable<?> rows =
        IcebergGenerics.read(table).select(column).where(test).build()) {
      return rows.iterator().hasNext();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Removes the files that any snapshot uses from a map whose keys are file names. */
  public static void removeReferenced(Table table, Map<String, String> files) throws IOException {
    if (!files.isEmpty()) {
      forEach(
          table.io(),
          table.specs(),
          table.snapshots(),
          file -> files.remove(FileNames.nameOf(file)));
    }
  }

  /** Visits each manifest list, manifest, data file and delete file, some more than once. */
  static void forEach(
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

  /** Visits a manifest's live files. The file object is reused. */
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

  public static String readText(FileIO io, String location) {
    try (InputStream in = io.newInputFile(location).newStream()) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static void writeText(FileIO io, String location, String text) {
    try (OutputStream out = io.newOutputFile(location).create()) {
      out.write(text.getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
