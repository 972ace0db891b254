package io.lakehop.lake.upkeep;

import io.lakehop.lake.catalog.OwnFiles;
import io.lakehop.lake.catalog.SnapshotFiles;
import io.lakehop.lake.commit.Committer;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.iceberg.util.Tasks;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes the files that a crash or a lost commit left in a table's folders.
 *
 * <p>It takes only those that {@link OwnFiles} named for this table. And before it deletes one, it
 * bars files of that age from all later commits, so that none can be pending.
 */
final class Orphans {
  private static final Logger LOG = LoggerFactory.getLogger(Orphans.class);
  private static final Pattern VERSION =
      Pattern.compile("v?(\\d{1,9})(-[\\p{XDigit}-]{36})?(\\.gz)?\\.metadata\\.json");

  private final Table table;
  private final long before;
  private final Map<String, String> suspects = new HashMap<>();

  /** {@code before} is the epoch millisecond from which files are left alone. */
  Orphans(Table table, long before) {
    this.table = table;
    this.before = before;
  }

  void remove(Custody custody) throws IOException {
    if (!(table.io() instanceof SupportsPrefixOperations files)) {
      return;
    }
    for (String folder : folders()) {
      list(files, folder);
    }
    acquit();
    if (suspects.isEmpty() || custody.turn(this::bar).isEmpty()) {
      return;
    }
    table.refresh();
    acquit();
    Tasks.foreach(suspects.values()).throwFailureWhenFinished().run(table.io()::deleteFile);
    suspects.values().forEach(file -> LOG.info("Removed the orphan {}", file));
  }

  private boolean bar(Committer committer) {
    committer.barFilesBefore(before);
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

  private void list(SupportsPrefixOperations files, String folder) {
    TableMetadata metadata = ((HasTableOperations) table).operations().current();
    try {
      for (FileInfo file : files.listPrefix(folder)) {
        if (file.createdAtMillis() >= before) {
          continue;
        }
        if (OwnFiles.madeAt(table, file.location()).orElse(before) < before
            && OwnFiles.isInItsPlace(table, file.location())) {
          suspects.put(OwnFiles.nameOf(file.location()), file.location());
        } else if (isSuperseded(file.location(), metadata)) {
          table.io().deleteFile(file.location());
        }
      }
    } catch (UncheckedIOException e) {
      if (!(e.getCause() instanceof FileNotFoundException)) {
        throw e;
      }
      LOG.debug("Nothing is in {} yet", folder, e);
    }
  }

  /** A version of this table that fell out of its log, and that the commit failed to delete. */
  private boolean isSuperseded(String location, TableMetadata metadata) {
    if (metadata.previousFiles().isEmpty()
        || !PropertyUtil.propertyAsBoolean(
            table.properties(), TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, false)) {
      return false;
    }
    Matcher own = VERSION.matcher(OwnFiles.nameOf(location));
    if (!own.matches()) {
      return false;
    }
    String oldest = metadata.previousFiles().get(0).file();
    Matcher kept = VERSION.matcher(OwnFiles.nameOf(oldest));
    try {
      return kept.matches()
          && Integer.parseInt(own.group(1)) < Integer.parseInt(kept.group(1))
          && OwnFiles.areSideBySide(location, oldest)
          && metadata.uuid().equals(TableMetadataParser.read(table.io(), location).uuid());
    } catch (RuntimeException e) {
      LOG.debug("{} is no whole version of a table", location, e);
      return false;
    }
  }

  /** Files go by their unique names, so it does not matter how a path is spelled. */
  private void acquit() throws IOException {
    if (!suspects.isEmpty()) {
      SnapshotFiles.forEach(
          table.io(),
          table.specs(),
          table.snapshots(),
          file -> suspects.remove(OwnFiles.nameOf(file)));
    }
  }
}
