package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * {@code lake.tags} tags every table exactly at each day's or hour's end in MySQL's commit time.
 */
class ScheduledTagsTest {
  private static final ZoneId ZONE = ZoneId.of("Asia/Kathmandu");
  private static final List<String> TABLES =
      List.of("busy", "idle", "vacant", "altered", "emptied");

  private static String tables(String database) {
    return ("CREATE DATABASE %1$s; USE %1$s; CREATE TABLE busy (id INT PRIMARY KEY, v INT); CREATE TABLE idle LIKE busy; "
            + "CREATE TABLE vacant LIKE busy; CREATE TABLE altered LIKE busy; CREATE TABLE emptied LIKE busy; "
            + "INSERT INTO busy VALUES (1, 0); INSERT INTO idle VALUES (1, 0)")
        .formatted(database);
  }

  private static Instant endOf(LocalDate day) {
    return day.plusDays(1).atStartOfDay(ZONE).toInstant();
  }

  @Test
  void eachDayIsTaggedAtItsEndWhetherHopTwoIsUpOrNot() {
    LocalDate first = LocalDate.now(ZONE).minusDays(4);
    LocalDate second = first.plusDays(1);
    LocalDate third = first.plusDays(2);
    try (ClockedMySql mysql = new ClockedMySql("nightly");
        Mirror mirror =
            new Mirror("nightly", mysql.database, "nightly")
                .inLake("tags: {every: day, zone: Asia/Kathmandu}")) {
      Tags tags = new Tags(mirror);
      mysql.runAt(endOf(first).minusSeconds(99), tables("nightly"));
      mysql.captureAt(endOf(first).minusSeconds(60), mirror);
      InProcess.apply(mirror);

      // Hop 2 is down over the first midnight.
      mysql.runAt(
          endOf(first).minusSeconds(1),
          "USE nightly; UPDATE busy SET v = 1; INSERT INTO altered VALUES (1, 1); INSERT INTO emptied VALUES (1, 1)");
      mysql.runAt(
          endOf(first),
          "USE nightly; UPDATE busy SET v = 2; ALTER TABLE altered DROP v, ADD w TEXT; INSERT INTO altered VALUES (2, 'b'); "
              + "TRUNCATE emptied; INSERT INTO emptied VALUES (2, 2)");
      mysql.captureAt(endOf(first).plusSeconds(60), mirror);
      Run hopTwo = mirror.start("kafka-to-lake");
      mirror.awaitCaughtUp(hopTwo);

      // It is up over the second, and over a third with no change on either side.
      mysql.runAt(endOf(second).minusSeconds(1), "UPDATE nightly.busy SET v = 3");
      mysql.runAt(endOf(second).plusSeconds(1), "UPDATE nightly.busy SET v = 4");
      mysql.captureAt(endOf(second).plusSeconds(60), mirror);
      mysql.captureAt(endOf(third).plusSeconds(1), mirror);
      hopTwo.until(() -> tags.among(third.toString(), TABLES).equals(TABLES));
      hopTwo.terminate().exits(0);

      for (LocalDate day : List.of(first, second, third)) {
        assertThat(tags.among(day.toString(), TABLES)).as("tagged %s", day).isEqualTo(TABLES);
        for (String table : TABLES) {
          assertThat(tags.expiry(table, day.toString())).isEqualTo(endOf(day.plusDays(7)));
        }
      }
      assertThat(tags.among(third.plusDays(1).toString(), TABLES)).isEmpty();
      assertThat(TABLES)
          .map(table -> Instant.parse(tags.summary(table, first.toString(), "lakehop.source-time")))
          .containsOnly(endOf(first));
      assertThat(TABLES)
          .map(table -> String.join(" ", tags.rows(table, first.toString())))
          .containsExactly("1|1", "1|0", "", "1|1", "1|1");
      assertThat(tags.rows("busy", second.toString())).containsExactly("1|3");
      assertThat(tags.rows("emptied", second.toString())).containsExactly("2|2");
      assertThat(tags.rows("altered", second.toString())).hasSize(2).endsWith("2|b");
      assertThat(tags.rows("busy", third.toString())).containsExactly("1|4");
    }
  }

  @Test
  @Tag("full")
  void anHoursTagIsMadeByABatchRunAndLapsesAfterItsKeep() {
    Instant end = Instant.now().minus(Duration.ofHours(1)).truncatedTo(ChronoUnit.HOURS);
    String tag = end.minusSeconds(1).toString().substring(0, "2027-01-05T10".length());
    try (ClockedMySql mysql = new ClockedMySql("hourly");
        Mirror mirror = new Mirror("hourly", mysql.database, "hourly")) {
      Tags tags = new Tags(mirror);
      mysql.runAt(end.minusSeconds(99), tables("hourly"));
      mysql.captureAt(end.minusSeconds(60), mirror);
      mysql.runAt(end.minusSeconds(1), "UPDATE hourly.busy SET v = 1");
      mysql.runAt(end, "UPDATE hourly.busy SET v = 2");
      mysql.captureAt(end.plusSeconds(60), mirror);

      Instant lapse = Instant.now().plusSeconds(60);
      mirror.inLake(
          "tags: {every: hour, keep: %ds}".formatted(Duration.between(end, lapse).toSeconds()));
      InProcess.apply(mirror);
      assertThat(tags.among(tag, TABLES)).isEqualTo(TABLES);
      assertThat(tags.rows("busy", tag)).containsExactly("1|1");

      mirror.start("kafka-to-lake").until(() -> tags.among(tag, TABLES).isEmpty());
      assertThat(Instant.now()).isAfter(lapse.minusSeconds(1));
    }
  }
}
