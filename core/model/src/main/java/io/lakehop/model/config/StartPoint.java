package io.lakehop.model.config;

import java.io.Serializable;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Where to begin in a topic: a stream's {@code start}, or the {@code --from} of a replay. */
public sealed interface StartPoint extends Serializable {
  /** The oldest record that Kafka has. */
  record Earliest() implements StartPoint {
    @Override
    public String toString() {
      return "earliest";
    }
  }

  /** The next record that is written. */
  record Latest() implements StartPoint {
    @Override
    public String toString() {
      return "latest";
    }
  }

  /** The first record with a Kafka timestamp at or after a time. */
  record Time(Instant time) implements StartPoint {
    @Override
    public String toString() {
      return time.toString();
    }
  }

  /** An offset for each of some partitions. */
  record At(Map<Integer, Long> offsets) implements StartPoint {
    @Override
    public String toString() {
      return new TreeMap<>(offsets)
          .entrySet().stream()
              .map(entry -> entry.getKey() + ":" + entry.getValue())
              .collect(Collectors.joining(","));
    }
  }

  /**
   * Parses a start point. A time with no zone offset is in UTC.
   *
   * @throws IllegalArgumentException with a message for users
   */
  static StartPoint parse(String typed) {
    String text = typed.strip().toLowerCase(Locale.ROOT);
    if (text.equals("earliest") || text.equals("latest")) {
      return text.equals("latest") ? new Latest() : new Earliest();
    }
    if (text.matches("\\d{1,6} *:.*")) {
      return offsets(typed, text);
    }
    try {
      Instant time =
          text.matches("\\d{13}")
              ? Instant.ofEpochMilli(Long.parseLong(text))
              : TimeText.parse(typed.strip()).instantOr(ZoneOffset.UTC);
      return new Time(time.isBefore(Instant.EPOCH) ? Instant.EPOCH : time);
    } catch (DateTimeException e) {
      throw malformed(typed);
    }
  }

  private static At offsets(String typed, String text) {
    Map<Integer, Long> offsets = new HashMap<>();
    for (String entry : text.replaceAll(" *: *", ":").split("[,; ]+", -1)) {
      if (!entry.matches("\\d{1,6}:\\d{1,18}")) {
        throw malformed(typed);
      }
      int colon = entry.indexOf(':');
      if (offsets.put(
              Integer.parseInt(entry.substring(0, colon)),
              Long.parseLong(entry.substring(colon + 1)))
          != null) {
        throw new IllegalArgumentException(
            "'" + typed + "' names a partition twice. Give each one offset.");
      }
    }
    return new At(offsets);
  }

  private static IllegalArgumentException malformed(String typed) {
    return new IllegalArgumentException(
        "'"
            + typed
            + "' is no place in a topic. Write earliest, a time such as 2024-01-05T10:00:00Z, or partition:offset pairs such as 0:12,1:40.");
  }
}
