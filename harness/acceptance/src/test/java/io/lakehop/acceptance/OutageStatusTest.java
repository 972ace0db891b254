package io.lakehop.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.model.error.ProblemCode;
import io.lakehop.stack.KafkaBroker;
import io.lakehop.stack.ModuleServer;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** {@code status}, the page and the metrics say that rows are not arriving, where, and why. */
class OutageStatusTest {
  private final int metrics = ModuleServer.choosePort();

  @Test
  void noneStaysGreenWhileAServerIsAway() throws Exception {
    KafkaBroker kafka = KafkaBroker.start(Servers.folder("outages-kafka"));
    Servers.mysql()
        .create("outages", "CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)");
    int port = Servers.mysql().server().port();
    try (TcpRelay mysql = new TcpRelay(port);
        TcpRelay metastore = new TcpRelay(URI.create(Servers.metastore().uri()).getPort());
        Mirror mirror =
            new Mirror("outages", Servers.mysql(), "outages", kafka)
                .withHive()
                .withoutIceberg()
                .replace("port: " + port, "port: " + URI.create(mysql.uri()).getPort())
                .replace(Servers.metastore().uri(), metastore.uri())
                .append(
                    "flink: {restart-strategy.exponential-delay.max-backoff: 2 s, metrics.reporter.prom: {factory.class: org.apache.flink.metrics.prometheus.PrometheusReporterFactory, filterLabelValueCharacters: false, port: "
                        + metrics
                        + "}}");
        Browser browser = new Browser(mirror.folder)) {
      Run run = mirror.start("run");
      mirror.awaitCaughtUp(run);
      Run ui = mirror.start("ui", "--port", "0");
      ui.until(() -> ui.out().contains("until Ctrl-C"));
      browser.open(ui.out().replaceAll("(?s).*(http://\\S+).*", "$1"));
      awaitGreen(run, browser);

      mysql.set(TcpRelay.State.FROZEN);
      awaitRed(
          run, browser, "cdc-to-kafka", ProblemCode.MYSQL_AWAY, "cdc-to-kafka is stuck. MySQL at");
      mysql.set(TcpRelay.State.CUT);
      awaitRed(run, browser, "cdc-to-kafka", ProblemCode.MYSQL_AWAY, "Can't reach MySQL");
      assertThat(mirror.start("status").exits(1).out())
          .contains(
              "Rows are not arriving. cdc-to-kafka has failed", "Can't reach MySQL", "stalled")
          .doesNotContain("live");
      mysql.set(TcpRelay.State.OPEN);

      metastore.set(TcpRelay.State.CUT);
      Servers.mysql().run("INSERT INTO outages.t VALUES (2)");
      awaitRed(
          run, browser, "kafka-to-lake", ProblemCode.LAKE_AWAY, "Can't reach a Hive metastore");
      assertThat(
              mirror
                  .start("status", "--json")
                  .exits(1)
                  .json()
                  .at("/kafka_to_lake/problem_code")
                  .asText())
          .isEqualTo("LAKE_AWAY");
      metastore.set(TcpRelay.State.OPEN);
      awaitGreen(run, browser);
      mirror.start("status").exits(0);

      ui.signal("STOP");
      run.until(() -> browser.texts("#failure").toString().contains("lakehop ui"));
      ui.signal("CONT");
      kafka.kill();
      run.until(
          () ->
              browser.texts("#failure").toString().contains("Kafka at")
                  && gauge("problem", "kafka", "KAFKA_AWAY") == 1
                  && gauge("rows_arriving") == 0);
      assertThat(browser.texts("body.old #verdict")).containsExactly("out of date");
    } finally {
      kafka.kill();
    }
  }

  private void awaitGreen(Run run, Browser browser) {
    run.until(
        () ->
            browser.texts("#verdict").equals(List.of("no problems"))
                && gauge("rows_arriving") == 1);
  }

  private void awaitRed(Run run, Browser browser, String hop, ProblemCode code, String text) {
    run.until(
        () ->
            browser.texts("#problem-list li.error").toString().contains(text)
                && gauge("rows_arriving") == 0
                && gauge("problem", "where=\"" + hop, code.name()) == 1);
  }

  /** The highest among the series that have all these in their labels, or -1. */
  private double gauge(String metric, String... labels) throws IOException {
    try (InputStream page = URI.create("http://127.0.0.1:" + metrics).toURL().openStream()) {
      return new String(page.readAllBytes(), UTF_8)
          .lines()
          .filter(
              line ->
                  line.matches("flink_jobmanager_\\w+_" + metric + "\\{.*")
                      && Stream.of(labels).allMatch(line::contains))
          .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
          .max()
          .orElse(-1);
    }
  }
}
