package io.lakehop.load;

import io.lakehop.model.config.Durations;
import io.lakehop.model.error.LakehopException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads the values of options that may be absent. */
final class OptionValues {
  private static final Path DEFAULT_CONFIG = Path.of("lakehop.yaml");

  private OptionValues() {}

  static Optional<Path> configFile(@Nullable Path given) {
    return Optional.ofNullable(given).or(() -> Optional.of(DEFAULT_CONFIG).filter(Files::exists));
  }

  static Optional<Duration> duration(String option, @Nullable String text) {
    try {
      return Optional.ofNullable(text).map(Durations::parse);
    } catch (IllegalArgumentException e) {
      throw LakehopException.usage(option + ": " + e.getMessage());
    }
  }

  static Optional<Instant> time(String option, @Nullable String text) {
    try {
      return Optional.ofNullable(text).map(OptionValues::parseTime);
    } catch (DateTimeParseException e) {
      throw LakehopException.usage(
          "%s: '%s' is not a time. Write a day in UTC, 2025-01-06, or a time with its zone, 2025-01-06T08:30:00Z."
              .formatted(option, text));
    }
  }

  private static Instant parseTime(String text) {
    return text.contains(":")
        ? OffsetDateTime.parse(text).toInstant()
        : LocalDate.parse(text).atStartOfDay(ZoneOffset.UTC).toInstant();
  }
}
