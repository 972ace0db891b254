package io.lakehop.model.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakehop.model.config.TagSchedule.Period;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TagScheduleTest {
  private static final Duration KEEP = Duration.ofDays(7);
  private static final String ICEBERG = "iceberg: {catalog: {type: hadoop, warehouse: ./w}}";

  @TempDir Path folder;

  private static long millis(String time) {
    return Instant.parse(time).toEpochMilli();
  }

  /** Each tag's name, and the end of its period in UTC. */
  private static List<String> tags(Period every, String zone, String after, String upTo) {
    return new TagSchedule(every, ZoneId.of(zone), KEEP)
        .between(millis(after), millis(upTo), millis(upTo)).stream()
            .map(tag -> tag.name() + " " + Instant.ofEpochMilli(tag.expiresAt()).minus(KEEP))
            .toList();
  }

  @Test
  void aDayEndsAtItsZonesMidnightAndBelongsToOneCut() {
    String zone = "Asia/Kathmandu";
    assertThat(tags(Period.DAY, zone, "2027-01-05T18:00:00Z", "2027-01-05T18:14:59.999Z"))
        .isEmpty();
    assertThat(tags(Period.DAY, zone, "2027-01-05T18:14:59.999Z", "2027-01-05T18:15:00Z"))
        .containsExactly("2027-01-05 2027-01-05T18:15:00Z");
    assertThat(tags(Period.DAY, zone, "2027-01-05T18:15:00Z", "2027-01-06T18:00:00Z")).isEmpty();
  }

  @Test
  void aDayWithNoMidnightBeginsWhenTheClocksJump() {
    assertThat(tags(Period.DAY, "America/Havana", "2024-03-09T12:00:00Z", "2024-03-11T12:00:00Z"))
        .containsExactly("2024-03-09 2024-03-10T05:00:00Z", "2024-03-10 2024-03-11T04:00:00Z");
  }

  @Test
  void aSkippedHourHasNoTagAndARepeatedOneHasTwo() {
    assertThat(tags(Period.HOUR, "Europe/Berlin", "2024-03-31T00:30:00Z", "2024-03-31T02:00:00Z"))
        .containsExactly(
            "2024-03-31T01 2024-03-31T01:00:00Z", "2024-03-31T03 2024-03-31T02:00:00Z");
    assertThat(tags(Period.HOUR, "Europe/Berlin", "2024-10-27T00:30:00Z", "2024-10-27T03:00:00Z"))
        .containsExactly(
            "2024-10-27T02 2024-10-27T01:00:00Z",
            "2024-10-27T02-2 2024-10-27T02:00:00Z",
            "2024-10-27T03 2024-10-27T03:00:00Z");
  }

  @ParameterizedTest
  @CsvSource({
    "HOUR, Australia/Lord_Howe",
    "HOUR, Pacific/Chatham",
    "HOUR, America/New_York",
    "DAY, America/Havana",
    "DAY, America/Santiago",
    "DAY, Atlantic/Azores"
  })
  void aYearsCutsGiveEachNameOnceHoweverFarApartTheyAre(Period every, String zone) {
    TagSchedule schedule = new TagSchedule(every, ZoneId.of(zone), Duration.ofDays(400));
    long start = millis("2024-01-01T00:00:00Z");
    long end = millis("2025-01-01T00:00:00Z");
    long step = Duration.ofMinutes(5).toMillis();
    List<TagSchedule.Tag> stepwise = new ArrayList<>();
    for (long time = start; time < end; time += step) {
      stepwise.addAll(schedule.between(time, time + step, end));
    }
    assertThat(stepwise.stream().map(TagSchedule.Tag::name).distinct().count())
        .isEqualTo(stepwise.size())
        .isGreaterThanOrEqualTo(every == Period.DAY ? 366 : 366 * 24 - 1);
    assertThat(stepwise).isEqualTo(schedule.between(start, end, end));
  }

  @Test
  void aTagThatHasLapsedIsNotGiven() {
    assertThat(tags(Period.DAY, "UTC", "2027-01-01T12:00:00Z", "2027-01-20T12:00:00Z"))
        .hasSize(7)
        .startsWith("2027-01-13 2027-01-14T00:00:00Z");
  }

  private TagSchedule read(String target, String tags) throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("lakehop.yaml"), "name: a\nlake:\n  " + target + "\n  tags: " + tags);
    return ConfigReader.read(file, ConfigPart.LAKE).requireLake().tags();
  }

  @Test
  void theDefaultsAreUtcAndAWeek() throws IOException {
    assertThat(read(ICEBERG, "")).isNull();
    assertThat(read(ICEBERG, "day")).isEqualTo(new TagSchedule(Period.DAY, ZoneOffset.UTC, KEEP));
    assertThat(read(ICEBERG, "{every: hour, zone: Asia/Shanghai, keep: 2d}"))
        .isEqualTo(new TagSchedule(Period.HOUR, ZoneId.of("Asia/Shanghai"), Duration.ofDays(2)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "week                          | hour",
        "{zone: UTC}                   | every: day",
        "{every: day, zone: Mars}      | Mars",
        "{every: day, zone: '+05:20'}  | quarter hours",
        "{every: day, keep: 10ms}      | too short",
        "{every: day, keep: 16d}       | at least twice",
        "{every: day, keeps: 1d}       | keep"
      })
  void aMistakeIsNamedWithItsLine(String tags, String message) {
    assertThatThrownBy(() -> read(ICEBERG, tags))
        .hasMessageContaining("line 4")
        .hasMessageContaining(message);
  }

  @Test
  void tagsNeedIceberg() {
    assertThatThrownBy(() -> read("hive: {metastore: hms}", "day"))
        .hasMessageContaining("only Iceberg tables have tags");
  }
}
