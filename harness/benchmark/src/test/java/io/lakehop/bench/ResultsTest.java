package io.lakehop.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.bench.report.Reports;
import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ResultsTest {
  private static final BenchMetadata CONDITIONS =
      new BenchMetadata(
          "id",
          "machine",
          "17",
          List.of(),
          true,
          "8.4 <script>",
          2,
          1000,
          4,
          2,
          20,
          20,
          0,
          1,
          1,
          2,
          3,
          null,
          null,
          null);

  private static List<RunResult> runs(double... seconds) {
    return DoubleStream.of(seconds)
        .mapToObj(
            time ->
                new RunResult(
                    1000,
                    time,
                    time + 1,
                    time,
                    1L << 30,
                    List.of(new RunResult.Point(time, 1000)),
                    null,
                    null))
        .toList();
  }

  private static Results snapshot(List<RunResult> debezium) {
    return Results.of(
        CONDITIONS,
        Map.of(
            Scenario.SNAPSHOT,
            new EnumMap<>(
                Map.of(
                    Contender.LAKEHOP,
                    runs(1, 10, 2),
                    Contender.FLINK_SQL,
                    runs(10, 10, 10),
                    Contender.DEBEZIUM,
                    debezium,
                    Contender.LOOPS,
                    runs(1, 1, 1)))),
        List.of(),
        true);
  }

  @Test
  void theRatioIsOfMediansAndToTheFastestPeerThatIsNoLoop() {
    Results results = snapshot(runs(8, 4, 50));

    assertThat(results.verified()).isTrue();
    assertThat(results.results().get(0).median().rowsPerSecond()).isEqualTo(500);
    assertThat(results.results().get(0).timesFastestPeer()).isEqualTo(4.0);
  }

  @Test
  void aPeerThatFailedLeavesNoRatioAndIsNamed(@TempDir Path folder) throws IOException {
    Results results =
        snapshot(List.of(runs(8).get(0), RunResult.failed("its topic has other values")));

    assertThat(results.verified()).isFalse();
    assertThat(results.results().get(0).timesFastestPeer()).isNull();
    assertThat(Reports.text(results))
        .contains("Debezium: its topic has other values", "10 of 11 runs");
    assertThat(Reports.write(results, folder))
        .content()
        .contains("8.4 &lt;script&gt;")
        .doesNotContain("<script>", "NaN");
  }
}
