package io.lakehop.hive.files;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Locale;

/** Formats and parses time partition values, from {@code 2024} to {@code 2024-01-05-10}. */
final class TimeValues {
  private TimeValues() {}

  static String format(LocalDateTime time, ChronoUnit span) {
    String day = time.toLocalDate().toString();
    return switch (span) {
      case YEARS -> day.substring(0, day.length() - "-01-01".length());
      case MONTHS -> day.substring(0, day.length() - "-01".length());
      case DAYS -> day;
      default -> day + "-" + hour(time);
    };
  }

  static String hour(LocalDateTime time) {
    return String.format(Locale.ROOT, "%02d", time.getHour());
  }

  static LocalDateTime start(String value, ChronoUnit span) {
    int hourAt = value.length() - 2;
    return switch (span) {
      case YEARS -> LocalDate.parse(value + "-01-01").atStartOfDay();
      case MONTHS -> LocalDate.parse(value + "-01").atStartOfDay();
      case DAYS -> LocalDate.parse(value).atStartOfDay();
      default ->
          LocalDate.parse(value.substring(0, hourAt - 1))
              .atTime(Integer.parseInt(value.substring(hourAt)), 0);
    };
  }
}
