package io.lakehop.sql.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Random;
import java.util.TimeZone;
import java.util.stream.Stream;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.utils.DateTimeUtils.TimeUnitRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FixedBuiltInsTest {
  @Test
  void timesAreCutAsJavaCutsThemOnBothSidesOf1970() {
    Random random = new Random(1);
    for (int i = 0; i < 2000; i++) {
      Instant instant =
          Instant.ofEpochMilli(
              random.nextLong(-60_000_000_000_000L, 60_000_000_000_000L) >> random.nextInt(2) * 20);
      ZoneOffset offset = ZoneOffset.ofHours(random.nextInt(-11, 12));
      TimeZone zone = TimeZone.getTimeZone(offset);
      OffsetDateTime local = instant.atOffset(offset);
      TimestampData time = TimestampData.fromInstant(instant);
      OffsetDateTime month = local.truncatedTo(ChronoUnit.DAYS).withDayOfMonth(1);

      assertThat(
              Stream.of(
                  TimeUnitRange.YEAR, TimeUnitRange.DAY, TimeUnitRange.HOUR, TimeUnitRange.SECOND))
          .as("%s", local)
          .map(unit -> (int) FixedBuiltIns.extractFromTimestamp(unit, time, zone))
          .containsExactly(
              local.getYear(), local.getDayOfMonth(), local.getHour(), local.getSecond());
      assertThat(FixedBuiltIns.timestampFloor(TimeUnitRange.MONTH, instant.toEpochMilli(), zone))
          .as("%s", local)
          .isEqualTo(month.toInstant().toEpochMilli());
      assertThat(
              FixedBuiltIns.unixTimestampFloor(
                  TimeUnitRange.MONTH,
                  local.withOffsetSameLocal(ZoneOffset.UTC).toInstant().toEpochMilli()))
          .as("%s", local)
          .isEqualTo(month.withOffsetSameLocal(ZoneOffset.UTC).toInstant().toEpochMilli());
      assertThat(FixedBuiltIns.truncate(time, 0).toInstant())
          .isEqualTo(instant.truncatedTo(ChronoUnit.SECONDS));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "' 12.345 ', 12.35",
    "-1e2, -100.00",
    ".005, 0.01",
    "1e-999999999, 0.00",
    "0e999999999, 0.00"
  })
  void aNumberIsRead(String text, String value) {
    assertThat(FixedBuiltIns.toDecimal(StringData.fromString(text), 5, 2)).hasToString(value);
  }

  @ParameterizedTest
  @ValueSource(strings = {"x", "12k", "", "-", "999.995", "1e999999999"})
  void otherTextIsRefused(String text) {
    assertThatThrownBy(() -> FixedBuiltIns.toDecimal(StringData.fromString(text), 5, 2))
        .hasMessageContaining("can't be a DECIMAL");
  }
}
