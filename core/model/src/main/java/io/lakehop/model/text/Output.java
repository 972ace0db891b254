package io.lakehop.model.text;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import java.io.UncheckedIOException;
import java.util.Locale;
import java.util.regex.Pattern;

/** Formats the values that several commands print. */
public final class Output {
  private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");

  private Output() {}

  public static void json(Object result) {
    System.out.println(toJson(result));
  }

  public static String toJson(Object result) {
    try {
      return new ObjectMapper()
          .setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .writerWithDefaultPrettyPrinter()
          .writeValueAsString(result);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static String blocked(Object table, String problem) {
    return printable(table + " is blocked. " + problem);
  }

  /** Escapes control characters, so that users' names and values can't drive the terminal. */
  public static String printable(String text) {
    return CONTROL
        .matcher(text)
        .replaceAll(found -> "\\\\x%02x".formatted(found.group().codePointAt(0)));
  }

  public static String count(long count, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
  }

  public static String duration(long seconds) {
    if (seconds < 120) {
      return Math.max(0, seconds) + "s";
    }
    return seconds < 7200
        ? seconds / 60 + "m"
        : seconds < 172_800 ? seconds / 3600 + "h" : seconds / 86_400 + "d";
  }

  /** The end of a progress line with the time left, or nothing if there is no progress. */
  public static String eta(long remaining, long perSecond) {
    return perSecond <= 0 ? "" : ", ETA " + duration((remaining + perSecond - 1) / perSecond);
  }

  public static String bytes(long bytes) {
    return bytes < 10 << 20 ? (bytes + 1023) / 1024 + " KiB" : (bytes >> 20) + " MiB";
  }
}
