package io.lakehop.model.config;

import java.io.Serializable;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A table's Hive options. A null component is not set in the config.
 *
 * @param policies {@link #METASTORE}, {@link #SUCCESS_FILE} and class names, in order
 */
public record HiveOptions(
    @Nullable List<Level> partitionBy,
    @Nullable ZoneId zone,
    @Nullable Long targetFileBytes,
    @Nullable Trigger trigger,
    @Nullable Duration delay,
    @Nullable List<String> policies,
    @Nullable Show show)
    implements Serializable {
  public static final String METASTORE = "metastore";
  public static final String SUCCESS_FILE = "success-file";
  public static final HiveOptions NONE = new HiveOptions(null, null, null, null, null, null, null);
  private static final Pattern CLASS_NAME =
      Pattern.compile("[\\p{L}_$][\\p{L}\\d_$]*+(\\.[\\p{L}_$][\\p{L}\\d_$]*+)*+");

  /** A partition column, and what it is made from. */
  public record Level(String name, PartitionField field) implements Serializable {
    @Override
    public String toString() {
      return name + ": " + field;
    }
  }

  /** Which clock completes a partition. */
  public enum Trigger {
    PARTITION_TIME,
    PROCESS_TIME
  }

  /** When a partition is added to the metastore. */
  public enum Show {
    FIRST_ROWS,
    COMPLETE
  }

  public static HiveOptions partitionedBy(List<Level> levels) {
    return new HiveOptions(levels, null, null, null, null, null, null);
  }

  public HiveOptions overriddenBy(HiveOptions other) {
    return new HiveOptions(
        other.partitionBy == null ? partitionBy : other.partitionBy,
        other.zone == null ? zone : other.zone,
        other.targetFileBytes == null ? targetFileBytes : other.targetFileBytes,
        other.trigger == null ? trigger : other.trigger,
        other.delay == null ? delay : other.delay,
        other.policies == null ? policies : other.policies,
        other.show == null ? show : other.show);
  }

  static HiveOptions read(Section hive) {
    Section commit = hive.get("partition-commit").allowing("trigger", "delay", "policies", "show");
    List<String> policies = commit.get("policies").list(HiveOptions::policy);
    if (policies != null && policies.isEmpty()) {
      throw commit
          .get("policies")
          .error("with no policy, nobody would learn of a partition. Name at least `metastore`.");
    }
    return new HiveOptions(
        levels(hive.get("partition-by")),
        hive.get("zone").valueOrNull(ValueParsers::zone),
        hive.get("target-file-size").valueOrNull(HiveOptions::fileSize),
        commit.get("trigger").valueOrNull(ValueParsers.oneOf(Trigger.values())),
        commit.get("delay").valueOrNull(Durations::parseOrZero),
        policies == null ? null : policies.stream().distinct().toList(),
        commit.get("show").valueOrNull(ValueParsers.oneOf(Show.values())));
  }

  /** Limits the size, because S3 copies at most 5 GB in one request. */
  private static long fileSize(String text) {
    if (ValueParsers.bytes(text) > 4L << 30) {
      throw new IllegalArgumentException("'" + text + "' is too large. Use 4GB or less.");
    }
    return ValueParsers.bytes(text);
  }

  /** Reads {@code partition-by}. Only a column without a transform may be left unnamed. */
  private static @Nullable List<Level> levels(Section section) {
    if (section.isMapping()) {
      return section.pairs((name, text) -> new Level(name, PartitionField.parse(text)));
    }
    return section.list(
        text -> {
          PartitionField field = PartitionField.parse(text);
          if (field.transform() != PartitionField.Transform.IDENTITY) {
            throw new IllegalArgumentException(
                "a Hive partition column needs a name. Write `partition-by: {dt: " + field + "}`.");
          }
          return new Level(field.column(), field);
        });
  }

  private static String policy(String text) {
    List<String> builtIn = List.of(METASTORE, SUCCESS_FILE);
    if (builtIn.contains(Section.normal(text))) {
      return Section.normal(text);
    }
    if (!CLASS_NAME.matcher(text).matches() || text.equals(text.toLowerCase(Locale.ROOT))) {
      throw new IllegalArgumentException(
          "'"
              + text
              + "' is not a policy. Write metastore, success-file, or the full name of your PartitionCommitPolicy class.");
    }
    return text;
  }
}
