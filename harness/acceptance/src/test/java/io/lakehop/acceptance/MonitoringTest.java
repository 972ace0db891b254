package io.lakehop.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.cli.print.StatusText;
import io.lakehop.kafka.control.ControlWriter;
import io.lakehop.kafka.status.StatusReader;
import io.lakehop.kafka.topic.Topics;
import io.lakehop.model.config.Store;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.LakeState;
import io.lakehop.model.state.Mark;
import io.lakehop.model.state.TableState;
import io.lakehop.stack.ModuleServer;
import io.lakehop.ui.StatusPage;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/**
 * The status page in a browser, the metrics as Prometheus gets them, and {@code status --max-lag}.
 */
class MonitoringTest {
  private static final String ODD = "<img src=x onerror=alert(1)> `lakehop run`";
  private static final String TABLES =
      """
      CREATE TABLE orders (id INT PRIMARY KEY, placed DATE);
      INSERT INTO orders VALUES (1, '2025-01-06'), (2, '2025-01-07');
      CREATE TABLE %s (a INT)
      """
          .formatted(TableName.quote(ODD));
  private static final Pattern METRIC = Pattern.compile("flink_\\w+");

  private final Database mysql = Servers.mysql();

  @Test
  void allThreeFollowAPipelineWhileItRunsAndAfterItIsKilled() throws Exception {
    int metrics = ModuleServer.choosePort();
    try (Mirror mirror =
            Mirror.of("watched", TABLES)
                .withHive()
                .append("tables: {watched.orders: {hive: {partition-by: {dt: day(placed)}}}}")
                .append(
                    "flink: {metrics.reporter.prom: {factory.class: org.apache.flink.metrics.prometheus.PrometheusReporterFactory, filterLabelValueCharacters: false, port: "
                        + metrics
                        + "}}");
        Browser browser = new Browser(mirror.folder)) {
      mysql.run("SET GLOBAL binlog_expire_logs_seconds = 86400");
      Run run = mirror.start("run");
      mirror.awaitCaughtUp(run);
      Run ui = mirror.start("ui", "--port", "0");
      mysql.run(
          "USE watched; ALTER TABLE orders ADD note TEXT; INSERT INTO orders VALUES (3, '2025-01-07', 'x')");
      mirror.awaitCaughtUp(run);

      run.until(
          () ->
              valueOf(
                      get("http://127.0.0.1:" + metrics),
                      "table_target_rows",
                      "table=\"watched.orders\"",
                      "target=\"hive\"")
                  == 3);
      run.until(
          () ->
              valueOf(
                      get("http://127.0.0.1:" + metrics),
                      "table_changes",
                      "table=\"watched.orders\"")
                  == 1);
      run.until(() -> get("http://127.0.0.1:" + metrics).contains("code=\"NO_KEY\""));
      String scrape = get("http://127.0.0.1:" + metrics);
      assertThat(valueOf(scrape, "table_blocked", "<img", "cdc-to-kafka")).isEqualTo(1);
      assertThat(valueOf(scrape, "binlog_headroom_seconds")).isBetween(86_000.0, 86_400.0);
      assertThat(
              METRIC
                  .matcher(Files.readString(Servers.HOME.resolve("compose/prometheus/alerts.yaml")))
                  .results())
          .isNotEmpty()
          .allSatisfy(name -> assertThat(scrape).contains("\n" + name.group() + "{"));

      ui.until(() -> ui.out().contains("until Ctrl-C"));
      String address = ui.out().replaceAll("(?s).*(http://\\S+).*", "$1");
      assertRunningPipelineIsShown(browser, ui, address);
      assertOnlyReadsByItsOwnNameAreServed(URI.create(address));

      run.close();
      ui.until(
          () ->
              browser.texts("#problem-list li").stream()
                  .anyMatch(text -> text.equals("Neither hop is running. lakehop run Copy")));
      assertThat(browser.complaints()).isEmpty();
      assertLagIsKnownWithNoJob(mirror);
      ui.terminate().exits(0);
      Flink.until(() -> !browser.texts("#failure").isEmpty());
    }
  }

  private static void assertRunningPipelineIsShown(Browser browser, Run ui, String address)
      throws Exception {
    browser.open(address);
    ui.until(
        () ->
            browser.texts("#tables tbody tr").stream()
                .anyMatch(row -> row.startsWith("watched.orders live mirror iceberg, hive 3 ")));
    ui.until(
        () -> browser.texts(".hop").stream().filter(text -> text.endsWith("running")).count() == 2);
    ui.until(
        () ->
            browser.texts("figure path").stream().filter(line -> line.contains("L")).count() == 4);
    assertThat(browser.texts("#tables tbody a"))
        .containsExactly("watched." + ODD, "watched.orders");
    assertThat(browser.texts("#problem-list li"))
        .anyMatch(
            text -> text.contains("It has no primary key") && text.endsWith("mysql.exclude."));
    assertThat(browser.texts("main img")).isEmpty();

    browser.click("a[href='#watched.orders']");
    ui.until(() -> browser.texts("#details tbody tr").size() == 2);
    assertThat(browser.texts("#details tbody tr"))
        .containsExactly("dt=2025-01-07 2 1 complete", "dt=2025-01-06 1 1 complete");
    assertThat(browser.texts("#details-body").get(0))
        .contains(
            "Version 2 added note text Version 1 2 columns, key id", " of data, 0 of deletes");
    browser.screenshot("table");
    browser.click("#details button");
  }

  private static void assertOnlyReadsByItsOwnNameAreServed(URI page) throws IOException {
    for (List<String> each :
        List.of(
            List.of("GET /api/status", "elsewhere.example", "403"),
            List.of("POST /api/status", "localhost", "405"),
            List.of("GET /../demo.yaml", "localhost", "404"))) {
      try (Socket socket = new Socket(page.getHost(), page.getPort())) {
        socket
            .getOutputStream()
            .write(
                "%s HTTP/1.0\r\nHost: %s\r\n\r\n"
                    .formatted(each.get(0), each.get(1))
                    .getBytes(UTF_8));
        assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
            .startsWith("HTTP/1.1 " + each.get(2));
      }
    }
  }

  /** Kafka is up to date, and holds an older change that the lake lacks. */
  private void assertLagIsKnownWithNoJob(Mirror mirror) throws IOException {
    mysql.run("USE watched; DROP TABLE " + TableName.quote(ODD));
    InProcess.catchUp(mirror);
    Run down = mirror.start("status", "--max-lag", "30m").exits(1);
    assertThat(down.out()).contains("Rows are not arriving. kafka-to-lake is not running.");
    assertThat(down.err()).isEmpty();
    mysql.run("DELETE FROM watched.orders WHERE id = 1; DO SLEEP(6)");
    InProcess.catchUp(mirror);
    Run status = mirror.start("status", "--max-lag", "5s", "--json").exits(1);
    assertThat(status.err()).matches("Past --max-lag 5s: watched.orders is \\d+[sm] behind.\n");
    assertThat(status.json().at("/tables/1/lag_seconds").asLong())
        .as("it counts from the change, and not from its arrival in Kafka")
        .isGreaterThanOrEqualTo(status.json().at("/tables/1/targets/0/wait_seconds").asLong() + 5);
  }

  /** The tables are only reports in the control topic, which is all that the list is made from. */
  private static Feed emptyFeed(String topic, int version, boolean isLoaded) {
    List<Long> none = List.of(0L);
    return new Feed(
        topic, "id", "g", Mode.MIRROR, version, none, none, false, isLoaded, null, 0, null);
  }

  @Test
  void threeHundredTablesCanBeSortedAndFiltered() throws Exception {
    try (Mirror mirror = new Mirror("crowd", mysql, "crowd");
        Topics topics = new Topics(mirror.read());
        ControlWriter reporter = new ControlWriter(mirror.kafka())) {
      topics.ensureControl();
      BinlogPosition position = new BinlogPosition("binlog.000001", 4);
      for (int i = 1; i <= 300; i++) {
        TableName table = new TableName("crowd", "t" + i);
        boolean isLoading = i % 100 == 50;
        boolean isBlocked = i % 10 == 7;
        Feed feed = emptyFeed("crowd.t" + i, i == 299 ? 2 : 1, !isLoading);
        reporter.report(
            new TableState(
                table,
                isBlocked
                    ? TableState.Phase.BLOCKED
                    : isLoading ? TableState.Phase.LOADING : TableState.Phase.LIVE,
                null,
                feed,
                position,
                null,
                isLoading
                    ? new TableState.Read(position, List.of(), List.of(), i, 1000, null)
                    : null,
                new TableState.Counts(i, 0, 0),
                null,
                null,
                null,
                null,
                null,
                isBlocked ? new Problem(ProblemCode.ROW_TOO_LARGE, "A row is too large.") : null));
        reporter.report(
            new LakeState(
                table,
                Store.ICEBERG,
                "g",
                List.of(0L),
                List.of(0L),
                1,
                i,
                0,
                0,
                0,
                null,
                null,
                false));
      }
      reporter.flush();
      try (StatusPage page =
              new StatusPage(mirror.read(), mirror.folder.resolve("lakehop.yaml"), 0);
          Browser browser = new Browser(mirror.folder)) {
        browser.open(page.address());
        Flink.until(() -> browser.texts("#tables tbody tr").size() == 300);
        assertThat(browser.texts("#tables tbody a"))
            .as("the blocked come first")
            .startsWith("crowd.t7", "crowd.t17");
        assertThat(browser.texts("#problem-list .command code"))
            .hasSize(31)
            .anyMatch(command -> command.startsWith("lakehop resync --table crowd.t297 -c "));
        browser.screenshot("crowd");

        browser.click("th button[value='4']");
        assertThat(browser.texts("#tables tbody a")).startsWith("crowd.t300", "crowd.t299");
        browser.click("#phases button[value='loading']");
        assertThat(browser.texts("#tables tbody td:nth-child(2)"))
            .containsExactly("loading 25%", "loading 15%", "loading 5%");
        browser.type("#filter", "T15");
        assertThat(browser.texts("#tables tbody a")).containsExactly("crowd.t150");
        browser.call("refresh");
        Flink.until(() -> browser.texts("#tables tbody a").equals(List.of("crowd.t150")));
        assertThat(browser.texts("th[aria-sort='descending']")).containsExactly("Lake rows");
        assertLinksAndCopying(browser, page.address());
        assertThat(browser.complaints()).isEmpty();
      }
    }
  }

  private static void assertLinksAndCopying(Browser browser, String address) throws Exception {
    browser.click("#problem-list .command button");
    Flink.until(() -> !browser.texts("#problem-list .command button").get(0).equals("Copy"));

    browser.open(address + "#crowd.nothing");
    Flink.until(
        () ->
            browser.texts(".banner").equals(List.of("This pipeline has no table crowd.nothing.")));
    browser.open(address + "?filter=t299");
    Flink.until(() -> browser.texts("#tables tbody a").size() == 1);
    assertThat(browser.texts("#tables tbody td:nth-child(2)").get(0)).contains("old columns");
    browser.click("#tables tbody a");
    Flink.until(() -> !browser.texts("#details-title").isEmpty());
    browser.click("#details button");
    Flink.until(() -> browser.evaluate("location.hash").asText().isEmpty());
    browser.call("back");
    assertThat(browser.evaluate("location.hash").asText())
        .as("one step back leaves the list")
        .isEqualTo("#crowd.nothing");

    browser.open(address + "#crowd." + "n".repeat(64));
    browser.resize(360);
    Flink.until(() -> !browser.texts("#unknown").isEmpty());
    assertThat(
            browser
                .evaluate(
                    "document.documentElement.scrollWidth - document.documentElement.clientWidth")
                .asInt())
        .isZero();
  }

  /** Each cause of a lag alone, from reports in the control topic. */
  @Test
  void aLagCountsFromADeadHopOneALongLoadOrAnOldEvent() {
    long hourAgo = System.currentTimeMillis() - Duration.ofHours(1).toMillis();
    BinlogPosition position = new BinlogPosition("binlog.000001", 4);
    try (Mirror mirror =
            new Mirror("lags", mysql, "lags")
                .append(
                    "streams: {lags.events: {topic: lags-events, format: csv, columns: {a: int}}}");
        Topic topic = new Topic(mirror, "lags-events");
        Topics topics = new Topics(mirror.read());
        ControlWriter reporter = new ControlWriter(mirror.kafka())) {
      topics.ensureControl();
      topic.create(1);
      assertThat(breaches(mirror))
          .containsExactly("cdc-to-kafka has not run yet.", "lags.events has not run yet.");

      for (TableState.Phase phase :
          List.of(TableState.Phase.LIVE, TableState.Phase.LOADING, TableState.Phase.RETIRED)) {
        reporter.report(
            new TableState(
                new TableName("lags", phase.name()),
                phase,
                null,
                null,
                position,
                null,
                null,
                new TableState.Counts(0, 0, 0),
                null,
                phase == TableState.Phase.LOADING ? hourAgo : null,
                null,
                null,
                null,
                null));
      }
      reporter.report(
          new LakeState(
              new TableName("lags", "events"),
              Store.ICEBERG,
              "id",
              List.of(0L),
              List.of(0L),
              1,
              0,
              0,
              0,
              0,
              null,
              null,
              false));
      reporter.report(new Mark(position, System.currentTimeMillis(), 0, 0));
      reporter.flush();
      assertThat(breaches(mirror)).containsExactly("lags.LOADING is 60m behind.");

      reporter.report(new Mark(position, hourAgo, 0, 0));
      reporter.flush();
      try (KafkaProducer<byte[], byte[]> producer = mirror.kafka().plainProducer()) {
        mirror
            .kafka()
            .get(
                producer.send(
                    new ProducerRecord<>("lags-events", 0, hourAgo, null, new byte[] {'1'})));
      }
      assertThat(breaches(mirror))
          .containsExactly(
              "lags.LIVE is 60m behind.",
              "lags.LOADING is 60m behind.",
              "lags.events is 60m behind.");
    }
  }

  private static List<String> breaches(Mirror mirror) {
    try (StatusReader reader = new StatusReader(mirror.read(), true)) {
      return StatusText.breaches(reader.read(), true, Duration.ofMinutes(30));
    }
  }

  private static String get(String address) throws IOException {
    try (InputStream page = URI.create(address).toURL().openStream()) {
      return new String(page.readAllBytes(), UTF_8);
    }
  }

  /** That of the series which has all these in its labels, or NaN. */
  private static double valueOf(String scrape, String metric, String... labels) {
    return scrape
        .lines()
        .filter(
            line ->
                line.startsWith("flink_taskmanager_job_task_operator_lakehop_" + metric + "{")
                    && Stream.of(labels).allMatch(line::contains))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
        .findFirst()
        .orElse(Double.NaN);
  }
}
