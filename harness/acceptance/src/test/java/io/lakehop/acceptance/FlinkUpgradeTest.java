package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.lakehop.model.state.LakeState;
import io.lakehop.stack.FlinkClient;
import io.lakehop.stack.FlinkCluster;
import io.lakehop.stack.FlinkRelease;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/**
 * One pipeline with a mirror, a changelog and a stream in both targets. It starts on Flink 1.20,
 * and the same jars then carry it on on Flink 2.
 */
@Order(2)
@Tag("full")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class FlinkUpgradeTest {
  private static final String WRONG_PASSWORD = "s3cret-but-wr0ng";
  private static final String KAFKA_SECRET = "s3cret-0f-kafka";
  private static final String FLINK_SECRET = "s3cret-0f-flink";
  private static final String TABLES =
      """
      CREATE TABLE stock (id INT PRIMARY KEY, v INT, d DATE DEFAULT '2024-01-05');
      INSERT INTO stock (id, v) SELECT -CAST(seq AS SIGNED), 0 FROM seq_1_to_3000;
      CREATE TABLE counter (id INT PRIMARY KEY, n INT);
      INSERT INTO counter VALUES (1, 0)
      """;
  private static final String SETTINGS =
      """
      tables:
        moved.stock: {hive: {partition-by: {dt: day(d)}, partition-commit: {policies: [metastore, %s]}}}
        moved.counter: {mode: changelog}
      streams:
        moved.clicks: {topic: moved-clicks, format: json, columns: {n: int}}
      flink: {execution.checkpointing.dir: '%s', vendor.login: %s}
      """;

  private final Database mysql = Servers.mysql();
  private Mirror mirror;
  private Topic clicks;
  private Path config;
  private Flink flink;
  private String hop1;
  private String hop2;
  private Instant movedAt;

  /** Each round changes the mirror, and adds one row each to the changelog and the stream. */
  private int rounds;

  private interface Step {
    void run() throws Exception;
  }

  @BeforeAll
  void configure() {
    mirror = Mirror.of("moved", TABLES).withHive();
    mirror
        .inLake("jars: " + Jars.of(mirror.folder, GatedPolicy.class))
        .replace("commit-interval: 1s", "commit-interval: 2s")
        .replace("commit-interval: 1000ms", "commit-interval: 2s")
        .replace("  topics:", "  properties: {ssl.key.password: " + KAFKA_SECRET + "}\n  topics:")
        .append(
            SETTINGS.formatted(
                GatedPolicy.class.getName(),
                mirror.folder.resolve("checkpoints").toUri(),
                FLINK_SECRET));
    config = mirror.folder.resolve("lakehop.yaml");
    clicks = new Topic(mirror, "moved-clicks").create(2);
  }

  @AfterAll
  void stop() {
    flink.close();
    clicks.close();
    mirror.close();
  }

  @Test
  @Order(1)
  void onFlink1ItEndsEqualAfterAKillAndAStop() throws Exception {
    flink = session("flink-before", FlinkRelease.FLINK_1);
    submit(List.of(), List.of());
    awaitFlow();
    killStopAndCompare();
  }

  @Test
  @Order(2)
  void itMovesToFlink2WithItsSavepointsAndReadsNoTableAgain() throws Exception {
    Flink old = flink;
    underLoad(
        () -> {
          String first = old.stop(hop1, savepoints());
          String second = old.stop(hop2, savepoints());
          old.close();
          movedAt = Instant.now();
          flink = session("flink-after", FlinkRelease.FLINK_2);
          submit(List.of("-s", first), List.of("-s", second));
          awaitFlow();
          assertThat(flink.restoredFrom(hop1)).isEqualTo(first);
          assertThat(flink.restoredFrom(hop2)).isEqualTo(second);
        });
    assertThat(flink.get("/config").get("flink-version").asText()).startsWith("2.");
    assertThat(mirror.inBoth("SELECT n FROM @.counter WHERE _op = 'r'")).containsExactly("0");
  }

  @Test
  @Order(3)
  void onFlink2ItEndsEqualAfterAKillAndAStop() throws Exception {
    killStopAndCompare();
  }

  private void killStopAndCompare() throws Exception {
    underLoad(
        () -> {
          awaitFlow();
          assertThat(flink.parallelisms(hop2))
              .as("the reader with its writer, and the committer")
              .containsExactly("2", "2");
          flink.cluster.killTaskManager("first");
          flink.cluster.startTaskManager("second");
          until(
              () -> flink.isRunningWithout(hop1, "first") && flink.isRunningWithout(hop2, "first"));
          awaitFlow();
          flink.stop(hop2, savepoints());
          flink.cancel(hop1);
          submit(List.of(), List.of());
        });
    assertAllIsEqual();
  }

  @Test
  @Order(4)
  void onFlink2ItShowsMetricsCompactsAndRunsAUsersPolicy() throws Exception {
    until(
        () -> gauge(hop1, "stock.changes") > 0 && gauge(hop2, "clicks.target.hive.rows") == rounds);
    until(() -> coordinatorShows(hop1, "rows_arriving") && coordinatorShows(hop2, "rows_arriving"));

    String compactions =
        "SELECT COUNT(*) > 0 FROM moved.stock.snapshots WHERE operation = 'replace' AND committed_at > TIMESTAMP '%s'";
    underLoad(
        () -> until(() -> mirror.spark(compactions.formatted(movedAt)).lines().contains("true")));
    assertThat(flink.folder.resolve("second/calls")).content().contains("stock {dt=2024-01-05}");
  }

  private double gauge(String job, String suffix) throws Exception {
    String page = sourceOf(job) + "/metrics";
    for (String id : flink.get(page).findValuesAsText("id")) {
      if (id.contains(".lakehop.") && id.endsWith(suffix)) {
        JsonNode values = flink.get(page + "?get=" + URLEncoder.encode(id, StandardCharsets.UTF_8));
        return values.at("/0/value").asDouble();
      }
    }
    return Double.NaN;
  }

  private boolean coordinatorShows(String job, String metric) throws Exception {
    return flink.get(sourceOf(job) + "/jm-operator-metrics").toString().contains(metric);
  }

  private String sourceOf(String job) throws Exception {
    return "/jobs/" + job + "/vertices/" + flink.get("/jobs/" + job).at("/vertices/0/id").asText();
  }

  @Test
  @Order(5)
  void onFlink2OnlySqlAndDerivedTablesAreRefused() throws Exception {
    FlinkClient derive = flink.start("run", Flink.HOP_2, "derive", "-c", config);
    FlinkClient sql =
        flink.sql(
            Flink.HOP_2,
            """
            SET 'sql-client.execution.result-mode' = 'tableau';
            CREATE TABLE numbers (n INT) WITH ('connector' = 'datagen', 'fields.n.kind' = 'sequence', 'fields.n.start' = '4711', 'fields.n.end' = '4711');
            SELECT n * 2 FROM numbers;
            CREATE CATALOG lake WITH ('type' = 'lakehop', 'config' = '%s');
            """
                .formatted(config));

    assertThat(Flink.exits(derive, 1))
        .startsWith("error: Derived tables need Flink 1.20, and this is Flink 2.")
        .endsWith("Run `lakehop derive`, which brings its own Flink, or use a 1.20 cluster.\n");
    Flink.until(() -> sql.exitCode().isPresent());
    assertThat(sql.output())
        .contains(" 9422 |", "The lakehop catalog needs Flink 1.20", "Run `lakehop sql`");
  }

  @Test
  @Order(6)
  void onFlink2ItGoesOnAfterAResyncAndAReplay() throws Exception {
    mirror.resync("stock");
    awaitFlow();
    flink.cancel(hop2);
    mirror.spark("DELETE FROM moved.clicks WHERE n <= 3");
    mirror.start("replay", "--table", "moved.clicks", "--from", "earliest").exits(0);

    flink.cancel(hop1);
    writeARound();
    List<String> arguments = Flink.application(Flink.HOP_1, "io.lakehop.cdc.CdcToKafkaJob", config);
    try (Flink application =
        new Flink(
            "flink-after-application",
            FlinkRelease.FLINK_2,
            new FlinkCluster.Setup(1, List.of(), arguments))) {
      application.cluster.startTaskManager("only");
      Flink.until(application.cluster::hasEnded);
      assertNoSecretIn(application.logs());
    }
    FlinkClient rest = flink.start("run", Flink.HOP_2, "-c", config, "--until-caught-up");
    assertThat(Flink.exits(rest, 0)).contains("has finished");
    // No hop 1 runs now that could pass what other tests write to the binlog.
    assertTheLakeIsEqual();
  }

  @Test
  @Order(7)
  void flink2ShowsNoSecretAlsoAfterAFailure() throws Exception {
    Path denied =
        Files.writeString(
            mirror.folder.resolve("denied.yaml"),
            mirror.config().replace(Servers.PASSWORD, WRONG_PASSWORD));
    FlinkClient failed = flink.start("run", Flink.HOP_1, "-c", denied, "--skip-check");
    assertThat(Flink.exits(failed, 1)).contains("refused the login");
    assertThat(flink.state(Flink.jobOf(failed))).isEqualTo("FAILED");

    Map<String, String> shown = flink.allThatIsShown();
    assertThat(String.join("", shown.values())).contains("Access denied", "ssl.key.password");
    assertNoSecretIn(shown);
  }

  private static void assertNoSecretIn(Map<String, String> shown) {
    List<String> secrets = List.of(Servers.PASSWORD, WRONG_PASSWORD, KAFKA_SECRET, FLINK_SECRET);
    shown.forEach((place, text) -> assertThat(secrets).as(place).noneMatch(text::contains));
  }

  @Test
  @Order(8)
  void flink2UnloadsTheJobsThatHaveEnded() throws Exception {
    flink.assertEndedJobsAreGoneFrom(List.of("second", FlinkCluster.JOB_MANAGER));
  }

  private static Flink session(String name, FlinkRelease release) {
    Flink started = new Flink(name, release, FlinkCluster.Setup.session(4));
    started.cluster.startTaskManager("first");
    return started;
  }

  private Path savepoints() {
    return mirror.folder.resolve("savepoints");
  }

  private void submit(List<String> forHop1, List<String> forHop2) throws IOException {
    FlinkClient first = submit(Flink.HOP_1, forHop1);
    FlinkClient second = submit(Flink.HOP_2, forHop2);
    hop1 = Flink.jobOf(first);
    hop2 = Flink.jobOf(second);
  }

  private FlinkClient submit(Path jar, List<String> options) throws IOException {
    List<Object> arguments = new ArrayList<>(List.of("run", "-d", "-p", 2));
    arguments.addAll(options);
    arguments.addAll(List.of(jar, "-c", config));
    return flink.start(arguments.toArray());
  }

  private void underLoad(Step step) throws Exception {
    AtomicBoolean isOver = new AtomicBoolean();
    CompletableFuture<Void> load =
        CompletableFuture.runAsync(
            () -> {
              do {
                writeARound();
                LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
              } while (!isOver.get());
            },
            work -> new Thread(work).start());
    try {
      step.run();
    } finally {
      isOver.set(true);
      load.join();
    }
  }

  private void writeARound() {
    int n = ++rounds;
    mysql.run(
        "USE moved; INSERT INTO stock (id, v) VALUES (%d, 0); UPDATE stock SET v = v + 1 WHERE id %% 100 = -(%<d %% 100); DELETE FROM stock WHERE id = -%<d; UPDATE counter SET n = %<d"
            .formatted(n));
    clicks.send(n % 2, "{\"n\": " + n + "}");
  }

  /** Waits until what MySQL has now has reached both targets. */
  private void awaitFlow() {
    mirror.awaitCaughtUp(this::until);
  }

  private void assertAllIsEqual() {
    awaitFlow();
    assertTheLakeIsEqual();
  }

  private void assertTheLakeIsEqual() {
    until(
        () ->
            mirror.reports("clicks").stream()
                .map(LakeState::rows)
                .toList()
                .equals(List.of((long) rounds, (long) rounds)));
    mirror.assertEqual("stock");
    mirror.assertEqualInHive("stock");
    String eachOnce = "SELECT COUNT(*), COUNT(DISTINCT n), MIN(n), MAX(n) FROM @.";
    String expected = "%d|%<d|1|%<d".formatted(rounds);
    assertThat(mirror.inBoth(eachOnce + "counter WHERE _op = 'u'")).containsExactly(expected);
    assertThat(mirror.inBoth(eachOnce + "clicks")).containsExactly(expected);
  }

  private void until(Callable<Boolean> condition) {
    flink.until(List.of(hop1, hop2), condition);
  }
}
