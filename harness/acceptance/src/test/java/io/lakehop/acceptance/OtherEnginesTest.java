package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.apache.commons.io.FileUtils;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

/**
 * A mirror stays equal to MySQL while another engine compacts, expires, rolls back or deletes its
 * table.
 */
class OtherEnginesTest {
  private final Database mysql = Servers.mysql();

  @Test
  void compactionExpiryRollbackAndDeletionAllEndEqual() throws IOException {
    try (Mirror mirror =
        Mirror.of(
            "shared",
            "CREATE TABLE t (id VARCHAR(40) PRIMARY KEY, n INT, v INT); INSERT INTO t SELECT MD5(seq), seq, 0 FROM seq_1_to_30000")) {
      Run run = mirror.start("run");
      change(mirror, run);
      String early = mirror.spark("SELECT snapshot_id FROM shared.t.refs").rows().get(0).get(0);
      change(mirror, run);

      compact(mirror);
      change(mirror, run);
      mirror.assertEqual("t");

      call(
          mirror,
          "rewrite_position_delete_files(table => 'shared.t', options => map('rewrite-all', 'true'))");
      call(mirror, "rewrite_manifests('shared.t')");
      change(mirror, run);
      mirror.assertEqual("t");

      mirror.spark("CALL system.rollback_to_snapshot('shared.t', " + early + ")");
      run.until(() -> run.err().contains("rolled back"));
      change(mirror, run);
      mirror.assertEqual("t");
      assertThat(run.terminate().exits(0).err())
          .contains(
              "shared.t is blocked. Its lake table was rolled back",
              "shared.t is no longer blocked")
          .doesNotContain("will try again");

      // Nothing is then left in the table of the commit that its rows come from.
      mirror.spark("CALL system.set_current_snapshot('shared.t', " + early + ")");
      compact(mirror);
      mirror.spark(
          "CALL system.expire_snapshots(table => 'shared.t', older_than => TIMESTAMP '2999-01-01 00:00:00', retain_last => 1)");
      mysql.run("DELETE FROM shared.t WHERE n % 11 = 0");
      mirror.append(
          "tables: {shared.t: {iceberg: {partition-by: [bucket(3, id)], properties: {comment: noted}}}}");
      mysql.run("UPDATE shared.t SET v = -1 WHERE n % 2 = 0");
      mirror.sync();
      mirror.assertEqual("t");
      assertThat(mirror.spark("SELECT name FROM shared.t.refs").rows())
          .as("it was not rebuilt")
          .hasSize(1);
      assertThat(
              mirror.spark("SELECT DISTINCT partition.id_bucket_3 FROM shared.t.data_files").rows())
          .hasSize(4);

      FileUtils.deleteDirectory(mirror.folder.resolve("warehouse").toFile());
      mirror.withoutMySql().sync();
      mirror.assertEqual("t");
    }
  }

  private void change(Mirror mirror, Run run) {
    mysql.run(
        "UPDATE shared.t SET v = v + 1 WHERE n % 7 = 0; DELETE FROM shared.t ORDER BY id LIMIT 100");
    mirror.awaitCaughtUp(run);
  }

  private static void compact(Mirror mirror) {
    assertThat(
            call(
                    mirror,
                    "rewrite_data_files(table => 'shared.t', options => map('rewrite-all', 'true'))")
                .rows()
                .get(0)
                .get(0))
        .isNotEqualTo("0");
  }

  /** A procedure can lose to the pipeline's own compaction, and is then called again. */
  private static Contents call(Mirror mirror, String procedure) {
    return Awaitility.await()
        .atMost(Run.PATIENCE)
        .pollInSameThread()
        .ignoreExceptionsInstanceOf(AssertionError.class)
        .until(() -> mirror.spark("CALL system." + procedure), any -> true);
  }
}
