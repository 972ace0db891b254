package io.lakehop.model.config;

import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TopicNames;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Reads an entry under {@code streams}. */
final class StreamSection {

  private static final int MOST_COLUMNS = 10_000;

  private StreamSection() {}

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
        stream.get("topic").required("topic: clicks").value(StreamSection::topic),
        format(stream),
        columns(stream.get("columns").required("columns: {uid: bigint, ts: timestamp-millis}")),
        start(stream.get("start")),
        stream.get("max-rate").value(text -> ValueParsers.number(text, 1_000_000_000), 0L),
        stream
            .get("on-error")
            .value(
                ValueParsers.oneOf(List.of(StreamConfig.OnError.values())),
                StreamConfig.OnError.DEAD_LETTER),
        stream.get("idle-timeout").value(Durations::parse, Duration.ofMinutes(1)),
        TableSection.options(stream, stores, Mode.STREAM, ColumnRules.NONE));
  }

  private static String topic(String text) {
    if (!TopicNames.isLegal(text)) {
      throw new IllegalArgumentException(
          "'" + text + "' is not a topic's name. Kafka takes letters, digits, . - and _.");
    }
    return text;
  }

  private static StreamConfig.Format format(Section stream) {
    StreamConfig.Syntax syntax =
        stream
            .get("format")
            .required("format: json")
            .value(ValueParsers.oneOf(List.of(StreamConfig.Syntax.values())));
    Section delimiter = stream.get("delimiter");
    if (!delimiter.isPresent()) {
      return new StreamConfig.Format(syntax, syntax == StreamConfig.Syntax.TSV ? '\t' : ',');
    }
    if (syntax == StreamConfig.Syntax.JSON) {
      throw delimiter.error("JSON has no delimiter. Remove it, or set `format` to csv or tsv.");
    }
    String text = delimiter.rawText().replace("\\t", "\t");
    if (!text.matches("[\\p{ASCII}&&[^\\p{Alnum}\"\\r\\n]]")) {
      throw delimiter.error(
          "write one ASCII character that is no letter, digit or quote, such as \";\" or \"\\x01\".");
    }
    return new StreamConfig.Format(syntax, text.charAt(0));
  }

  private static List<StreamColumn> columns(Section section) {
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

  private static StartPoint start(Section start) {
    return start.isMapping()
        ? start.checked(
            StartPoint::parse,
            String.join(",", start.pairs((partition, offset) -> partition + ":" + offset)))
        : start.value(StartPoint::parse, new StartPoint.Earliest());
  }
}
