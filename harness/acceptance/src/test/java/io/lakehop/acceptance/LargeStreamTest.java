package io.lakehop.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.load.events.EventWorkload;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** A large stream reaches both targets exactly once, through two {@code kill -9}s. */
class LargeStreamTest {
  private static final int CLICKS =
      Integer.getInteger("clicks", Suite.isFull() ? 2_000_000 : 500_000);
  private static final Clicks BEFORE_KILLS =
      new Clicks("2024-01-05T00:00:00Z", 132, CLICKS / 5 * 4);
  private static final Clicks AFTER_KILLS = new Clicks("2024-01-10T12:00:00Z", 36, CLICKS / 5);

  private record Clicks(String from, int hours, int count) {
    void send(Mirror mirror) {
      mirror
          .start(
              "load",
              "clicks",
              "--from",
              from,
              "--span",
              hours + "h",
              "--count",
              Integer.toString(count))
          .exits(0);
    }

    Iterable<byte[]> records() {
      return EventWorkload.CLICKS.records(1, count, Instant.parse(from), Duration.ofHours(hours));
    }
  }

  @Test
  void clicksLandOnceInDayPartitionsThroughKills() {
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
      BEFORE_KILLS.send(mirror);
      // The cap keeps the pipeline at work when it is killed.
      mirror.append("    max-rate: " + CLICKS / 10);
      for (long rows : List.of(0L, CLICKS / 3L)) {
        try (Run run = mirror.startOptimized("run")) {
          run.until(
              () ->
                  mirror.reports("t").stream().filter(report -> report.rows() > rows).count() == 2);
        }
      }
      AFTER_KILLS.send(mirror);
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
    for (Clicks part : List.of(BEFORE_KILLS, AFTER_KILLS)) {
      for (byte[] click : part.records()) {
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
