package io.lakehop.model.config;

import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TopicNames;
import java.io.Serializable;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * An entry under {@code streams}: a topic that others write, and its lake table.
 *
 * <p>The comment of {@code StreamDecoder}, in kafka-to-lake/job, says how to add a format.
 *
 * @param maxRate records per second; 0 for no limit
 * @param idleTimeout after so long without a record, event time follows the clock
 */
public record StreamConfig(
    TableName table,
    String topic,
    Format format,
    List<StreamColumn> columns,
    StartPoint start,
    long maxRate,
    OnError onError,
    Duration idleTimeout,
    TableOptions options)
    implements Serializable {
  /** The suffix that makes the name of a stream's dead-letter table. */
  public static final String DEAD_LETTERS = "_dead_letters";

  private static final int MOST_COLUMNS = 10_000;

  public String missingTopic() {
    return "Topic "
        + topic
        + " does not exist. Create it, or mend the stream's `topic`. It is taken up as soon as it is there.";
  }

  public String otherTopic() {
    return "Topic "
        + topic
        + " is not the one that its table was read from: it was created again, or the config changed. Give the stream another `name` in the config, and restart.";
  }

  /** How records are encoded. JSON ignores the delimiter. */
  public record Format(Syntax syntax, char delimiter) implements Serializable {}

  /** The values of {@code format}. */
  public enum Syntax {
    JSON,
    TSV,
    CSV
  }

  /** What happens to a record that does not parse. */
  public enum OnError {
    DEAD_LETTER,
    BLOCK
  }

  static StreamConfig read(String name, Section stream, List<Store> stores) {
    stream.allowing(
        "topic",
        "format",
        "delimiter",
        "columns",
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
    return new StreamConfig(
        stream.checked(TableGlob::parseOne, name),
        stream.get("topic").required("topic: clicks").value(StreamConfig::parseTopic),
        readFormat(stream),
        readColumns(stream.get("columns").required("columns: {uid: bigint, ts: timestamp-millis}")),
        readStart(stream.get("start")),
        stream.get("max-rate").value(ValueParsers.upToLong(1_000_000_000), 0L),
        stream.get("on-error").value(ValueParsers.oneOf(OnError.values()), OnError.DEAD_LETTER),
        stream.get("idle-timeout").value(Durations::parse, Duration.ofMinutes(1)),
        TableOptions.read(stream, stores, Mode.STREAM, ColumnRules.NONE));
  }

  private static String parseTopic(String text) {
    if (!TopicNames.isLegal(text)) {
      throw new IllegalArgumentException(
          "'" + text + "' is not a topic's name. Kafka takes letters, digits, . - and _.");
    }
    return text;
  }

  private static Format readFormat(Section stream) {
    Syntax syntax =
        stream.get("format").required("format: json").value(ValueParsers.oneOf(Syntax.values()));
    Section delimiter = stream.get("delimiter");
    if (!delimiter.isPresent()) {
      return new Format(
          syntax,
          switch (syntax) {
            case TSV -> '\t';
            case CSV, JSON -> ',';
          });
    }
    if (syntax == Syntax.JSON) {
      throw delimiter.error("JSON has no delimiter. Remove it, or set `format` to csv or tsv.");
    }
    String text = delimiter.rawText().replace("\\t", "\t");
    if (!text.matches("[\\p{ASCII}&&[^\\p{Alnum}\"\\r\\n]]")) {
      throw delimiter.error(
          "write one ASCII character that is no letter, digit or quote, such as \";\" or \"\\x01\".");
    }
    return new Format(syntax, text.charAt(0));
  }

  private static List<StreamColumn> readColumns(Section section) {
    Set<String> names = new HashSet<>(Set.of("_kafka_partition", "_kafka_offset"));
    List<StreamColumn> columns =
        section.pairs(
            (name, type) -> {
              if (name.isBlank() || !names.add(name.toLowerCase(Locale.ROOT))) {
                throw new IllegalArgumentException(
                    "this name is empty, or is another column's but for letter case, or is one that Lakehop adds. Choose another.");
              }
              return StreamColumn.parse(name, type);
            });
    if (columns.isEmpty() || columns.size() > MOST_COLUMNS) {
      throw section.error("name from 1 to " + MOST_COLUMNS + " columns, each with its type.");
    }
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
