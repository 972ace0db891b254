package io.lakehop.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.TableState.Phase;
import io.lakehop.stack.MySqlServer;
import io.lakehop.stack.MySqlServer.Flavor;
import java.io.IOException;
import java.util.List;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/**
 * What can't be mirrored rightly blocks one table, loudly, and the command that it names recovers
 * it.
 */
class BlockedTableTest {
  private final Database mysql = Servers.mysql();

  @Test
  void unfitTablesAreBlockedAndTheOthersGoOn() throws IOException {
    try (Mirror mirror =
        Mirror.of(
                "unfit",
                """
                SET sql_mode = '';
                CREATE TABLE fine (id INT PRIMARY KEY, d DATE); INSERT INTO fine VALUES (1, '0000-00-00');
                CREATE TABLE keyless (a INT, UNIQUE (a)); INSERT INTO keyless VALUES (1);
                CREATE TABLE twice (a INT); INSERT INTO twice VALUES (1), (1);
                CREATE TABLE zero (d DATE PRIMARY KEY); INSERT INTO zero VALUES ('2021-07-00');
                CREATE TABLE large (id INT PRIMARY KEY, b LONGBLOB); INSERT INTO large VALUES (1, REPEAT('z', 2000000));
                CREATE TABLE `../up` (id INT PRIMARY KEY);
                CREATE TABLE theirs (id INT PRIMARY KEY);
                CREATE TABLE codec (id INT PRIMARY KEY); INSERT INTO codec VALUES (1);
                CREATE TABLE history (id INT PRIMARY KEY) WITH SYSTEM VERSIONING
                """)
            .replace("{partitions: 2}", "{properties: {max.message.bytes: 1000000}}")
            .append(
                "tables: {unfit.codec: {iceberg: {properties: {write.parquet.compression-codec: zstandard}}}, unfit.twice: {key: a}}")) {
      mirror.spark("CREATE TABLE unfit.theirs USING iceberg AS SELECT 5 AS id");
      assertThat(mirror.start("check").exits(1).out())
          .contains("unfit.keyless is blocked", "unfit.theirs is blocked");

      assertThat(mirror.catchUp(1).err())
          .contains("unfit.keyless is blocked. It has no primary key and no unique NOT NULL index")
          .contains("unfit.codec is blocked. Writing it failed")
          .contains("unfit.twice is blocked. Two rows have the same key")
          .contains("unfit.zero is blocked. Key column d holds a zero or impossible date")
          .contains("unfit.large is blocked. A row takes at least")
          .contains("unfit.../up can't name a folder")
          .contains("unfit.theirs was not created by Lakehop")
          .contains("unfit.history is blocked. It is system-versioned");
      mirror.assertEqual("fine");
      assertThat(mirror.state("fine").counts().zeroDates()).isEqualTo(1);
      assertThat(mirror.spark("SELECT * FROM unfit.theirs").rows()).containsExactly(List.of("5"));
      assertThat(mirror.folder.resolve("warehouse/up")).doesNotExist();

      mysql.run(
          "USE unfit; ALTER TABLE keyless ADD PRIMARY KEY (a); DELETE FROM twice LIMIT 1; UPDATE large SET b = 'y'; DROP TABLE history");
      mirror.replace(
          "{key: a}}",
          "{key: a}, unfit.zero: {columns: {zero-dates-as-text: d}}, unfit.theirs: {name: ours}, unfit.../up: {name: safe.up}}");
      mirror.replace("zstandard", "zstd").sync();
      List.of("keyless", "twice", "large", "codec").forEach(mirror::assertEqual);
      assertThat(mirror.spark("SELECT * FROM unfit.zero").rows())
          .containsExactly(List.of("2021-07-00"));
      mirror.start("verify").exits(0);

      mysql.run("INSERT INTO unfit.twice VALUES (1)");
      assertThat(mirror.start("verify", "--table", "unfit.twice").exits(1).out())
          .contains("(a=1): more than once in MySQL");
    }
  }

  @Test
  void aLostBinlogIsMadeUpForByReadingAgainUnlessTheTableIsLarge() {
    try (MySqlServer server = Servers.start(Flavor.MARIADB, "purging")) {
      Database own = new Database(server);
      own.create(
          "purged",
          "CREATE TABLE t (id INT PRIMARY KEY); CREATE TABLE big LIKE t; INSERT INTO t VALUES (1), (2); INSERT INTO big SELECT seq FROM seq_1_to_500");
      try (Mirror mirror =
          new Mirror("purged", own, "purged")
              .replace("chunk-rows: 100000", "auto-resync-rows: 100")) {
        mirror.sync();
        // The new binlog has the old one's name, and grows past the stored position.
        own.run(
            "USE purged; DELETE FROM t WHERE id = 1; RESET MASTER; INSERT INTO big SELECT seq FROM seq_501_to_5000");
        assertThat(mirror.catchUp(1).err())
            .contains(
                "purged.big is blocked. It must be read again, because MySQL no longer has the binlog");
        mirror.assertEqual("t");

        mirror.start("resync", "--table", "purged.b*").exits(0);
        mirror.sync();
        mirror.assertEqual("big");
        assertThat(mirror.state("big").phase()).isEqualTo(Phase.LIVE);

        assertAnXaTransactionAcrossARestartCostsOnlyItsOwnTable(own, mirror);

        own.run("SET GLOBAL server_id = 77; RESET MASTER");
        assertThatThrownBy(() -> InProcess.catchUp(mirror))
            .hasMessageContaining(
                "where its binlog position means nothing, and the two share no GTID");
      }
    }
  }

  /**
   * Needs a server of its own: on a shared one, the XA transaction would make any pipeline that
   * starts meanwhile read all its tables again.
   */
  private static void assertAnXaTransactionAcrossARestartCostsOnlyItsOwnTable(
      Database own, Mirror mirror) {
    own.run("XA START 'x'; INSERT INTO purged.t VALUES (9); XA END 'x'; XA PREPARE 'x'");
    InProcess.catchUp(mirror);
    assertThat(mirror.upserted(new TableName("purged", "t"))).hasSize(1);
    own.run("XA COMMIT 'x'");
    InProcess.catchUp(mirror);
    assertThat(mirror.upserted(new TableName("purged", "t"))).hasSize(2);
    assertThat(mirror.state("big").phase()).isEqualTo(Phase.LIVE);
  }

  @Test
  void aForeignRecordOrADeletedTopicLosesNothing() throws Exception {
    try (Mirror mirror =
            Mirror.of(
                "meddled",
                "CREATE TABLE t (id INT PRIMARY KEY); CREATE TABLE u LIKE t; INSERT INTO t VALUES (1); INSERT INTO u VALUES (1), (2)");
        KafkaProducer<byte[], byte[]> producer = mirror.kafka().plainProducer();
        Admin admin = mirror.kafka().admin()) {
      mirror.sync();
      for (int partition = 0; partition < 2; partition++) {
        producer
            .send(
                new ProducerRecord<>(
                    "meddled.meddled.t", partition, "k".getBytes(UTF_8), "v".getBytes(UTF_8)))
            .get();
      }
      admin.deleteTopics(List.of("meddled.meddled.u")).all().get();
      mysql.run("USE meddled; INSERT INTO t VALUES (2), (3); DELETE FROM u WHERE id = 1");

      assertThat(mirror.catchUp(1).err()).contains("in topic meddled.meddled.t can't be applied");
      mirror.assertEqual("u");
      mirror.start("resync", "--table", "meddled.t").exits(0);
      mirror.sync();
      mirror.assertEqual("t");
    }
  }
}
