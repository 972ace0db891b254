package io.lakehop.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.iceberg.metastore.MetastoreClient;
import io.lakehop.model.error.ProblemCode;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.api.LockComponent;
import org.apache.hadoop.hive.metastore.api.LockLevel;
import org.apache.hadoop.hive.metastore.api.LockRequest;
import org.apache.hadoop.hive.metastore.api.LockType;
import org.apache.hadoop.hive.metastore.api.UnlockRequest;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * A table whose catalog or storage fails is blocked with the cause, holds up no other, and goes on
 * by itself.
 */
class TableIsolationTest {
  private static final String TABLES =
      "CREATE TABLE fine (id INT PRIMARY KEY); CREATE TABLE a LIKE fine; CREATE TABLE b LIKE fine; "
          + insert(1);

  private final Database mysql = Servers.mysql();

  private static String insert(int id) {
    return "INSERT INTO a VALUES (%1$d); INSERT INTO b VALUES (%1$d); INSERT INTO fine VALUES (%1$d)"
        .formatted(id);
  }

  @Test
  void aFolderThatIsAFileAndACallThatHangs() throws Exception {
    try (Mirror mirror = Mirror.of("isolated", TABLES)) {
      Run run = mirror.start("run");
      mirror.awaitCaughtUp(run);
      Path tables = mirror.folder.resolve("warehouse/isolated");
      try (AutoCloseable file = TableFaults.blockFolder(tables.resolve("a"));
          AutoCloseable pipe = TableFaults.hang(tables.resolve("b"))) {
        assertOthersGoOn(
            mirror,
            run,
            "isolated",
            Map.of("a", ProblemCode.WRITE_FAILED, "b", ProblemCode.CALL_HUNG));
        assertThat(mirror.start("status").exits(1).out())
            .contains(
                "isolated.a is blocked. Writing it failed",
                "isolated/a/data",
                "isolated.b is blocked. It has waited for its storage");
      }
      assertAllGoOn(mirror, run);
    }
  }

  @Test
  @Tag("full")
  void aRefusalOfTheCatalogOrOfTheStorage() throws Exception {
    try (HttpRelay catalog = new HttpRelay(Servers.restCatalog().uri());
        HttpRelay s3 = new HttpRelay(Servers.s3().endpoint());
        Mirror mirror =
            Mirror.of("forbidden", TABLES)
                .onS3()
                .replace(Servers.s3().endpoint(), s3.uri())
                .inCatalog(Map.of("type", "rest", "uri", catalog.uri()))) {
      Run run = mirror.start("run");
      mirror.awaitCaughtUp(run);
      catalog.answer(
          request ->
              Optional.of(
                      new HttpRelay.Answer(
                          403,
                          "{\"error\": {\"message\": \"not for you\", \"type\": \"ForbiddenException\", \"code\": 403}}"))
                  .filter(
                      any ->
                          request.getRequestMethod().equals("POST")
                              && request.getRequestURI().getPath().endsWith("/tables/a")));
      s3.answer(
          request ->
              Optional.of(
                      new HttpRelay.Answer(
                          403,
                          "<Error><Code>QuotaExceeded</Code><Message>over its quota</Message></Error>"))
                  .filter(
                      any ->
                          request.getRequestMethod().equals("PUT")
                              && request.getRequestURI().getPath().contains("/forbidden/b/")));
      assertOthersGoOn(
          mirror,
          run,
          "forbidden",
          Map.of("a", ProblemCode.WRITE_FAILED, "b", ProblemCode.WRITE_FAILED));
      run.until(() -> run.err().contains("not for you") && run.err().contains("over its quota"));
      catalog.passAll();
      s3.passAll();
      assertAllGoOn(mirror, run);
    }
  }

  @Test
  @Tag("full")
  void manifestsWhoseWritesHang() throws Exception {
    try (HttpRelay s3 = new HttpRelay(Servers.s3().endpoint());
        Mirror mirror =
            Mirror.of("manifests", TABLES)
                .onS3()
                .replace(Servers.s3().endpoint(), s3.uri())
                .inCatalog(Map.of("type", "rest", "uri", Servers.restCatalog().uri()))) {
      Run run = mirror.startWith("-XX:ActiveProcessorCount=2", "run");
      mirror.awaitCaughtUp(run);
      CompletableFuture<Optional<HttpRelay.Answer>> mended = new CompletableFuture<>();
      s3.answer(
          request ->
              request.getRequestMethod().equals("PUT")
                      && request
                          .getRequestURI()
                          .getPath()
                          .matches(".*/manifests/[ab]/metadata/.*-m\\d+\\.avro")
                  ? mended.join()
                  : Optional.empty());
      try {
        assertOthersGoOn(
            mirror,
            run,
            "manifests",
            Map.of("a", ProblemCode.CALL_HUNG, "b", ProblemCode.CALL_HUNG));
        assertThat(run.err()).doesNotContain("manifests.fine is blocked");
      } finally {
        mended.complete(Optional.empty());
      }
      assertAllGoOn(mirror, run);
    }
  }

  @Test
  @Tag("full")
  void aLockThatNeverComes() {
    try (Mirror mirror = Mirror.of("lockedout", TABLES)) {
      mirror.inHiveCatalog(
          Servers.metastore().uri(), mirror.folder.resolve("warehouse").toString());
      Run run = mirror.start("run");
      mirror.awaitCaughtUp(run);
      try (MetastoreClient metastore =
          new MetastoreClient(Servers.metastore().uri(), new Configuration(), "test")) {
        LockComponent table = new LockComponent(LockType.EXCLUSIVE, LockLevel.TABLE, "lockedout");
        table.setTablename("a");
        long lock =
            metastore.call(
                thrift ->
                    thrift
                        .lock(new LockRequest(List.of(table), "someone", "elsewhere"))
                        .getLockid());
        assertOthersGoOn(mirror, run, "lockedout", Map.of("a", ProblemCode.CALL_HUNG));
        run.until(() -> run.err().contains("It has waited for the metastore's lock"));
        metastore.run(thrift -> thrift.unlock(new UnlockRequest(lock)));
      }
      assertAllGoOn(mirror, run);
    }
  }

  @Test
  void aRunThatIsToEndDoesSoWithABacklogBehindABlockedTable() {
    try (Mirror mirror =
            Mirror.ofStreams("backlogged")
                .append(
                    "  backlogged.s: {topic: backlogged, format: csv, columns: {n: int}, on-error: block, targets: [iceberg]}");
        Topic topic = new Topic(mirror, "backlogged").create(1).send(0, "1", "one")) {
      topic.send(0, Collections.nCopies(8, "2".repeat(500_000)).toArray(String[]::new));
      mirror.syncAllowingBlocks();
      assertThat(mirror.reports("s").get(0))
          .matches(
              report -> report.rows() == 1 && report.problem().code() == ProblemCode.BAD_RECORD);
    }
  }

  @Test
  @Tag("full")
  void aStopWaitsForASlowCommit() throws Exception {
    try (Mirror mirror = Mirror.of("slowstop", TABLES)) {
      Run run = mirror.start("run");
      mirror.awaitCaughtUp(run);
      try (AutoCloseable pipe = TableFaults.hang(mirror.folder.resolve("warehouse/slowstop/a"))) {
        mysql.run("USE slowstop; " + insert(2));
        run.until(() -> mirror.reports("a").get(0).problem() != null);
        run.terminate();
        Instant late = Instant.now().plusSeconds(35);
        run.until(() -> Instant.now().isAfter(late));
      }
      run.exits(0);
      mirror.assertEqual("a");
    }
  }

  private void assertOthersGoOn(
      Mirror mirror, Run run, String database, Map<String, ProblemCode> blocked) {
    mysql.run("USE %s; %s".formatted(database, insert(2)));
    blocked.forEach(
        (table, code) ->
            run.until(
                () ->
                    Optional.ofNullable(mirror.reports(table).get(0).problem())
                        .filter(problem -> problem.code() == code)
                        .isPresent()));
    for (int id = 3; id <= 5; id++) {
      long rows = id;
      mysql.run("USE %s; %s".formatted(database, insert(id)));
      run.until(() -> mirror.reports("fine").get(0).rows() == rows);
      blocked
          .keySet()
          .forEach(
              table ->
                  assertThat(mirror.reports(table).get(0).problem())
                      .as("the problem of %s between its attempts", table)
                      .isNotNull());
    }
  }

  private static void assertAllGoOn(Mirror mirror, Run run) {
    run.until(
        () ->
            mirror.status().tables().stream()
                .allMatch(table -> table.problem() == null && table.lakeRows() == 5));
    assertThat(run.terminate().exits(0).err())
        .contains("is no longer blocked")
        .doesNotContain("will try again");
    List.of("a", "b", "fine").forEach(mirror::assertEqual);
  }

  @Test
  void recordsThatZstdHasShrunkDoNotFillTheHeap() {
    try (Mirror mirror =
            Mirror.ofStreams("squeezed")
                .append(
                    "  squeezed.big: {topic: squeezed-big, format: csv, columns: {n: int, text: string}, targets: [iceberg]}");
        Topic topic = new Topic(mirror, "squeezed-big").create(1);
        KafkaProducer<byte[], byte[]> producer =
            mirror.kafka().producer(Map.of("compression.type", "zstd"), Map.of())) {
      String text = "z".repeat(900_000);
      IntStream.range(0, 600)
          .forEach(
              n ->
                  producer.send(
                      new ProducerRecord<>("squeezed-big", (n + "," + text).getBytes(UTF_8))));
      producer.flush();
      assertThat(mirror.startWith("-Xmx400m", "run", "--until-caught-up").exits(0).err())
          .doesNotContain("will try again");
      assertThat(
              mirror.spark("SELECT COUNT(*), COUNT(DISTINCT n), MAX(n) FROM squeezed.big").lines())
          .containsExactly("600|600|599");
    }
  }
}
