package io.lakehop.sql.check;

import java.math.BigDecimal;
import java.time.ZoneOffset;
import java.util.TimeZone;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.utils.DateTimeUtils;
import org.apache.flink.table.utils.DateTimeUtils.TimeUnitRange;

/**
 * Replacements for Flink's methods of the same names, which {@link CodeRewriter} swaps in. Flink's
 * round times before 1970 towards 1970, truncate times before 1582 by the Julian calendar, and read
 * text such as {@code 12k} as a decimal.
 */
public final class FixedBuiltIns {
  private static final long DAY = DateTimeUtils.MILLIS_PER_DAY;
  private static final TimeZone UTC = TimeZone.getTimeZone(ZoneOffset.UTC);

  /** 10,000 years, after which dates and weekdays are the same again. */
  private static final long CYCLES = 25 * 146_097 * DAY;

  private FixedBuiltIns() {}

  public static long unixTimestampFloor(TimeUnitRange unit, long millis) {
    return DateTimeUtils.unixTimestampFloor(unit, millis + CYCLES) - CYCLES;
  }

  public static long unixDateFloor(TimeUnitRange unit, long days) {
    return unixTimestampFloor(unit, days * DAY) / DAY;
  }

  public static long unixTimestampCeil(TimeUnitRange unit, long millis) {
    return DateTimeUtils.unixTimestampCeil(unit, millis + CYCLES) - CYCLES;
  }

  public static long unixDateCeil(TimeUnitRange unit, long days) {
    return unixTimestampCeil(unit, days * DAY) / DAY;
  }

  public static long timestampFloor(TimeUnitRange unit, long millis, TimeZone zone) {
    long shift = zone.getOffset(millis) + CYCLES;
    return DateTimeUtils.timestampFloor(unit, millis + shift, UTC) - shift;
  }

  public static long timestampCeil(TimeUnitRange unit, long millis, TimeZone zone) {
    long shift = zone.getOffset(millis) + CYCLES;
    return DateTimeUtils.timestampCeil(unit, millis + shift, UTC) - shift;
  }

  public static long extractFromTimestamp(TimeUnitRange unit, TimestampData time, TimeZone zone) {
    long local = time.getMillisecond() + zone.getOffset(time.getMillisecond());
    if (local >= 0 || unit == TimeUnitRange.EPOCH) {
      return DateTimeUtils.extractFromTimestamp(unit, time, zone);
    }
    return unit == TimeUnitRange.HOUR
            || unit == TimeUnitRange.MINUTE
            || unit.name().endsWith("SECOND")
        ? DateTimeUtils.extractFromTimestamp(
            unit,
            TimestampData.fromEpochMillis(Math.floorMod(local, DAY), time.getNanoOfMillisecond()),
            UTC)
        : DateTimeUtils.extractFromDate(unit, Math.floorDiv(local, DAY));
  }

  public static TimestampData truncate(TimestampData time, int precision) {
    TimestampData later =
        DateTimeUtils.truncate(
            TimestampData.fromEpochMillis(
                time.getMillisecond() + CYCLES, time.getNanoOfMillisecond()),
            precision);
    return TimestampData.fromEpochMillis(
        later.getMillisecond() - CYCLES, later.getNanoOfMillisecond());
  }

  /** Throws a {@link NumberFormatException}, which TRY_CAST turns into NULL. */
  public static DecimalData toDecimal(StringData text, int precision, int scale) {
    BigDecimal value;
    try {
      value = new BigDecimal(text.toString().strip());
    } catch (NumberFormatException e) {
      throw new NumberFormatException("'%.100s' can't be a DECIMAL.".formatted(text));
    }
    // An exponent can be in the billions, and rounding would write out its zeros.
    long digits = value.signum() == 0 ? Long.MIN_VALUE : (long) value.precision() - value.scale();
    DecimalData result =
        digits > precision
            ? null
            : DecimalData.fromBigDecimal(
                digits < -scale ? BigDecimal.ZERO : value, precision, scale);
    if (result == null) {
      throw new NumberFormatException(
          "'%.100s' can't be a DECIMAL(%d, %d).".formatted(text, precision, scale));
    }
    return result;
  }
}
