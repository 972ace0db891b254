package io.lakehop.model.config;

import io.lakehop.model.schema.ValueType;
import io.lakehop.model.schema.ValueType.Kind;
import io.lakehop.model.text.Spelling;
import java.io.Serializable;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A column of a stream: its type in the lake, where records have it, and how they spell it.
 *
 * @param parts the columns within a nested type
 * @param clock null unless the config says how its times are written
 */
public record StreamColumn(
    String name,
    ValueType type,
    Form form,
    List<StreamColumn> parts,
    Origin origin,
    @Nullable Clock clock)
    implements Serializable {
  /** How a record encodes a value, where the lake type alone does not say. */
  public enum Form {
    USUAL,
    JSON,
    /** An array of labels, which are joined by commas. */
    SET,
    EPOCH_DAYS,
    EPOCH_SECONDS,
    EPOCH_MILLIS,
    EPOCH_MICROS,
    /** A wall-clock time as text, or as the milliseconds that it would be in UTC. */
    CLOCK_MILLIS,
    CLOCK_MICROS,
    /** A time of day as text, or as microseconds since midnight. */
    TIME_MICROS,
    DECIMAL_BASE64,
    DECIMAL_TEXT
  }

  /** The parts of a record. */
  public enum Part {
    VALUE,
    KEY,
    TIMESTAMP,
    TOPIC,
    HEADERS
  }

  /** A part of a record, and the path of fields within it. */
  public record Origin(Part part, List<String> path) implements Serializable {
    public static Origin ofField(String name) {
      return new Origin(Part.VALUE, List.of(name));
    }

    /** Reads {@code from}, such as {@code address.city}, {@code $key} or {@code $headers.trace}. */
    static Origin parse(String text) {
      if (!text.startsWith("$")) {
        return new Origin(Part.VALUE, path(text));
      }
      String[] halves = text.substring(1).split("\\.", 2);
      Part part =
          ValueParsers.oneOf(new Part[] {Part.KEY, Part.TIMESTAMP, Part.TOPIC, Part.HEADERS})
              .apply(halves[0]);
      if (halves.length > 1 && (part == Part.TIMESTAMP || part == Part.TOPIC)) {
        throw new IllegalArgumentException(
            "$" + halves[0] + " has no fields. Remove what follows it.");
      }
      return new Origin(
          part,
          halves.length == 1
              ? List.of()
              : part == Part.HEADERS ? List.of(halves[1]) : path(halves[1]));
    }

    /** Backticks quote a name that has a dot in it. */
    private static List<String> path(String text) {
      List<String> names =
          Stream.of(text.split("\\.(?=(?:[^`]*+`[^`]*+`)*+[^`]*+$)", -1))
              .map(name -> name.replace("`", ""))
              .toList();
      if (names.contains("")) {
        throw new IllegalArgumentException(
            "'" + text + "' is no path. Write the fields' names with a dot between them.");
      }
      return names;
    }
  }

  /**
   * How times are written as text.
   *
   * @param pattern for a {@link DateTimeFormatter}
   * @param zone of the times that have no offset
   */
  public record Clock(@Nullable String pattern, @Nullable ZoneId zone) implements Serializable {}

  /** A column that is the field of its own name. */
  public StreamColumn(String name, ValueType type, Form form) {
    this(name, type, form, List.of(), Origin.ofField(name), null);
  }

  /**
   * Reads a type's name.
   *
   * @throws IllegalArgumentException with a message for users
   */
  public static StreamColumn parse(String name, String type) {
    return StreamTypes.parse(name, type, 0);
  }

  /** Reads a column's long form, such as {@code {type: string, from: address.city}}. */
  static StreamColumn read(String name, Section column) {
    List<String> keys = List.of("type", "from", "pattern", "zone");
    Map<String, String> given = new HashMap<>();
    column.pairs(
        (key, text) -> {
          if (!keys.contains(Section.normal(key)) || given.put(Section.normal(key), text) != null) {
            throw new IllegalArgumentException(
                "unknown or repeated key. " + Spelling.advice(key, keys));
          }
          return key;
        });
    if (!given.containsKey("type")) {
      throw column.error("give the column a `type`.");
    }
    StreamColumn typed = parse(name, given.get("type"));
    String from = given.get("from");
    return new StreamColumn(
        name,
        typed.type,
        typed.form,
        typed.parts,
        from == null ? typed.origin : Origin.parse(from),
        typed.clock(given.get("pattern"), given.get("zone")));
  }

  private @Nullable Clock clock(@Nullable String pattern, @Nullable String zone) {
    if (pattern == null && zone == null) {
      return null;
    }
    if (form != Form.USUAL
        || (type.kind() != Kind.TIMESTAMPTZ
            && (zone != null || (type.kind() != Kind.DATE && type.kind() != Kind.TIMESTAMP)))) {
      throw new IllegalArgumentException(
          "`pattern` is for a date, timestamp or timestamptz, and `zone` for a timestamptz. Change the type, or remove it.");
    }
    if (pattern != null) {
      try {
        new DateTimeFormatterBuilder().appendPattern(pattern);
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException(
            "its pattern is not valid (%s). Write one for Java's DateTimeFormatter, such as \"dd/MMM/yyyy:HH:mm:ss Z\"."
                .formatted(e.getMessage()),
            e);
      }
    }
    return new Clock(pattern, zone == null ? null : ValueParsers.zone(zone));
  }

  /** The field that the column is, if it is one at the top of the record's value. */
  public Optional<String> field() {
    return origin.part == Part.VALUE && origin.path.size() == 1
        ? Optional.of(origin.path.get(0))
        : Optional.empty();
  }

  public StreamColumn withType(ValueType other) {
    return new StreamColumn(name, other, form, parts, origin, clock);
  }

  public StreamColumn named(String other) {
    return new StreamColumn(other, type, form, parts, origin, clock);
  }

  /** The type's name in the config. */
  public String typeName() {
    return StreamTypes.nameOf(this);
  }
}
