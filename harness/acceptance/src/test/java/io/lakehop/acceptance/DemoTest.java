package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakehop.model.text.ShellQuoting;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** A new user's first steps, from the unpacked tarball. */
@DisabledIfSystemProperty(named = "lakehop.skipTarball", matches = "true")
class DemoTest {
  private static final String CONFIG = "lakehop-demo/lakehop.yaml";

  private static Tarball tarball;
  private static List<String> unpacked;

  @BeforeAll
  static void install(@TempDir Path dir) throws IOException, InterruptedException {
    tarball = Tarball.install(dir);
    unpacked = tarball.files();
  }

  @AfterEach
  void nothingWasWrittenToTheInstallation() throws IOException {
    assertThat(tarball.files()).isEqualTo(unpacked);
  }

  @Test
  void endsVerifiedAndLeavesNoProcessBehind() {
    Path folder = Servers.folder("demo");
    try (Run demo = tarball.start(folder, "demo", "--keep", "--hive")) {
      demo.until(() -> demo.out().contains(" verify -c "));
      assertThat(demo.out())
          .contains("Orders by day", "Verified: the lake equals MySQL in 5 tables")
          .contains(
              "Up until Ctrl-C",
              "The status page is at http://127.0.0.1:",
              ShellQuoting.word(tarball.launcher().toString()) + " sql ");
      assertThat(demo.out())
          .containsPattern("dt=2025-01-06 +1 +[\\d,]+ +yes")
          .containsPattern("EACH CARD BALANCES\n +[1-9]\\d* +([\\d,.]+) +\\1 +yes")
          .containsPattern("shop.orders +hive .* equal");
      assertThat(demo.err()).containsPattern("[\\d,]+ rows/s").doesNotContain("SLF4J");
      List<ProcessHandle> servers = demo.descendants();
      assertThat(servers).hasSizeGreaterThanOrEqualTo(3);

      try (Run status = tarball.start(folder, "status", "-c", CONFIG)) {
        assertThat(status.exits(0).out())
            .containsPattern("shop.orders +live")
            .containsPattern("shop.daily_revenue +live +iceberg +\\d");
      }
      String join =
          "SELECT SUM(c.balance - e.total) = 0 AS balances FROM shop.gift_cards /*+ OPTIONS('tag'='demo') */ c "
              + "JOIN (SELECT card_id, SUM(amount) AS total FROM shop.gift_card_entries /*+ OPTIONS('tag'='demo') */ GROUP BY card_id) e ON e.card_id = c.id";
      try (Run sql = tarball.start(folder, "sql", "-c", CONFIG, "--format", "csv", join)) {
        assertThat(sql.exits(0).out().lines()).containsExactly("balances", "true");
      }
      // The generator and the broker both take their codecs from hop 1's jar.
      for (String codec : List.of("lz4", "snappy", "zstd")) {
        String setting = "--producer=compression.type=" + codec;
        try (Run load =
            tarball.startGenerator(folder, "clicks", "-c", CONFIG, "--count=100", setting)) {
          assertThat(load.exits(0).err()).doesNotContain("SLF4J");
        }
      }
      demo.terminate().exits(0);
      await().atMost(Run.PATIENCE).until(() -> servers.stream().noneMatch(ProcessHandle::isAlive));
    }
  }

  @Test
  @Tag("full")
  void mirrorsADatabaseIntoAHiveCatalogOnS3() {
    try (Mirror mirror =
            Mirror.of(
                    "packaged",
                    "CREATE TABLE t (id INT PRIMARY KEY, city VARCHAR(9)); INSERT INTO t VALUES (1, 'Oslo'), (2, 'Lima')")
                .onS3()
                .inHiveCatalog(Servers.metastore().uri(), "s3://lake/packaged");
        Run run = tarball.start(mirror.folder, "run")) {
      mirror.awaitCaughtUp(run);
      Servers.mysql()
          .run("USE packaged; UPDATE t SET city = '東京' WHERE id = 1; DELETE FROM t WHERE id = 2");
      mirror.awaitCaughtUp(run);
      run.terminate().exits(0);
      assertThat(mirror.spark("SELECT * FROM packaged.t").lines()).containsExactly("1|東京");
    }
  }

  /**
   * Each hop's jar must run alone. The broker needs its own Kafka client and Scala, and the
   * connectors their own Hive and binlog client.
   */
  @Test
  void holdsNoLargeLibraryTwice() throws IOException {
    Map<String, Long> repeatedBytes = tarball.repeatedBytes();
    repeatedBytes
        .keySet()
        .removeIf(
            jar ->
                jar.matches(
                    "jobs/kafka-to-lake.jar|sql/connectors.jar|local-stack/kafka/lib/(kafka-clients|scala-library)-.*"));
    assertThat(repeatedBytes)
        .allSatisfy((jar, bytes) -> assertThat(bytes).as(jar).isLessThan(1_000_000));
  }

  @Test
  void holdsTheJobsTheDocsAndTheLicences() {
    assertThat(
            List.of(
                "jobs/cdc-to-kafka.jar",
                "jobs/kafka-to-lake.jar",
                "jobs/load-generator.jar",
                "README.md",
                "docs/guides/install.md",
                "LICENSE",
                "NOTICE",
                "licenses/THIRD-PARTY.txt",
                "licenses/mysql-connector-j/LICENSE",
                "local-stack/kafka/licenses/THIRD-PARTY.txt",
                "local-stack/metastore/licenses/THIRD-PARTY.txt"))
        .allSatisfy(file -> assertThat(tarball.home().resolve(file)).isNotEmptyFile());
  }
}
