package io.lakehop.iceberg.maintenance;

import static io.lakehop.iceberg.table.ForwardingOperations.operationsOf;

import io.lakehop.iceberg.table.FileNames;
import io.lakehop.iceberg.table.MetadataRetention;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes old metadata files that have left the table's metadata log and are old enough. */
final class MetadataVersions {
  private static final Logger LOG = LoggerFactory.getLogger(MetadataVersions.class);
  private static final Pattern VERSION =
      Pattern.compile("v?(\\d{1,9})(-[\\p{XDigit}-]{36})?(\\.gz)?\\.metadata\\.json");

  private MetadataVersions() {}

  /** Deletes oldest first, which {@code FolderCatalog}'s fencing relies on. */
  static void trim(Table table, long replacedBefore) {
    TableMetadata metadata = operationsOf(table).current();
    if (metadata.previousFiles().isEmpty()
        || !MetadataRetention.isDeleted(table)
        || !(table.io() instanceof SupportsPrefixOperations files)) {
      return;
    }
    String oldestLogged = metadata.previousFiles().get(0).file();
    String folder = oldestLogged.substring(0, oldestLogged.lastIndexOf('/') + 1);
    List<FileInfo> versions = new ArrayList<>();
    for (FileInfo file : OrphanFiles.list(files, folder)) {
      if (numberOf(file.location()) >= 0
          && FileNames.areSideBySide(file.location(), oldestLogged)) {
        versions.add(file);
      }
    }
    versions.sort(Comparator.comparingInt(file -> numberOf(file.location())));
    List<String> deleted = new ArrayList<>();
    for (int i = 0;
        i + 1 < versions.size()
            && numberOf(versions.get(i).location()) < numberOf(oldestLogged)
            && versions.get(i + 1).createdAtMillis() < replacedBefore;
        i++) {
      String location = versions.get(i).location();
      if (isOf(table, location)) {
        table.io().deleteFile(location);
        deleted.add(location);
      }
    }
    FileDeletion.run(table.io(), deleted.stream().limit(1).toList());
  }

  private static int numberOf(String location) {
    Matcher name = VERSION.matcher(FileNames.nameOf(location));
    return name.matches() ? Integer.parseInt(name.group(1)) : -1;
  }

  /** A dropped table may have left metadata files in the same folder. */
  private static boolean isOf(Table table, String location) {
    try {
      return table.uuid().toString().equals(TableMetadataParser.read(table.io(), location).uuid());
    } catch (RuntimeException e) {
      LOG.debug("{} is no whole version of a table", location, e);
      return false;
    }
  }
}
