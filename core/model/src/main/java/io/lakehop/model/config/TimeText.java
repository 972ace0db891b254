package io.lakehop.model.config;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A date or a time as people and programs write it, with the year first.
 *
 * @param offset null if the text has none
 */
public record TimeText(LocalDateTime local, @Nullable ZoneOffset offset) {
  private static final Pattern FORM =
      Pattern.compile(
          "(\\d{4})([-/.])(\\d\\d?)\\2(\\d\\d?)"
              + "(?:[Tt ](\\d\\d?):(\\d\\d)(?::(\\d\\d)(?:[.,](\\d{1,9}))?)?"
              + "(?: ?([Zz]|UTC|GMT|[+-]\\d\\d(?::?\\d\\d)?)"
              // Java and Go follow the offset with the zone's name, and Go with its monotonic
              // clock.
              + "(?:\\[[\\w/+:-]+]| (?:[A-Z]{3,5}|[+-]\\d{2,4})(?: m=[+-][\\d.]+)?)?)?)?");

  /**
   * Parses a date or a time. A date alone means its midnight.
   *
   * @throws DateTimeException if it has another form, or does not exist
   */
  public static TimeText parse(String text) {
    Matcher form = FORM.matcher(text);
    if (!form.matches()) {
      throw new DateTimeException("not a date or a time");
    }
    String fraction = form.group(8);
    String zone = form.group(9);
    return new TimeText(
        LocalDateTime.of(
            number(form, 1),
            number(form, 3),
            number(form, 4),
            number(form, 5),
            number(form, 6),
            number(form, 7),
            fraction == null ? 0 : Integer.parseInt((fraction + "00000000").substring(0, 9))),
        zone == null
            ? null
            : Character.isLetter(zone.charAt(0)) ? ZoneOffset.UTC : ZoneOffset.of(zone));
  }

  private static int number(Matcher form, int group) {
    String digits = form.group(group);
    return digits == null ? 0 : Integer.parseInt(digits);
  }

  public Instant instantOr(ZoneOffset fallback) {
    return local.toInstant(offset == null ? fallback : offset);
  }
}
