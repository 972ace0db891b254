package io.lakehop.acceptance;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * Checks a table whose every write raises the row's {@code version}. No snapshot may have a key
 * twice, an older version of a row than an earlier snapshot had, or a row that was already deleted.
 * That holds for the inexact snapshots too.
 */
final class RowVersions implements SnapshotWatch.Check {
  private final Map<Long, Long> latest = new HashMap<>();
  private Set<Long> present = Set.of();

  @Override
  public void look(Table table, Snapshot snapshot, Consumer<String> faults) throws IOException {
    Map<Long, Long> versions = new HashMap<>();
    SnapshotWatch.read(
        table,
        snapshot,
        SnapshotUtil.schemaFor(table, snapshot.snapshotId()).select("id", "version"),
        row -> {
          if (versions.put((Long) row.getField("id"), (Long) row.getField("version")) != null) {
            faults.accept("has key %s twice".formatted(row.getField("id")));
          }
        });
    versions.forEach(
        (id, version) -> {
          Long before = latest.put(id, version);
          if (before != null
              && (version < before || (version.equals(before) && !present.contains(id)))) {
            faults.accept("takes key %d back to version %d".formatted(id, version));
          }
        });
    present = versions.keySet();
  }
}
