package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.lake.table.Lakes;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.Store;
import io.lakehop.model.schema.TableName;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;

/**
 * Passes each snapshot of some Iceberg tables and Hive ledgers to a check, before it can expire. It
 * also checks that each table's snapshots form one line, and have no equality deletes.
 */
final class SnapshotWatch implements AutoCloseable {
  private final Lake lake;
  private final List<Watched> watched = new ArrayList<>();
  private final List<String> faults = new ArrayList<>();
  private final Thread thread = new Thread(this::run, "snapshots");
  private long checked;
  private volatile boolean closed;

  interface Check {
    /** Gets a table's snapshots in order. One for which it throws is passed again. */
    void look(Table table, Snapshot snapshot, Consumer<String> faults) throws IOException;
  }

  SnapshotWatch(Config config) {
    this.lake = Lakes.openReadOnly(config);
    thread.start();
  }

  /** Reads a snapshot's rows with Iceberg's own reader. */
  static void read(Table table, Snapshot snapshot, Schema columns, Consumer<Record> each)
      throws IOException {
    try (CloseableIterable<Record> rows =
        IcebergGenerics.read(table).useSnapshot(snapshot.snapshotId()).project(columns).build()) {
      rows.forEach(each);
    }
  }

  /** The table need not exist yet. */
  synchronized void add(Store store, TableName name, Check check) {
    watched.add(new Watched(lake.place(store, name, null), check));
  }

  /** A table as it is now. */
  Table load(Store store, TableName name) {
    return lake.find(lake.place(store, name, null)).orElseThrow();
  }

  private void run() {
    while (!closed) {
      look();
      LockSupport.parkNanos(Duration.ofSeconds(1).toNanos());
    }
  }

  /** Checks every snapshot that is new. Returns false if some can't be read just now. */
  synchronized boolean look() {
    boolean sawAll = true;
    for (Watched one : watched) {
      try {
        one.look();
      } catch (IOException | RuntimeException catalogIsAway) {
        System.err.println("The snapshots of " + one.place + " can't be read: " + catalogIsAway);
        one.table = null;
        sawAll = false;
      }
    }
    return sawAll;
  }

  /** Checks every snapshot that has been committed, and returns how many there were. */
  long assertAllWereRight() {
    InProcess.until(this::look);
    synchronized (this) {
      assertThat(faults.stream().limit(5)).isEmpty();
      return checked;
    }
  }

  private final class Watched {
    private final LakeTableId place;
    private final Check check;
    private Table table;
    private Snapshot last;

    Watched(LakeTableId place, Check check) {
      this.place = place;
      this.check = check;
    }

    void look() throws IOException {
      table = table == null ? lake.find(place).orElse(null) : table;
      if (table == null) {
        return;
      }
      table.refresh();
      long sequence = last == null ? 0 : last.sequenceNumber();
      List<Snapshot> unseen = new ArrayList<>();
      for (Snapshot snapshot : table.snapshots()) {
        if (snapshot.sequenceNumber() > sequence
            && snapshot.summary().containsKey("lakehop.offsets")) {
          unseen.add(snapshot);
        }
      }
      // A ledger has no readers, so its rebuild begins by emptying it.
      Snapshot current = table.currentSnapshot();
      if (current == null ? last != null && !place.isHive() : current.sequenceNumber() < sequence) {
        faults.add(place + " went back from sequence number " + sequence);
      }
      unseen.sort(Comparator.comparingLong(Snapshot::sequenceNumber));
      for (Snapshot snapshot : unseen) {
        look(snapshot);
      }
    }

    private void look(Snapshot snapshot) throws IOException {
      Consumer<String> fault =
          text ->
              faults.add("Snapshot %d of %s %s".formatted(snapshot.sequenceNumber(), place, text));
      check.look(table, snapshot, fault);
      // Only a rebuild starts a history.
      if (last != null && snapshot.parentId() != null && snapshot.parentId() != last.snapshotId()) {
        fault.accept("does not follow %d, the last that was read".formatted(last.sequenceNumber()));
      }
      if (!snapshot.summary().getOrDefault("total-equality-deletes", "0").equals("0")) {
        fault.accept("has equality deletes");
      }
      last = snapshot;
      checked++;
    }
  }

  @Override
  public void close() throws InterruptedException {
    closed = true;
    LockSupport.unpark(thread);
    thread.join();
    lake.close();
  }
}
