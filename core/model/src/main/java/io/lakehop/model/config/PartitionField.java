package io.lakehop.model.config;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One entry of {@code partition-by}.
 *
 * @param size the number of buckets or the width to truncate to; 0 for the other transforms
 */
public record PartitionField(Transform transform, String column, int size) implements Serializable {
  private static final Pattern CALL = Pattern.compile("([A-Za-z]+?)[sS]?\\s*\\((.*)\\)");
  private static final Pattern SIZE = Pattern.compile("[1-9]\\d{0,8}");

  /** Iceberg's partition transforms. */
  public enum Transform {
    IDENTITY,
    YEAR,
    MONTH,
    DAY,
    HOUR,
    BUCKET,
    TRUNCATE;

    public boolean isTime() {
      return this != IDENTITY && !isSized();
    }

    boolean isSized() {
      return this == BUCKET || this == TRUNCATE;
    }
  }

  /** Reads {@code column}, {@code day(column)} or {@code bucket(16, column)}, in either order. */
  public static PartitionField parse(String text) {
    Matcher call = CALL.matcher(text);
    if (!call.matches()) {
      if (text.contains("(") || text.contains(")")) {
        throw malformed(text);
      }
      return new PartitionField(Transform.IDENTITY, text, 0);
    }
    Transform transform =
        Arrays.stream(Transform.values())
            .filter(known -> known.name().equalsIgnoreCase(call.group(1)))
            .findFirst()
            .orElseThrow(() -> malformed(text));
    List<String> arguments = Stream.of(call.group(2).split(",", -1)).map(String::strip).toList();
    if (arguments.size() != (transform.isSized() ? 2 : 1) || arguments.contains("")) {
      throw malformed(text);
    }
    if (!transform.isSized()) {
      return new PartitionField(transform, arguments.get(0), 0);
    }
    int sizeAt = SIZE.matcher(arguments.get(0)).matches() ? 0 : 1;
    if (!SIZE.matcher(arguments.get(sizeAt)).matches()) {
      throw malformed(text);
    }
    return new PartitionField(
        transform, arguments.get(1 - sizeAt), Integer.parseInt(arguments.get(sizeAt)));
  }

  private static IllegalArgumentException malformed(String text) {
    return new IllegalArgumentException(
        "'"
            + text
            + "' is not a partition field. Write a column's name, year(c), month(c), day(c),"
            + " hour(c), bucket(16, c) or truncate(4, c).");
  }

  @Override
  public String toString() {
    if (transform == Transform.IDENTITY) {
      return column;
    }
    String arguments = transform.isSized() ? size + ", " + column : column;
    return transform.name().toLowerCase(Locale.ROOT) + "(" + arguments + ")";
  }
}
