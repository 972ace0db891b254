package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.lakehop.load.LoadCommand;
import io.lakehop.model.schema.TableName;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

/** The benchmark and the generator's change topics, at sizes that tell nothing of speed. */
class BenchTest {
  @Test
  void measuresOnAUsersServersAndLeavesNothingThere() throws IOException {
    JsonNode results = bench("bench_some", " --only sequential");

    assertThat(results)
        .map(result -> result.get("work").asText())
        .containsExactly("snapshot", "sequential");
    assertThat(results.at("/1/runs/0/rows").asLong()).isPositive();
  }

  @Test
  @Tag("full")
  void measuresAndVerifiesEveryWorkload() throws IOException {
    JsonNode results =
        bench(
            "bench_all",
            "",
            "Rate over time",
            "End-to-end lag, under cascades",
            "The row index took",
            "<polyline");

    assertThat(results)
        .map(result -> result.get("work").asText())
        .containsExactly(
            "snapshot",
            "sequential",
            "binlog",
            "random",
            "hive",
            "debezium",
            "clicks",
            "lag",
            "child",
            "cascade",
            "shards",
            "merge");
    assertThat(results.at("/4/runs/0/rows").asLong()).isEqualTo(1000);
    assertThat(results.at("/7/runs/0/lag/millis/p99").asDouble()).isPositive();
    assertThat(Servers.folder("bench_all").resolve("hive")).isEmptyDirectory();
  }

  @ParameterizedTest
  @Tag("full")
  @CsvSource({
    "idle,5",
    "commit,3",
    "tables,4",
    "commands,5",
    "scale,5",
    "shapes,15",
    "scattered,1"
  })
  void timesWholeCommandsOnServersOfItsOwn(String work, int figures, @TempDir Path folder)
      throws IOException {
    int rows = work.equals("scattered") ? 500_000 : 2_000;
    String command =
        "bench --only %s --rows %d --tables 10 --duration 1s --runs 1 --json".formatted(work, rows);

    JsonNode results = new Run(folder, List.of(command.split(" "))).exits(0).json();

    assertThat(results.get("figures"))
        .hasSize(figures)
        .allSatisfy(figure -> assertThat(figure.get("value").asDouble()).isPositive());
    assertThat(folder.resolve("lakehop-bench/" + results.at("/conditions/id").asText()))
        .isDirectoryContaining("glob:**/report.html");
  }

  /** Runs the benchmark, checks its report and that it has cleaned up, and returns its results. */
  private static JsonNode bench(String name, String options, String... inReport)
      throws IOException {
    Database mysql = Servers.mysql();
    try (Mirror mirror =
            new Mirror(name, mysql, name)
                .withHive()
                .replace("user: cdc", "user: root")
                .replace(Servers.PASSWORD, mysql.server().rootPassword());
        Admin admin = mirror.kafka().admin()) {
      Run bench =
          mirror
              .start(
                  ("bench -c lakehop.yaml --rows 500 --shards 4 --clicks 2000 --rate 200 --duration 2s --runs 1 --json"
                          + options)
                      .split(" "))
              .exits(0);

      String id = bench.json().at("/conditions/id").asText();
      assertThat(mirror.folder.resolve("lakehop-bench/" + id + "/report.html"))
          .content()
          .contains("CPU seconds per million rows", "Peak memory")
          .matches(report -> Stream.of(inReport).allMatch(report::contains))
          .doesNotContain(mysql.server().rootPassword());

      assertThat(mysql.query("SHOW DATABASES LIKE 'lakehop_bench%'")).isEmpty();
      assertThat(mirror.kafka().get(admin.listTopics().names()))
          .noneMatch(topic -> topic.startsWith("lakehop-bench"));
      assertThat(mirror.hive("SHOW DATABASES LIKE 'lakehop_bench*'").lines()).isEmpty();
      assertThat(mirror.folder.resolve("warehouse")).isEmptyDirectory();

      return bench.json().get("results");
    }
  }

  @Test
  void refusesAUserWhoCouldNotCleanUpAndAPipelineThatWouldCopyIt() {
    try (Mirror mirror = new Mirror("unbenched", Servers.mysql(), "unbenched")) {
      String[] bench = "bench -c lakehop.yaml --only snapshot".split(" ");
      assertThat(mirror.start(bench).exits(1).err())
          .contains("GRANT CREATE, DROP")
          .doesNotContain("Could not remove");
      assertThat(mirror.replace("unbenched.*", "*.*").start(bench).exits(2).err())
          .contains("mysql.exclude");
    }
  }

  @Test
  void hopTwoTakesTheGeneratorsChangesAsThoseOfHopOne() {
    try (Mirror mirror = new Mirror("generated", Servers.mysql(), "generated").withoutMySql()) {
      for (int run = 0; run < 2; run++) {
        assertThat(
                load(
                    mirror,
                    "--database=generated --rows=300 --changes=900 --rate=0 --threads=2 --tables=2 --keys=recent"))
            .isZero();
      }
      mirror.sync();

      TableName table = new TableName("generated", "orders_2");
      assertThat(mirror.records(table))
          .hasSizeGreaterThan(900)
          .anyMatch(record -> record.value() == null);
      assertThat(
              mirror
                  .spark(
                      "SELECT to_json(struct(id, customer_id, product_id, status, quantity, amount, shipping_address, note), map('ignoreNullFields', 'false')) FROM generated.orders_2")
                  .lines())
          .containsExactlyInAnyOrderElementsOf(
              mirror.upserted(table).values().stream()
                  .map(row -> row.replaceFirst(",\"created_at.*", "}"))
                  .toList());
    }
  }

  @Test
  void theGeneratorKeepsOffAPipelineThatHopOneHasRunIn() {
    try (Mirror mirror = Mirror.of("captured", "CREATE TABLE t (id INT PRIMARY KEY)")) {
      InProcess.catchUp(mirror);

      assertThat(load(mirror, "--changes=1")).isEqualTo(2);
      assertThat(load(mirror.withoutMySql(), "--changes=1")).isEqualTo(1);
      assertThat(mirror.log().knownTables()).containsExactly(new TableName("captured", "t"));
    }
  }

  private static int load(Mirror mirror, String options) {
    List<String> words =
        new ArrayList<>(List.of("changes", "-c", mirror.folder.resolve("lakehop.yaml").toString()));
    words.addAll(List.of(options.split(" ")));
    return new CommandLine(new LoadCommand()).execute(words.toArray(String[]::new));
  }
}
