package io.lakehop.model.config;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads lengths of time as people type them: {@code 10s}, {@code 5 min}, {@code 1.5h}. */
public final class Durations {
  private static final Pattern FORM = Pattern.compile("(\\d{1,9}(?:\\.\\d{1,9})?)\\s*([a-z]+)");

  private Durations() {}

  /**
   * Reads a number and its unit.
   *
   * @throws IllegalArgumentException with a message for users
   */
  public static Duration parse(String text) {
    Matcher form = FORM.matcher(text.strip().toLowerCase(Locale.ROOT));
    long unitMillis =
        switch (form.matches() ? form.group(2) : "") {
          case "ms", "milli", "millis", "millisecond", "milliseconds" -> 1;
          case "s", "sec", "secs", "second", "seconds" -> 1_000;
          case "m", "min", "mins", "minute", "minutes" -> 60_000;
          case "h", "hour", "hours" -> 3_600_000;
          case "d", "day", "days" -> 86_400_000;
          default ->
              throw new IllegalArgumentException(
                  "'"
                      + text
                      + "' is not a duration. Write a number and a unit: 500ms, 10s, 5m, 2h, 7d.");
        };
    return Duration.ofMillis(
        new BigDecimal(form.group(1)).multiply(BigDecimal.valueOf(unitMillis)).longValue());
  }

  /** Spells a duration as {@link #parse} reads it, in the largest unit that divides it. */
  static String format(Duration duration) {
    return Stream.of("d", "h", "m", "s", "ms")
        .filter(unit -> duration.toMillis() % parse("1" + unit).toMillis() == 0)
        .map(unit -> duration.dividedBy(parse("1" + unit)) + unit)
        .findFirst()
        .orElseThrow();
  }

  static Duration parseOrZero(String text) {
    return text.equals("0") ? Duration.ZERO : parse(text);
  }

  static Duration parseCommitInterval(String text) {
    Duration interval = parse(text);
    if (interval.toMillis() < 100) {
      throw new IllegalArgumentException("'" + text + "' is too short. Use 100ms or more.");
    }
    return interval;
  }
}
