package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.kafka.status.TableStatus;
import io.lakehop.lake.table.Lakes;
import io.lakehop.model.config.Store;
import io.lakehop.model.position.Offsets;
import java.io.IOException;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A new column is shown only with its values, while the other columns keep flowing. */
class ColumnBackfillTest {
  private final Database mysql = Servers.mysql();

  @Test
  void noReaderSeesItBeforeItsValues() throws IOException {
    try (Mirror mirror =
        Mirror.of(
                "backfill",
                "CREATE TABLE t (id INT PRIMARY KEY, n INT); INSERT INTO t SELECT seq, 0 FROM seq_1_to_300")
            .withHive()) {
      mirror.sync();
      // At this rate the read does not end.
      mirror.replace("chunk-rows: 100000", "chunk-rows: 10, rows-per-second: 1");
      Run slow = mirror.start("run");
      mysql.run(
          "USE backfill; ALTER TABLE t ADD state VARCHAR(9) NOT NULL DEFAULT (LOWER('DRAFT')) AFTER id; UPDATE t SET n = 7, state = 'sent' WHERE id = 300; INSERT INTO t VALUES (301, 'new', 1)");
      mirror.awaitRows(slow, "t", 301);
      assertThat(mirror.inBoth("SELECT * FROM @.t WHERE id >= 300 ORDER BY id"))
          .containsExactly("300|7", "301|1");
      assertThat(mirror.status().tables().get(0).targets())
          .allMatch(TableStatus.InTarget::oldColumns);

      mysql.run(
          "USE backfill; ALTER TABLE t RENAME COLUMN state TO stage, ADD note TEXT; INSERT INTO t VALUES (302, 'new', 2, 'x')");
      mirror.awaitRows(slow, "t", 302);
      assertThat(mirror.inBoth("SELECT * FROM @.t WHERE id = 302")).containsExactly("302|2|x");
      slow.close();

      mirror.replace(", rows-per-second: 1", "").sync();
      mirror.assertEqual("t");
      mirror.assertEqualInHive("t");
      assertNoSnapshotHasANullStage(mirror);
    }
  }

  @Test
  @Tag("full")
  void anotherEnginesCompactionDoesNotLoseItsValues() {
    try (Mirror mirror =
        Mirror.of(
            "backfill2",
            "CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t SELECT seq FROM seq_1_to_300")) {
      mirror.sync();
      mirror.replace("chunk-rows: 100000", "chunk-rows: 10, rows-per-second: 1");
      Run slow = mirror.start("run");
      mysql.run(
          "USE backfill2; ALTER TABLE t ADD stage INT NOT NULL DEFAULT (2 + 3); INSERT INTO t VALUES (0, 6)");
      slow.until(() -> mirror.reports("t").get(0).rows() == 301);
      slow.until(() -> mirror.state("t").read() != null && mirror.state("t").read().rowsRead() > 0);
      List<Long> sent = mirror.state("t").feed().endOffsets();
      slow.until(() -> Offsets.between(mirror.reports("t").get(0).offsets(), sent) == 0);
      slow.terminate().exits(0);
      mirror.spark(
          "CALL system.rewrite_data_files(table => 'backfill2.t', options => map('rewrite-all', 'true'))");
      mirror.replace(", rows-per-second: 1", "").sync();
      mirror.assertEqual("t");
    }
  }

  private static void assertNoSnapshotHasANullStage(Mirror mirror) throws IOException {
    try (Lake lake = Lakes.openReadOnly(mirror.read())) {
      Table table = lake.find(lake.place(Store.ICEBERG, "backfill", "t")).orElseThrow();
      for (Snapshot snapshot : table.snapshots()) {
        Schema then = table.schemas().get(snapshot.schemaId());
        assertThat(then.findField("state")).isNull();
        if (then.findField("stage") != null) {
          try (CloseableIterable<Record> rows =
              IcebergGenerics.read(table).useSnapshot(snapshot.snapshotId()).build()) {
            assertThat(rows).allMatch(row -> row.getField("stage") != null);
          }
        }
      }
    }
  }
}
