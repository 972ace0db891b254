package io.lakehop.hive.publish;

import io.lakehop.hive.files.FileColumns;
import io.lakehop.hive.files.HiveDefinition;
import io.lakehop.hive.files.HiveLayout;
import io.lakehop.hive.warehouse.HiveWarehouse;
import io.lakehop.iceberg.metastore.HiveNames;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.iceberg.table.TableFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * The ledger's files that a pass must publish, by partition values: all of a mirror's files, and
 * only the new files of an append-only table. {@link PublishedState} explains {@code keptColumns}.
 */
record PendingPartitions(
    Map<List<String>, List<FileScanTask>> files, Set<String> keptColumns, FileColumns columns) {
  /** A partition's values, with stand-ins for those that the metastore can't store. */
  static List<String> shown(HiveWarehouse hive, LakeTableId place, List<String> values) {
    return values.stream()
        .map(value -> hive.keeps(value, place) ? value : HiveNames.standIn(value))
        .toList();
  }

  static PendingPartitions of(
      HiveWarehouse hive,
      Destination destination,
      Table ledger,
      @Nullable Snapshot snapshot,
      PublishedState before,
      HiveLayout layout)
      throws IOException {
    LakeTableId place = destination.place();
    Map<List<String>, List<FileScanTask>> files = new HashMap<>();
    if (layout.levels().isEmpty() && !destination.isAppendOnly()) {
      files.put(List.of(), new ArrayList<>());
    }
    if (snapshot != null) {
      long after = destination.isAppendOnly() ? before.sequence() : 0;
      for (FileScanTask task :
          TableFiles.plan(ledger.newScan().useSnapshot(snapshot.snapshotId()))) {
        if (task.file().dataSequenceNumber() > after) {
          List<String> values = shown(hive, place, ChangedPartitions.valuesOf(task.file()));
          files.computeIfAbsent(values, none -> new ArrayList<>()).add(task);
        }
      }
    }
    Set<String> kept = new TreeSet<>();
    List<List<String>> partitions = new ArrayList<>(files.keySet());
    if (before.isOf(ledger)) {
      kept.addAll(before.keptColumns());
      if (layout.levels().stream().anyMatch(HiveLayout.Level::isItsSource)) {
        before.partitions().forEach(each -> partitions.add(shown(hive, place, each.values())));
      }
    }
    for (int i = 0; i < layout.levels().size(); i++) {
      int level = i;
      if (layout.levels().get(level).isItsSource()
          && partitions.stream().anyMatch(values -> HiveNames.isStandIn(values.get(level)))) {
        kept.add(layout.levels().get(level).name());
      }
    }
    HiveDefinition own = HiveDefinition.of(layout, kept);
    return new PendingPartitions(
        files,
        kept,
        FileColumns.of(
            layout,
            hive.metastore().table(place.database(), place.name()).map(own::within).orElse(own)));
  }
}
