package io.lakehop.model.config;

import io.lakehop.model.text.Spelling;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Parsers for single values. Each throws an IllegalArgumentException with a message for users. */
final class ValueParsers {
  private static final Pattern SIZE =
      Pattern.compile("(\\d{1,6}(?:\\.\\d{1,3})?) *([kmg])(?:i?b)?");

  private ValueParsers() {}

  static String matching(Pattern form, String text, String expectation) {
    if (!form.matcher(text).matches()) {
      throw new IllegalArgumentException("'" + text + "' is not " + expectation);
    }
    return text;
  }

  /** Whether the text is an HTTP or HTTPS URL with no login in it. */
  static boolean isHttpAddress(String text) {
    return text.matches("(?i)https?://[^/@\\s]+(/\\S*)?");
  }

  static boolean flag(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on" -> true;
      case "false", "no", "off" -> false;
      default -> throw new IllegalArgumentException("'" + text + "' is not true or false.");
    };
  }

  static Function<String, Integer> upTo(int most) {
    return text -> (int) number(text, most);
  }

  static Function<String, Long> upToLong(long most) {
    return text -> number(text, most);
  }

  private static long number(String text, long most) {
    String digits = text.replace("_", "");
    long number = digits.matches("\\d{1,18}") ? Long.parseLong(digits) : 0;
    if (number < 1 || number > most) {
      throw new IllegalArgumentException(
          "'" + text + "' is not a whole number from 1 to " + most + ", in digits only.");
    }
    return number;
  }

  /** Parses an enum constant, which the config writes in lower case with hyphens. */
  static <E extends Enum<E>> Function<String, E> oneOf(E[] choices) {
    List<String> names = Stream.of(choices).map(choice -> Section.normal(choice.name())).toList();
    return text -> {
      int index = names.indexOf(Section.normal(text));
      if (index < 0) {
        throw new IllegalArgumentException(
            "'" + text + "' is not known. " + Spelling.advice(text, names));
      }
      return choices[index];
    };
  }

  static long bytes(String text) {
    Matcher size = SIZE.matcher(text.toLowerCase(Locale.ROOT));
    long bytes =
        size.matches()
            ? (long)
                (Double.parseDouble(size.group(1))
                    * (1L << (10 * ("kmg".indexOf(size.group(2)) + 1))))
            : 0;
    if (bytes < 1 << 10) {
      throw new IllegalArgumentException(
          "'" + text + "' is not a size. Write a number and a unit: 512KB, 128MB, 1GB.");
    }
    return bytes;
  }

  static ZoneId zone(String text) {
    try {
      return ZoneId.of(
          ZoneId.getAvailableZoneIds().stream()
              .filter(text::equalsIgnoreCase)
              .findFirst()
              .orElse(text));
    } catch (DateTimeException e) {
      throw new IllegalArgumentException(
          "'"
              + text
              + "' is not a time zone. Write UTC, a name such as Asia/Shanghai, or an offset such as +08:00.",
          e);
    }
  }
}
