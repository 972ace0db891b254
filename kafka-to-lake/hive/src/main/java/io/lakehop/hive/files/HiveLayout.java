package io.lakehop.hive.files;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.iceberg.metastore.HiveNames;
import io.lakehop.model.config.HiveOptions;
import io.lakehop.model.config.PartitionField;
import io.lakehop.model.config.PartitionField.Transform;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.text.Spelling;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.iceberg.Schema;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/**
 * A Hive table's columns and partition levels. The ledger has the same columns, and is partitioned
 * by one more text column for each level. {@code columns} includes the sources of levels.
 */
public record HiveLayout(
    List<HiveColumn> columns, List<Level> levels, ZoneId zone, long targetFileBytes) {
  private static final String LEVEL_FIELD = "__hive_level_";
  private static final long DEFAULT_FILE_BYTES = 128 << 20;
  private static final int MOST_LEVELS = 8;

  /**
   * A partition column. {@code withinDay} marks an hour level below a day level, whose values are
   * only the hour, such as {@code 10}.
   */
  public record Level(String name, PartitionField field, HiveColumn source, boolean withinDay) {
    /** Whether the level has its source column's name, and so replaces that column. */
    public boolean isItsSource() {
      return name.equals(source.name());
    }

    String hiveType() {
      return switch (field.transform()) {
        case IDENTITY, TRUNCATE -> source.hiveType();
        case BUCKET -> "int";
        case YEAR, MONTH, DAY, HOUR -> "string";
      };
    }

    /** The span of time that one value covers, if the level is by time. */
    Optional<ChronoUnit> span() {
      return switch (field.transform()) {
        case YEAR -> Optional.of(ChronoUnit.YEARS);
        case MONTH -> Optional.of(ChronoUnit.MONTHS);
        case DAY -> Optional.of(ChronoUnit.DAYS);
        case HOUR -> Optional.of(ChronoUnit.HOURS);
        case IDENTITY ->
            Optional.of(ChronoUnit.DAYS).filter(day -> source.type().typeId() == Type.TypeID.DATE);
        case BUCKET, TRUNCATE -> Optional.empty();
      };
    }
  }

  /**
   * Lays out a table with the given columns, ignoring the ledger's level columns. Throws a {@link
   * TableProblem} if the options don't fit the columns, or two names collide in Hive.
   */
  public static HiveLayout of(Schema schema, HiveOptions options) {
    Map<String, HiveColumn> byName = new LinkedHashMap<>();
    List<Types.NestedField> fields = schema.columns();
    for (int position = 0; position < fields.size(); position++) {
      Types.NestedField field = fields.get(position);
      if (!field.name().startsWith(LEVEL_FIELD)) {
        HiveColumn column = new HiveColumn(HiveNames.of(field.name()), field.type(), position);
        HiveColumn rival = byName.put(column.name(), column);
        if (rival != null) {
          throw new TableProblem(
              ProblemCode.UNFIT_NAME,
              "Columns %s and %s would both be %s in Hive. Rename one, or keep the table out of Hive with `targets`."
                  .formatted(fields.get(rival.position()).name(), field.name(), column.name()));
        }
      }
    }
    List<Level> levels = new ArrayList<>();
    for (HiveOptions.Level level :
        requireNonNullElse(options.partitionBy(), List.<HiveOptions.Level>of())) {
      levels.add(level(level, byName, levels));
    }
    HiveLayout layout =
        new HiveLayout(
            List.copyOf(byName.values()),
            List.copyOf(levels),
            requireNonNullElse(options.zone(), ZoneOffset.UTC),
            requireNonNullElse(options.targetFileBytes(), DEFAULT_FILE_BYTES));
    layout.checkLevels(options);
    return layout;
  }

  private static Level level(
      HiveOptions.Level wanted, Map<String, HiveColumn> columns, List<Level> above) {
    PartitionField field = wanted.field();
    String name = HiveNames.of(wanted.name());
    HiveColumn source = columns.get(HiveNames.of(field.column()));
    if (source == null) {
      throw new TableProblem(
          ProblemCode.BAD_SETTINGS,
          "Its hive.partition-by names %s, which is not a column. %s"
              .formatted(field.column(), Spelling.advice(field.column(), columns.keySet())));
    }
    boolean inPlace = name.equals(source.name()) && field.transform() == Transform.IDENTITY;
    if (name.isEmpty()
        || (columns.containsKey(name) && !inPlace)
        || above.stream().anyMatch(level -> level.name.equals(name))) {
      throw new TableProblem(
          ProblemCode.BAD_SETTINGS,
          "It already has a column `%s`. Give %s another name in hive.partition-by."
              .formatted(name, field));
    }
    if (!canPartitionBy(field.transform(), source.type())) {
      throw new TableProblem(
          ProblemCode.BAD_SETTINGS,
          "Hive can't partition it by %s, where %s is of type %s. Change its hive.partition-by%s."
              .formatted(
                  field,
                  field.column(),
                  source.hiveType(),
                  source.hiveType().equals("timestamp")
                      ? ", for example to {dt: day(" + field.column() + ")}"
                      : ""));
    }
    boolean withinDay =
        field.transform() == Transform.HOUR
            && above.stream()
                .anyMatch(
                    level ->
                        level.source.equals(source) && level.field.transform() == Transform.DAY);
    return new Level(name, field, source, withinDay);
  }

  private static boolean canPartitionBy(Transform transform, Type type) {
    Type.TypeID id = type.typeId();
    return switch (transform) {
      case IDENTITY ->
          !EnumSet.of(
                  Type.TypeID.FLOAT, Type.TypeID.DOUBLE, Type.TypeID.BINARY, Type.TypeID.TIMESTAMP)
              .contains(id);
      case YEAR, MONTH, DAY -> id == Type.TypeID.DATE || id == Type.TypeID.TIMESTAMP;
      case HOUR -> id == Type.TypeID.TIMESTAMP;
      case BUCKET -> Transforms.bucket(1).canTransform(type);
      case TRUNCATE -> id != Type.TypeID.BINARY && Transforms.truncate(1).canTransform(type);
    };
  }

  private void checkLevels(HiveOptions options) {
    if (levels.size() > MOST_LEVELS
        || levels.stream().filter(Level::isItsSource).count() == columns.size()) {
      throw new TableProblem(
          ProblemCode.BAD_SETTINGS,
          "A Hive table takes up to %d partition columns, and needs one column that is none. Shorten its hive.partition-by."
              .formatted(MOST_LEVELS));
    }
    if (options.trigger() == HiveOptions.Trigger.PARTITION_TIME
        && !levels.isEmpty()
        && timeLevel().isEmpty()) {
      throw new TableProblem(
          ProblemCode.BAD_SETTINGS,
          "Its trigger is partition-time, but none of its partition columns is a date, or a year, month, day or hour of one. Set its hive.partition-commit.trigger to process-time.");
    }
  }

  /** Throws if a source column is named like one of the ledger's level columns. */
  static void checkNames(Schema rows) {
    if (rows.columns().stream().anyMatch(field -> field.name().startsWith(LEVEL_FIELD))) {
      throw new TableProblem(
          ProblemCode.UNFIT_NAME,
          "Lakehop needs the column names that start with "
              + LEVEL_FIELD
              + " for itself. Rename the column.");
    }
  }

  /** The name of the ledger's column for a level. */
  static String levelField(int level) {
    return LEVEL_FIELD + level;
  }

  /** The finest time level of the first column that has a time level. */
  public Optional<Level> timeLevel() {
    List<Level> timed = levels.stream().filter(level -> level.span().isPresent()).toList();
    return timed.stream()
        .filter(level -> level.source.equals(timed.get(0).source))
        .min(Comparator.comparing(level -> level.span().orElseThrow()));
  }

  /** A partition's usual path within the table's folder. It is empty for an unpartitioned table. */
  public String home(List<String> values) {
    return HiveNames.partitionName(levels.stream().map(Level::name).toList(), values);
  }

  /** The first epoch millisecond after a partition's span of time, if it has one. */
  public OptionalLong end(List<String> values) {
    Level level = timeLevel().orElse(null);
    if (level == null || values.get(levels.indexOf(level)).equals(HiveNames.NULL)) {
      return OptionalLong.empty();
    }
    String value = values.get(levels.indexOf(level));
    if (level.withinDay) {
      Level day =
          levels.stream()
              .filter(
                  other ->
                      other.source.equals(level.source) && other.field.transform() == Transform.DAY)
              .findFirst()
              .orElseThrow();
      value = values.get(levels.indexOf(day)) + "-" + value;
    }
    ChronoUnit span = level.span().orElseThrow();
    // When daylight saving time ends, a partition holds both runs of its last hour.
    ZonedDateTime last =
        TimeValues.start(value, span)
            .plus(1, span)
            .minusNanos(1_000_000)
            .atZone(zone)
            .withLaterOffsetAtOverlap();
    return OptionalLong.of(last.toInstant().toEpochMilli() + 1);
  }
}
