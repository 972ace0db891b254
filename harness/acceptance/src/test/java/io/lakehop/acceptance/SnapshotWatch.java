package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.lake.table.Lakes;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.Store;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * Reads each Iceberg snapshot of the orders as it is committed, with Iceberg's own reader. No
 * snapshot may have a key twice, an older version of a row than an earlier snapshot had, or a row
 * that was already deleted.
 */
final class SnapshotWatch implements AutoCloseable {
  private final Lake lake;
  private final Map<Long, Long> latest = new HashMap<>();
  private final Queue<String> faults = new ConcurrentLinkedQueue<>();
  private final Thread thread = new Thread(this::run, "snapshots");
  private Set<Long> present = Set.of();
  private Table table;
  private Snapshot last;
  private volatile long checked;
  private volatile long sequence;
  private volatile boolean closed;

  SnapshotWatch(Config config) {
    this.lake = Lakes.openReadOnly(config);
    thread.start();
  }

  private void run() {
    while (!closed) {
      try {
        look();
      } catch (IOException | RuntimeException catalogIsAway) {
        System.err.println("The snapshots can't be read just now: " + catalogIsAway);
        table = null;
      }
      LockSupport.parkNanos(Duration.ofMillis(500).toNanos());
    }
  }

  private Table load() {
    return lake.find(lake.place(Store.ICEBERG, FaultStack.NAME, "orders")).orElseThrow();
  }

  private void look() throws IOException {
    table = table == null ? load() : table;
    table.refresh();
    List<Snapshot> unseen = new ArrayList<>();
    for (Snapshot snapshot : table.snapshots()) {
      if (snapshot.sequenceNumber() > sequence
          && snapshot.summary().containsKey("lakehop.offsets")) {
        unseen.add(snapshot);
      }
    }
    if (last != null && table.currentSnapshot().sequenceNumber() < sequence) {
      faults.add("The table went back from sequence number " + sequence);
    }
    unseen.sort(Comparator.comparingLong(Snapshot::sequenceNumber));
    for (Snapshot snapshot : unseen) {
      // Only a rebuild starts a history.
      if (last != null && snapshot.parentId() != null && snapshot.parentId() != last.snapshotId()) {
        faults.add(
            "Snapshot %d does not follow %d, the last that was read"
                .formatted(snapshot.sequenceNumber(), sequence));
      }
      check(snapshot);
    }
  }

  private void check(Snapshot snapshot) throws IOException {
    if (!snapshot.summary().getOrDefault("total-equality-deletes", "0").equals("0")) {
      faults.add("Snapshot %d has equality deletes".formatted(snapshot.sequenceNumber()));
    }
    Map<Long, Long> versions = new HashMap<>();
    Schema columns = SnapshotUtil.schemaFor(table, snapshot.snapshotId()).select("id", "version");
    try (CloseableIterable<Record> rows =
        IcebergGenerics.read(table).useSnapshot(snapshot.snapshotId()).project(columns).build()) {
      for (Record row : rows) {
        if (versions.put((Long) row.getField("id"), (Long) row.getField("version")) != null) {
          faults.add(
              "Snapshot %d has key %s twice"
                  .formatted(snapshot.sequenceNumber(), row.getField("id")));
        }
      }
    }
    versions.forEach(
        (id, version) -> {
          Long before = latest.put(id, version);
          if (before != null
              && (version < before || (version.equals(before) && !present.contains(id)))) {
            faults.add(
                "In snapshot %d, key %d went back to version %d"
                    .formatted(snapshot.sequenceNumber(), id, version));
          }
        });
    present = versions.keySet();
    last = snapshot;
    sequence = snapshot.sequenceNumber();
    checked = checked + 1;
  }

  /** Waits until every committed snapshot has been checked, and returns how many there were. */
  long assertAllWereRight() {
    long end = load().currentSnapshot().sequenceNumber();
    Flink.until(() -> sequence >= end);
    assertThat(faults.stream().limit(5)).isEmpty();
    return checked;
  }

  @Override
  public void close() throws InterruptedException {
    closed = true;
    thread.join();
    lake.close();
  }
}
