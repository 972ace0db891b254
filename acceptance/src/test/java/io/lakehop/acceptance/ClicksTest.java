package io.lakehop.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.load.EventWorkload;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ClicksTest {
  private static final int CLICKS = Integer.getInteger("clicks", 2_000_000);
  private static final Instant FROM = Instant.parse("2024-01-05T00:00:00Z");

  @Test
  void millionsOfClicksLandOnceInDayPartitionsThroughKills() {
    try (Mirror mirror =
            Mirror.ofStreams("clicks")
                .append(
                    """
                      clicks.t:
                        topic: clicks
                        format: tsv
                        columns: {uid: bigint, courseid: int, deviceid: int, ts: timestamp-millis}
                        iceberg: {partition-by: [day(ts)]}
                        hive: {partition-by: {dt: day(ts)}}
                    """);
        Topic topic = new Topic(mirror, "clicks")) {
      mirror
          .start(
              "load",
              "clicks",
              "--from",
              FROM.toString(),
              "--span",
              "7d",
              "--count",
              Integer.toString(CLICKS))
          .exits(0);
      // The cap makes sure that each kill comes in the middle.
      mirror.append("    max-rate: " + CLICKS / 10);
      for (long rows : List.of(0L, CLICKS / 3L)) {
        try (Run run = mirror.startOptimized("run")) {
          run.until(
              () ->
                  mirror.reports("t").stream().filter(report -> report.rows() > rows).count() == 2);
        }
        assertThat(mirror.reports("t")).allMatch(report -> report.rows() < CLICKS);
      }
      mirror
          .replace("    max-rate: " + CLICKS / 10, "")
          .startOptimized("run", "--until-caught-up")
          .exits(0);

      String sums =
          ", COUNT(*), SUM(uid % 1000003 * (courseid + 1) + deviceid), SUM(unix_millis(ts) % 1000003) FROM ";
      List<String> expected = sumsByDay();
      assertThat(
              mirror
                  .spark("SELECT _partition.ts_day" + sums + "clicks.t GROUP BY 1 ORDER BY 1")
                  .lines())
          .isEqualTo(expected);
      assertThat(mirror.hive("SELECT dt" + sums + "@.t GROUP BY 1 ORDER BY 1").lines())
          .isEqualTo(expected);
      assertThat(mirror.hiveFolder("t").resolve("dt=2024-01-10/_SUCCESS")).exists();
      assertThat(mirror.hiveFiles("t", "dt = '2024-01-10'")).hasSize(1);
      topic.delete();
    }
  }

  private static List<String> sumsByDay() {
    SortedMap<Long, long[]> days = new TreeMap<>();
    for (byte[] click : EventWorkload.CLICKS.records(1, CLICKS, FROM, Duration.ofDays(7))) {
      String[] fields = new String(click, UTF_8).split("\t");
      long millis = Long.parseLong(fields[3]);
      long[] sums =
          days.computeIfAbsent(millis / Duration.ofDays(1).toMillis(), none -> new long[3]);
      sums[0]++;
      sums[1] +=
          Long.parseLong(fields[0]) % 1_000_003 * (Long.parseLong(fields[1]) + 1)
              + Long.parseLong(fields[2]);
      sums[2] += millis % 1_000_003;
    }
    return days.entrySet().stream()
        .map(
            day ->
                LocalDate.ofEpochDay(day.getKey())
                    + "|"
                    + LongStream.of(day.getValue())
                        .mapToObj(Long::toString)
                        .collect(Collectors.joining("|")))
        .toList();
  }
}
