package io.lakehop.model.config;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TopicNames;
import io.lakehop.model.text.Spelling;
import java.io.Serializable;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/**
 * An entry under {@code streams}: topics that others write, and their lake table. With a glob for a
 * name, it stands for several tables, each of which gets a copy of it from {@link #found}.
 *
 * <p>The comment of {@code ChangeFormat}, in kafka-to-lake/job, says how to add a format.
 *
 * @param topic a regular expression if {@code isPattern}
 * @param sourceTable null unless the config says which table's records to take
 * @param followsRecords whether the table gets the columns and wider types that records bring
 * @param maxRate records per second; 0 for no limit
 * @param idleTimeout after so long without a record, event time follows the clock
 * @param source null until the table of a stream that {@link #isSurveyed} was found
 */
public record StreamConfig(
    TableName table,
    String topic,
    boolean isPattern,
    @Nullable TableGlob sourceTable,
    StreamFormat format,
    char delimiter,
    Landing landing,
    List<StreamColumn> columns,
    boolean followsRecords,
    StartPoint start,
    long maxRate,
    OnError onError,
    Duration idleTimeout,
    TableOptions options,
    @Nullable StreamSource source)
    implements Serializable {
  /** The suffix that makes the name of a stream's dead-letter table. */
  public static final String DEAD_LETTERS = "_dead_letters";

  public static final int MOST_COLUMNS = 10_000;

  /** The values of {@code mode}. */
  public enum Landing {
    APPEND,
    MIRROR,
    CHANGELOG;

    public Mode mode() {
      return this == MIRROR ? Mode.STREAM_MIRROR : Mode.STREAM;
    }

    /** The table's mode in {@code check} and {@code status}. */
    public String title() {
      return Mode.STREAM.key() + (this == APPEND ? "" : "-" + Section.normal(name()));
    }

    /** The columns that Lakehop adds. */
    public Set<String> addedColumns() {
      return switch (this) {
        case APPEND -> Set.of("_kafka_partition", "_kafka_offset");
        case MIRROR -> Set.of();
        case CHANGELOG ->
            Set.of("_kafka_partition", "_kafka_offset", "_op", "_position", "_time", "_before");
      };
    }
  }

  /** What happens to a record that does not parse. */
  public enum OnError {
    DEAD_LETTER,
    BLOCK
  }

  private enum NewColumns {
    ADD,
    IGNORE
  }

  /** A stream of one topic with the default settings. Without columns, it follows its records. */
  public static StreamConfig of(
      TableName table,
      String topic,
      StreamFormat format,
      Landing landing,
      List<StreamColumn> columns,
      TableOptions options) {
    return new StreamConfig(
        table,
        topic,
        false,
        null,
        format,
        usualDelimiter(format),
        landing,
        columns,
        columns.isEmpty(),
        new StartPoint.Earliest(),
        0,
        usualOnError(landing),
        Duration.ofMinutes(1),
        options,
        null);
  }

  private static char usualDelimiter(StreamFormat format) {
    return format == StreamFormat.TSV ? '\t' : ',';
  }

  /** A mirror that skipped a record would keep a wrong row. */
  private static OnError usualOnError(Landing landing) {
    return landing == Landing.MIRROR ? OnError.BLOCK : OnError.DEAD_LETTER;
  }

  public TableGlob glob() {
    return new TableGlob(table.database(), table.table());
  }

  public boolean isGlob() {
    return source == null && !glob().isExact();
  }

  /** Whether its topics must be read, or listed, to learn which tables it has. */
  public boolean isSurveyed() {
    return isPattern || format.isCdc() || followsRecords || landing == Landing.MIRROR || isGlob();
  }

  /** Whether the stream is one table that can be read. */
  public boolean isReady() {
    return source != null || !isSurveyed();
  }

  /** Whether its table may get the rows of several of the source's tables. */
  public boolean mergesTables() {
    return source != null
        && ((source.table() != null && !source.table().isExact())
            || source.partitions().stream().map(StreamSource.Partition::topic).distinct().count()
                > 1);
  }

  /** Changes with each setting that decides which tables the entry has. */
  public String identity() {
    return String.join(
        " ",
        table.toString(),
        format.key(),
        isPattern ? "pattern" : "topic",
        topic,
        Objects.toString(sourceTable, ""));
  }

  public StreamConfig found(TableName name, StreamSource where) {
    return new StreamConfig(
        name,
        topic,
        isPattern,
        sourceTable,
        format,
        delimiter,
        landing,
        columns,
        followsRecords,
        start,
        maxRate,
        onError,
        idleTimeout,
        options,
        where);
  }

  public String missingTopic() {
    return isPattern
        ? "No topic matches "
            + topic
            + ". Create one, or mend the stream's `topic-pattern`, which must match a whole name."
        : "Topic "
            + topic
            + " does not exist. Create it, or mend the stream's `topic`. It is taken up as soon as it is there.";
  }

  public String otherTopic() {
    return "Topic "
        + topic
        + " is not the one that its table was read from: it was created again, or the config changed. Give the stream another `name` in the config, and restart.";
  }

  static StreamConfig read(String name, Section stream, List<Store> stores) {
    stream.allowing(
        "topic",
        "topic-pattern",
        "source-table",
        "format",
        "delimiter",
        "mode",
        "key",
        "columns",
        "new-columns",
        "start",
        "max-rate",
        "on-error",
        "idle-timeout",
        "name",
        "targets",
        "adopt",
        "iceberg",
        "hive",
        "upkeep");
    TableGlob glob = stream.checked(TableGlob::parse, name);
    Section pattern = stream.get("topic-pattern");
    if (pattern.isPresent() && stream.get("topic").isPresent()) {
      throw pattern.error("give either this or `topic`.");
    }
    String topic =
        pattern.isPresent()
            ? pattern.value(StreamConfig::parsePattern)
            : stream.get("topic").required("topic: clicks").value(StreamConfig::parseTopic);
    StreamFormat format =
        stream
            .get("format")
            .required("format: json")
            .value(ValueParsers.oneOf(StreamFormat.values()));
    Landing landing =
        stream.get("mode").value(ValueParsers.oneOf(Landing.values()), Landing.APPEND);
    Section columns = stream.get("columns");
    NewColumns usual = columns.isPresent() ? NewColumns.IGNORE : NewColumns.ADD;
    StreamConfig config =
        new StreamConfig(
            new TableName(glob.database(), glob.table()),
            topic,
            pattern.isPresent(),
            stream.get("source-table").valueOrNull(TableGlob::parse),
            format,
            readDelimiter(stream.get("delimiter"), format),
            landing,
            columns.isPresent() || format.isDelimited() ? readColumns(columns, landing) : List.of(),
            stream.get("new-columns").value(ValueParsers.oneOf(NewColumns.values()), usual)
                == NewColumns.ADD,
            readStart(stream.get("start")),
            stream.get("max-rate").value(ValueParsers.upToLong(1_000_000_000), 0L),
            stream
                .get("on-error")
                .value(ValueParsers.oneOf(OnError.values()), usualOnError(landing)),
            stream.get("idle-timeout").value(Durations::parse, Duration.ofMinutes(1)),
            TableOptions.read(stream, stores, landing.mode(), ColumnRules.NONE),
            null);
    config.refuseConflicts(stream);
    return config;
  }

  private void refuseConflicts(Section stream) {
    List<String> key = requireNonNullElse(options.key(), List.of());
    refuse(
        stream.get("mode"),
        format.isCdc() && landing == Landing.APPEND,
        format.key()
            + " has updates and deletes. Set `mode` to mirror, for each key's latest row, or to changelog, for a row for each change.");
    refuse(
        stream.get("mode"),
        format.isDelimited() && landing != Landing.APPEND,
        format.key() + " can only be appended. Remove this.");
    refuse(
        stream.get("new-columns"),
        format.isDelimited() && followsRecords,
        format.key() + " does not name its fields. Remove this.");
    refuse(
        stream.get("new-columns"),
        columns.isEmpty() && !followsRecords,
        "the table would have no column. Remove this, or give `columns`.");
    refuse(
        stream.get("key"),
        !key.isEmpty() && landing == Landing.APPEND,
        "appended rows have no key. Remove it, or set `mode: mirror`.");
    refuse(
        stream.get("key"),
        key.stream().map(name -> name.toLowerCase(Locale.ROOT)).distinct().count() < key.size(),
        "name each column once.");
    List<String> names = columns.stream().map(StreamColumn::name).toList();
    key.forEach(
        name ->
            refuse(
                stream.get("key"),
                !followsRecords && names.stream().noneMatch(name::equalsIgnoreCase),
                name + " is not among the columns. " + Spelling.advice(name, names)));
    refuse(
        stream.get("columns"),
        landing == Landing.MIRROR && columns.stream().anyMatch(column -> column.type().isNested()),
        "a mirror has no array, map or row columns. Use the type json.");
    refuse(
        stream.get("source-table"),
        sourceTable != null && !format.isCdc(),
        format.key() + " names no table. Remove this.");
    refuse(
        stream.get("name"),
        isGlob() && options.name() != null,
        "several tables can't have one name. Remove it, or name one table.");
    refuse(
        stream.get("start"),
        (isGlob() || isPattern) && !(start instanceof StartPoint.Earliest),
        "a table or a topic that is found later must begin at its first record. Remove this.");
    refuse(
        stream,
        isGlob() && !table.table().matches(".*[*?].*") && !format.isCdc(),
        "only CDC records name a database. Write DATABASE.* for a table for each topic.");
  }

  private static void refuse(Section where, boolean isWrong, String problem) {
    if (isWrong) {
      throw where.error(problem);
    }
  }

  /**
   * Checks a topic's name.
   *
   * @throws IllegalArgumentException with a message for users
   */
  public static String parseTopic(String text) {
    if (!TopicNames.isLegal(text)) {
      throw new IllegalArgumentException(
          "'"
              + text
              + "' is not a topic's name. Kafka takes letters, digits, . - and _. For several topics, use `topic-pattern`.");
    }
    return text;
  }

  private static String parsePattern(String text) {
    try {
      return Pattern.compile(text).pattern();
    } catch (PatternSyntaxException e) {
      throw new IllegalArgumentException(
          "'%s' is no regular expression (%s). Write one such as 'dbz\\.shop\\..*'."
              .formatted(text, e.getDescription()),
          e);
    }
  }

  private static char readDelimiter(Section delimiter, StreamFormat format) {
    if (!delimiter.isPresent()) {
      return usualDelimiter(format);
    }
    refuse(
        delimiter,
        !format.isDelimited(),
        format.key() + " has no delimiter. Remove it, or set `format` to csv or tsv.");
    String text = delimiter.rawText().replace("\\t", "\t");
    refuse(
        delimiter,
        !text.matches("[\\p{ASCII}&&[^\\p{Alnum}\"\\r\\n]]"),
        "write one ASCII character that is no letter, digit or quote, such as \";\" or \"\\x01\".");
    return text.charAt(0);
  }

  private static List<StreamColumn> readColumns(Section section, Landing landing) {
    Set<String> names = new HashSet<>(landing.addedColumns());
    UnaryOperator<String> unique =
        name -> {
          if (name.isBlank() || !names.add(name.toLowerCase(Locale.ROOT))) {
            throw new IllegalArgumentException(
                "this name is empty, or is another column's but for letter case, or is one that Lakehop adds. Choose another.");
          }
          return name;
        };
    List<StreamColumn> columns =
        section
            .required("columns: {uid: bigint, ts: timestamp-millis}")
            .pairs(
                (name, type) -> StreamColumn.parse(unique.apply(name), type),
                (name, column) -> StreamColumn.read(unique.apply(name), column));
    refuse(
        section,
        columns.isEmpty() || columns.size() > MOST_COLUMNS,
        "name from 1 to " + MOST_COLUMNS + " columns, each with its type.");
    return columns;
  }

  private static StartPoint readStart(Section start) {
    return start.isMapping()
        ? start.checked(
            StartPoint::parse,
            String.join(",", start.pairs((partition, offset) -> partition + ":" + offset)))
        : start.value(StartPoint::parse, new StartPoint.Earliest());
  }
}
