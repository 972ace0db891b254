package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.mysql.cj.jdbc.Driver;
import io.lakehop.cdc.job.CdcToKafka;
import io.lakehop.flink.Hop;
import io.lakehop.lake.job.KafkaToLake;
import io.lakehop.load.run.Limits;
import io.lakehop.load.shop.Report;
import io.lakehop.load.shop.ShopWorkload;
import io.lakehop.load.shop.Traffic;
import io.lakehop.model.config.ConfigReader;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.TableState;
import io.lakehop.stack.FlinkClient;
import io.lakehop.stack.FlinkCluster;
import io.lakehop.verify.check.Plan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/**
 * Both jars on a session cluster of two TaskManagers. One pipeline runs from the first test on, and
 * the last two look at what all the jobs before them left.
 */
@Order(2)
@Tag("full")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class FlinkClusterTest {
  private static final List<String> TABLES = List.of("customers", "products", "orders");
  private static final String TOTALS =
      "SELECT status, COUNT(*) AS n, SUM(amount) AS total FROM `cluster`.orders GROUP BY status";
  private static final String WRONG_PASSWORD = "s3cret-but-wr0ng";
  private static final String KAFKA_SECRET = "s3cret-0f-kafka";
  private static final String FLINK_SECRET = "s3cret-0f-flink";

  private final Database mysql = Servers.mysql();
  private final AtomicBoolean stopLoad = new AtomicBoolean();
  private final ShopWorkload shop = mysql.shop("cluster");
  private Flink flink;
  private Mirror mirror;
  private Path config;
  private String hop1;
  private String hop2;

  @BeforeAll
  void submitAPipeline() throws Exception {
    flink = new Flink("flink", FlinkCluster.Setup.session(4));
    Stream.of("first", "second").parallel().forEach(flink.cluster::startTaskManager);

    shop.fill(5_000, progress -> {});
    mirror = configured(new Mirror("cluster", mysql, "cluster"));
    config = mirror.folder.resolve("lakehop.yaml");

    FlinkClient first = flink.start("run", "-d", Flink.HOP_1, "-c", config);
    FlinkClient second = flink.start("run", "-d", "-p", 4, Flink.HOP_2, "-c", config);
    hop1 = Flink.jobOf(first);
    hop2 = Flink.jobOf(second);
  }

  /** Its JDBC catalog needs a driver that only {@code lake.jars} brings to the cluster. */
  private Mirror configured(Mirror plain) throws Exception {
    Map<String, String> catalog = new HashMap<>();
    catalog.put("type", "jdbc");
    catalog.put("uri", "jdbc:mysql://127.0.0.1:" + mysql.server().port() + "/cluster_catalog");
    catalog.put("jdbc.user", "root");
    catalog.put("jdbc.password", mysql.server().rootPassword());
    catalog.put("warehouse", "file:" + plain.folder.resolve("warehouse"));
    mysql.create("cluster_catalog", "");
    catalog.put("name", Spark.catalog(catalog, "SELECT current_catalog()").lines().get(0));
    Path driver = Path.of(Driver.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    return plain
        .withHive()
        .inCatalog(catalog)
        .inLake("jars: " + driver)
        .replace("commit-interval: 1s", "commit-interval: 3s")
        .replace("commit-interval: 1000ms", "commit-interval: 4s")
        .replace(
            "topics: {partitions: 2}",
            "topics: {partitions: 4}\n  properties: {ssl.key.password: " + KAFKA_SECRET + "}")
        .append("flink:")
        .append("  execution.checkpointing.dir: file:" + plain.folder.resolve("checkpoints"))
        .append("  vendor.login: " + FLINK_SECRET)
        .append("derived: {cluster.totals: {key: status, sql: '" + TOTALS + "'}}");
  }

  @AfterAll
  void stop() {
    stopLoad.set(true);
    flink.close();
    mirror.close();
  }

  @Test
  @Order(1)
  void aMistakeIsToldAsTheCommandTellsIt() throws Exception {
    Path misfit =
        variant(
            "misfit.yaml",
            "\nflink:",
            "\nstreams: {web.clicks: {topic: clicks, format: tsv, columns: {uid: int}, iceberg: {partition-by: [day(ts)]}}}\nflink:");
    Path misspelt = variant("misspelt.yaml", "chunk-rows", "chunck-rows");
    Path denied = variant("denied.yaml", Servers.PASSWORD, WRONG_PASSWORD);
    FlinkClient help = flink.start("run", Flink.HOP_1, "--help");
    FlinkClient unfit = flink.start("run", Flink.HOP_2, "-c", misfit);
    FlinkClient unread = flink.start("run", Flink.HOP_1, "-c", misspelt);
    FlinkClient refused = flink.start("run", Flink.HOP_1, "-c", denied);
    FlinkClient failed = flink.start("run", Flink.HOP_1, "-c", denied, "--skip-check");

    assertThat(Flink.exits(help, 0)).contains("flink run cdc-to-kafka.jar", "--until-caught-up");
    assertThat(Flink.exits(unfit, 1)).isEqualTo(commandsError(new KafkaToLake(), misfit));
    assertThat(Flink.exits(unread, 1)).isEqualTo(commandsError(new CdcToKafka(), misspelt));
    String denial = commandsError(new CdcToKafka(), denied);
    assertThat(Flink.exits(refused, 1)).isEqualTo(denial);
    assertThat(Flink.exits(failed, 1)).endsWith(denial);
    assertThat(flink.state(Flink.jobOf(failed))).isEqualTo("FAILED");
  }

  /** What the hop's {@code lakehop} command prints. */
  private static String commandsError(Hop hop, Path file) {
    LakehopException failure =
        catchThrowableOfType(
            LakehopException.class,
            () -> Plan.make(ConfigReader.read(file, hop.parts())).refuseConfigMistakes());
    return "error: " + failure.getMessage() + "\n";
  }

  private Path variant(String name, String from, String to) throws IOException {
    return Files.writeString(mirror.folder.resolve(name), mirror.config().replace(from, to));
  }

  /** Compose's pipeline has the Hive catalog and S3, and shares every server with the first. */
  @Test
  @Order(2)
  void composesServicesRunBesideAnotherPipeline() throws Exception {
    try (ComposeRehearsal compose = new ComposeRehearsal(flink)) {
      assertThat(compose.isHealthy("taskmanager")).isTrue();
      assertThat(compose.isHealthy("cdc-to-kafka")).isFalse();
      FlinkClient toLake = compose.startHop("kafka-to-lake");
      compose.succeeds("fill", compose.startGenerator("fill"));
      FlinkClient toKafka = compose.startHop("cdc-to-kafka");
      Process generator = compose.startGenerator("generator");
      List<String> jobs = List.of(Flink.jobOf(toKafka), Flink.jobOf(toLake));
      flink.until(
          jobs, () -> compose.isHealthy("cdc-to-kafka") && compose.isHealthy("kafka-to-lake"));
      shop.change(
          Limits.atRate(100).withDuration(Duration.ofSeconds(1)),
          Traffic.USUAL,
          () -> false,
          progress -> {});
      flink.until(jobs, compose::isFlowing);
      generator.destroy();
      compose.succeeds("generator", generator);

      assertThat(compose.lakehop("status")).containsPattern("shop.orders +live");
      assertThat(compose.lakehop("verify"))
          .containsPattern("shop.orders +iceberg .* equal")
          .containsPattern("shop.orders +hive .* equal");
      String count = "SELECT COUNT(*), SUM(quantity) FROM shop.orders";
      assertThat(
              Spark.catalog(Map.of("type", "hive", "uri", Servers.metastore().uri()), count).rows())
          .isEqualTo(mysql.query(count));

      toKafka.close();
      Flink.until(() -> flink.state(jobs.get(0)).equals("CANCELED"));
      assertThat(compose.isHealthy("cdc-to-kafka")).isFalse();
      assertThat(compose.isHealthy("kafka-to-lake")).isTrue();
      toLake.close();
      Flink.until(() -> flink.state(jobs.get(1)).equals("CANCELED"));
    }
    assertThat(List.of(flink.state(hop1), flink.state(hop2))).containsOnly("RUNNING");
  }

  @Test
  @Order(3)
  void endsEqualAfterALostTaskManagerASavepointAndStops() throws Exception {
    CompletableFuture<Report> load =
        CompletableFuture.supplyAsync(
            () -> shop.change(Limits.atRate(100), Traffic.USUAL, stopLoad::get, progress -> {}));
    awaitFlow();
    assertThat(flink.parallelisms(hop2)).containsOnly("4");
    assertThat(flink.hosts(hop2)).containsExactly("first", "second");
    assertThat(mirror.folder.resolve("checkpoints").resolve(hop2))
        .isDirectoryRecursivelyContaining("glob:**/_metadata");

    FlinkClient deriver = flink.start("run", Flink.HOP_2, "derive", "-c", config);
    until(() -> deriver.output().contains("cluster.totals is up to date"));

    String victim = flink.hosts(hop1).iterator().next();
    flink.cluster.killTaskManager(victim);
    flink.cluster.startTaskManager("third");
    until(() -> flink.isRunningWithout(hop1, victim) && flink.isRunningWithout(hop2, victim));
    awaitFlow();

    String savepoint = flink.stop(hop2, mirror.folder.resolve("savepoints"));
    awaitCaptured();
    hop2 =
        Flink.jobOf(flink.start("run", "-d", "-p", 3, "-s", savepoint, Flink.HOP_2, "-c", config));

    flink.cancel(hop1);
    awaitApplied();
    assertThat(flink.parallelisms(hop2)).containsOnly("3");
    assertThat(flink.restoredFrom(hop2)).isEqualTo(savepoint);

    stopLoad.set(true);
    assertThat(load.join().deleted()).isPositive();
    FlinkClient rest = flink.start("run", Flink.HOP_1, "-c", config, "--until-caught-up");
    assertThat(Flink.exits(rest, 0)).contains("has finished");
    awaitApplied();
    TABLES.forEach(mirror::assertEqual);
    TABLES.forEach(mirror::assertEqualInHive);

    long applied = System.currentTimeMillis();
    until(
        () ->
            mirror.log().derived(new TableName("cluster", "totals")).orElseThrow().asOf()
                > applied);
    assertThat(mirror.spark("SELECT * FROM cluster.totals").rows())
        .containsExactlyInAnyOrderElementsOf(mysql.query(TOTALS));
    assertThat(deriver.output()).containsOnlyOnce("is being computed");
    deriver.close();
  }

  /** Waits until what MySQL has now has reached both targets. */
  private void awaitFlow() {
    awaitCaptured();
    awaitApplied();
  }

  private void awaitCaptured() {
    BinlogPosition end = mysql.position();
    until(
        () ->
            mirror.log().own().mark().filter(mark -> mark.position().hasReached(end)).isPresent()
                && mirror.log().tables().stream().allMatch(state -> state.read() == null));
  }

  private void awaitApplied() {
    for (TableState sent : mirror.log().tables()) {
      until(
          () ->
              mirror.log().lakeStates(sent).stream()
                      .filter(lake -> sent.feed().remainingAfter(lake.shownOffsets()) == 0)
                      .count()
                  == 2);
    }
  }

  private void until(Callable<Boolean> condition) {
    flink.until(List.of(hop1, hop2), condition);
  }

  @Test
  @Order(4)
  void noSecretIsInAnyLogOrPageAlsoAfterFailures() throws Exception {
    List<String> secrets =
        List.of(
            Servers.PASSWORD,
            WRONG_PASSWORD,
            KAFKA_SECRET,
            FLINK_SECRET,
            mysql.server().rootPassword(),
            "capture-secret",
            "lake-secret");
    Map<String, String> shown = flink.allThatIsShown();
    assertThat(String.join("", shown.values())).contains("Access denied", "ssl.key.password");
    shown.forEach((place, text) -> assertThat(secrets).as(place).noneMatch(text::contains));
  }

  @Test
  @Order(5)
  void jobsThatHaveEndedLeaveNoThreadsAndAreUnloaded() throws Exception {
    List<String> processes = new ArrayList<>(flink.hosts(hop2));
    assertThat(flink.holdersOfJobsIn(processes.get(0))).as("while it runs").isNotEmpty();
    processes.add(FlinkCluster.JOB_MANAGER);
    flink.cancel(hop2);
    flink.assertEndedJobsAreGoneFrom(processes);
  }
}
