package io.lakehop.iceberg.maintenance;

import static io.lakehop.iceberg.table.ForwardingOperations.operationsOf;

import io.lakehop.iceberg.table.FileNames;
import io.lakehop.iceberg.table.TableFiles;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SupportsPrefixOperations;

/**
 * Delays the deletion of expired snapshots' files, which a query may still be reading. Keeping the
 * snapshots for that long would make every commit's metadata larger. Each expiry writes a list of
 * its files beside the table's metadata, named by its due time, so a restart forgets none.
 */
final class ExpiredFiles {
  private static final String FOLDER = "lakehop-expired/";
  private static final Pattern NAME = Pattern.compile("(\\d{13})-[\\p{XDigit}-]{36}\\.text");

  /** Each deletion reads all manifests, so distant due times are rounded up to this period. */
  private static final long BATCHES = Duration.ofMinutes(5).toMillis();

  private final Map<String, Long> lists = new HashMap<>();
  private final Set<String> undeleted = new LinkedHashSet<>();
  private boolean hasListed;

  /** Schedules files for deletion at {@code dueAt}, an epoch millisecond that may have passed. */
  void add(Table table, Collection<String> files, long dueAt, long now) {
    if (dueAt <= now) {
      undeleted.addAll(files);
    } else if (!files.isEmpty()) {
      long batch = dueAt - now > 12 * BATCHES ? (dueAt / BATCHES + 1) * BATCHES : dueAt;
      String list = folderOf(table) + batch + "-" + UUID.randomUUID() + ".text";
      TableFiles.writeText(table.io(), list, String.join("\n", files) + "\n");
      lists.put(list, batch);
    }
  }

  boolean isDue(long now) {
    return !hasListed || !undeleted.isEmpty() || lists.values().stream().anyMatch(at -> at <= now);
  }

  /** Deletes the files that are due. After a failure they stay due. */
  void deleteDue(Table table, long now) throws IOException {
    FileDeletion.run(table.io(), undeleted);
    undeleted.clear();
    List<String> due =
        lists(table).entrySet().stream()
            .filter(list -> list.getValue() <= now)
            .map(Map.Entry::getKey)
            .toList();
    if (!due.isEmpty()) {
      Map<String, String> files = new HashMap<>();
      for (String list : due) {
        read(table, list).forEach(file -> files.put(FileNames.nameOf(file), file));
      }
      // Someone may have restored an earlier state of the table, which uses them again.
      TableFiles.removeReferenced(table, files);
      FileDeletion.run(table.io(), files.values());
      FileDeletion.run(table.io(), due);
      due.forEach(lists::remove);
    }
  }

  /** The names of the files that await deletion, which orphan removal must leave alone. */
  Set<String> names(Table table) {
    Set<String> names = new HashSet<>();
    hasListed = false;
    for (String list : lists(table).keySet()) {
      read(table, list).forEach(file -> names.add(FileNames.nameOf(file)));
    }
    return names;
  }

  private Map<String, Long> lists(Table table) {
    if (!hasListed && table.io() instanceof SupportsPrefixOperations files) {
      lists.clear();
      for (FileInfo file : OrphanFiles.list(files, folderOf(table))) {
        Matcher name = NAME.matcher(FileNames.nameOf(file.location()));
        if (name.matches()) {
          lists.put(file.location(), Long.parseLong(name.group(1)));
        }
      }
    }
    hasListed = true;
    return lists;
  }

  /** Ignores a last line that a crash has cut short. */
  private static List<String> read(Table table, String list) {
    try {
      String text = TableFiles.readText(table.io(), list);
      return text.substring(0, text.lastIndexOf('\n') + 1).lines().toList();
    } catch (NotFoundException deletedByAnother) {
      return List.of();
    }
  }

  private static String folderOf(Table table) {
    return operationsOf(table).metadataFileLocation(FOLDER + table.uuid()) + "/";
  }
}
