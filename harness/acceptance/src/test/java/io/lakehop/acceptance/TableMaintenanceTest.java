package io.lakehop.acceptance;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.lake.table.Lakes;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.Store;
import io.lakehop.model.schema.TableName;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.junit.jupiter.api.Test;

/** A running pipeline keeps its tables small, and forgets what was deleted. */
class TableMaintenanceTest {
  private static final String DELETED = "zz-deleted-row";
  private static final String DROPPED = "zz-dropped-value";
  private static final String TRUNCATED = "zz-truncated-row";

  private final Database mysql = Servers.mysql();

  @Test
  void filesLevelOffAndDeletedValuesLeaveThemAll() {
    try (Mirror mirror =
            Mirror.of(
                    "kept",
                    """
                    CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(20)); INSERT INTO t SELECT seq, 'v' FROM seq_1_to_300;
                    UPDATE t SET v = '%s' WHERE id = 7;
                    CREATE TABLE narrowed (id INT PRIMARY KEY, v VARCHAR(20)); INSERT INTO narrowed VALUES (1, '%s');
                    CREATE TABLE emptied LIKE t; INSERT INTO emptied VALUES (1, '%s');
                    CREATE TABLE log (id INT PRIMARY KEY); CREATE TABLE unkept LIKE log
                    """
                        .formatted(DELETED, DROPPED, TRUNCATED))
                .replace("commit-interval: 1s", "commit-interval: 300ms")
                .inLake("upkeep: {keep-history: 1s, keep-snapshots: 3, erase-deleted-within: 16s}")
                .append(
                    """
                    tables:
                      kept.*: {iceberg: {properties: {write.parquet.compression-codec: uncompressed}}}
                      kept.log: {mode: changelog}
                      kept.unkept: {upkeep: false}""");
        Run run = mirror.start("run")) {
      mirror.awaitCaughtUp(run);
      assertThat(filesWith(mirror, DELETED))
          .extracting(Path::toString)
          .anyMatch(name -> name.endsWith(".avro"))
          .anyMatch(name -> name.endsWith(".parquet"));
      mysql.run(
          "USE kept; DELETE FROM t WHERE id = 7; ALTER TABLE narrowed DROP v; TRUNCATE emptied");
      for (int id = 1; id <= 8; id++) {
        mysql.run(
            "USE kept; INSERT INTO log VALUES (%d); INSERT INTO unkept VALUES (%1$d)"
                .formatted(id));
        mirror.awaitCaughtUp(run);
      }

      run.until(
          () ->
              Stream.of(DELETED, DROPPED, TRUNCATED)
                  .allMatch(value -> filesWith(mirror, value).isEmpty()));
      run.until(() -> count(mirror, "log.files") < 6 && count(mirror, "log.snapshots") <= 3);
      run.terminate().exits(0);

      List.of("t", "narrowed", "emptied").forEach(mirror::assertEqual);
      assertThat(mirror.spark("SELECT COUNT(*), COUNT(DISTINCT id) FROM kept.log").lines())
          .containsExactly("8|8");
      assertThat(count(mirror, "unkept.files")).isEqualTo(8);
      assertThat(count(mirror, "unkept.snapshots")).isEqualTo(8);
    }
  }

  @Test
  void compactionsSideBySideLoseNoChange() {
    try (Mirror mirror =
            Mirror.of(
                    "abreast",
                    "CREATE TABLE t (id INT PRIMARY KEY, part INT, v INT); INSERT INTO t SELECT seq, seq DIV 10000, 0 FROM seq_0_to_79999")
                .append(
                    "tables: {abreast.t: {iceberg: {partition-by: [part], properties: {write.target-file-size-bytes: 400000}}}}");
        Run run = mirror.startWith("-XX:TieredStopAtLevel=1 -XX:ActiveProcessorCount=4", "run")) {
      for (int round = 0; round < 4; round++) {
        mirror.awaitCaughtUp(run);
        mysql.run("UPDATE abreast.t SET v = v + 1 WHERE id %% 5 = %d".formatted(round));
      }
      mirror.awaitCaughtUp(run);
      // A file with fewer deleted rows is left alone, and the load can end a file anywhere.
      String filesDue =
          "SELECT file_path FROM abreast.t.position_deletes GROUP BY file_path HAVING COUNT(*) >= 1000";
      run.until(() -> mirror.spark(filesDue).lines().isEmpty());
      assertThat(mirror.spark("SELECT operation FROM abreast.t.snapshots").lines())
          .contains("replace");
      assertThat(mirror.spark("SELECT COUNT(*), COUNT(DISTINCT id), SUM(v) FROM abreast.t").lines())
          .containsExactly("80000|80000|64000");
    }
  }

  private static int count(Mirror mirror, String table) {
    return Integer.parseInt(mirror.spark("SELECT COUNT(*) FROM kept." + table).lines().get(0));
  }

  private static List<Path> filesWith(Mirror mirror, String value) {
    try (Stream<Path> files = Files.walk(mirror.folder.resolve("warehouse"))) {
      return files.filter(file -> Files.isRegularFile(file) && text(file).contains(value)).toList();
    } catch (IOException | UncheckedIOException deletedMeanwhile) {
      return filesWith(mirror, value);
    }
  }

  /** A manifest is compressed, and has each column's least and greatest value. */
  private static String text(Path file) {
    try {
      if (!file.toString().endsWith(".avro")) {
        return Files.readString(file, ISO_8859_1);
      }
      try (var records =
          new DataFileStream<>(Files.newInputStream(file), new GenericDatumReader<>())) {
        StringBuilder text = new StringBuilder();
        records.forEach(text::append);
        return text.toString();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Test
  void aBoundedRunCompactsALedgerAndThatMovesNoHiveFile() {
    try (Mirror mirror =
        Mirror.of(
                "ledgers",
                "CREATE TABLE t (id INT PRIMARY KEY, v INT); INSERT INTO t SELECT seq, 0 FROM seq_1_to_8000")
            .withHive()
            .append("tables: {ledgers.t: {hive: {partition-by: {part: 'truncate(5000, id)'}}}}")) {
      mirror.sync();
      mysql.run("DELETE FROM ledgers.t WHERE id < 3000");
      mirror.sync();
      assertThat(mirror.spark("SELECT COUNT(*) FROM ledgers.t.delete_files").lines())
          .containsExactly("0");
      List<Path> files = mirror.hiveFiles("t", "id < 5000");

      mysql.run("DELETE FROM ledgers.t WHERE id = 8000");
      mirror.sync();
      assertThat(mirror.hiveFiles("t", "id < 5000")).isEqualTo(files);
      mirror.assertEqual("t");
      mirror.assertEqualInHive("t");
      Config config = mirror.read();
      try (Lake lake = Lakes.openReadOnly(config)) {
        assertThat(
                lake.find(lake.place(Store.HIVE, new TableName("ledgers", "t"), null))
                    .orElseThrow()
                    .snapshots())
            .anyMatch(snapshot -> snapshot.operation().equals("replace"));
      }
    }
  }
}
