package io.lakehop.model.config;

import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The {@code lake.tags} section: a tag on every Iceberg table at each day's or hour's end. */
public record TagSchedule(Period every, ZoneId zone, Duration keep) implements Serializable {
  public static final Duration DEFAULT_KEEP = Duration.ofDays(7);
  private static final DateTimeFormatter HOUR = DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH");
  private static final int QUARTER_HOUR_SECONDS = 900;

  public enum Period {
    DAY,
    HOUR
  }

  /** A tag that lapses at an epoch millisecond. */
  public record Tag(String name, long expiresAt) implements Serializable {}

  /**
   * The tags of the periods that end after one epoch millisecond and by another, unless they have
   * lapsed by {@code now}.
   */
  public List<Tag> between(long after, long upTo, long now) {
    List<Tag> tags = new ArrayList<>();
    ZonedDateTime end =
        endAfter(Instant.ofEpochMilli(Math.max(after, now - keep.toMillis())).atZone(zone));
    for (; end.toInstant().toEpochMilli() <= upTo; end = endAfter(end)) {
      tags.add(new Tag(nameAt(end.minusNanos(1)), end.toInstant().plus(keep).toEpochMilli()));
    }
    return tags;
  }

  private ZonedDateTime endAfter(ZonedDateTime time) {
    if (every == Period.DAY) {
      return time.toLocalDate().plusDays(1).atStartOfDay(zone);
    }
    // A clock may be moved by half an hour, so each quarter hour is tried.
    ZonedDateTime end = time.truncatedTo(ChronoUnit.MINUTES).minusMinutes(time.getMinute() % 15);
    do {
      end = end.plusMinutes(15);
    } while (end.getMinute() != 0);
    return end;
  }

  /** An hour that comes twice, as daylight saving time ends, has a suffix the second time. */
  private String nameAt(ZonedDateTime within) {
    return every == Period.DAY
        ? within.toLocalDate().toString()
        : HOUR.format(within) + (within.equals(within.withEarlierOffsetAtOverlap()) ? "" : "-2");
  }

  /** Reads the section. A plain {@code day} or {@code hour} is short for {@code every}. */
  static @Nullable TagSchedule read(Section tags) {
    if (!tags.isPresent()) {
      return null;
    }
    if (!tags.isMapping()) {
      return new TagSchedule(
          tags.value(ValueParsers.oneOf(Period.values())), ZoneOffset.UTC, DEFAULT_KEEP);
    }
    tags.allowing("every", "zone", "keep");
    return new TagSchedule(
        tags.get("every").required("every: day").value(ValueParsers.oneOf(Period.values())),
        tags.get("zone").value(TagSchedule::zone, ZoneOffset.UTC),
        tags.get("keep").value(TagSchedule::keep, DEFAULT_KEEP));
  }

  /**
   * Reads how long a tag is kept.
   *
   * @throws IllegalArgumentException with a message for users
   */
  public static Duration keep(String text) {
    Duration keep = Durations.parse(text);
    if (keep.toSeconds() < 1) {
      throw new IllegalArgumentException("'" + text + "' is too short for a tag. Use 1s or more.");
    }
    return keep;
  }

  private static ZoneId zone(String text) {
    ZoneId zone = ValueParsers.zone(text);
    if (zone.getRules().getOffset(Instant.now()).getTotalSeconds() % QUARTER_HOUR_SECONDS != 0) {
      throw new IllegalArgumentException(
          "'" + text + "' is not a whole number of quarter hours from UTC. Use a zone that is.");
    }
    return zone;
  }
}
