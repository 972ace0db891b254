package io.lakehop.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.TextNode;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlState;
import io.lakehop.kafka.topic.TopicRange;
import io.lakehop.lake.decode.StreamShape;
import io.lakehop.lake.format.FormatSigns;
import io.lakehop.lake.format.TopicRecord;
import io.lakehop.lake.survey.StreamSurvey;
import io.lakehop.lake.table.RecordScan;
import io.lakehop.lake.table.SourceTopic;
import io.lakehop.lake.table.StreamShapes;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.config.StreamFormat;
import io.lakehop.model.config.TableOptions;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.text.Output;
import io.lakehop.model.text.Spelling;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;

/** Writes the entry under {@code streams} for a topic, from a sample of its records. */
final class TopicStarter {
  private static final int SAMPLE = 2_000;
  private static final Duration LONGEST_SURVEY = Duration.ofSeconds(10);
  private static final Pattern PLAIN =
      Pattern.compile("(?!(?i:null|true|false|yes|no|on|off)$)[A-Za-z_][\\w.-]*");

  private final Config config;
  private final KafkaClients clients;
  private final String topic;
  private final List<TopicRecord> sample = new ArrayList<>();

  TopicStarter(Config config, String topic) {
    this.config = config;
    this.clients = new KafkaClients(config);
    this.topic = topic;
  }

  /** The entry's lines, indented for their place. */
  String entry() {
    clients.countBrokers();
    try (Admin admin = clients.admin()) {
      TopicRange range =
          TopicRange.of(clients, admin, topic)
              .orElseThrow(
                  () ->
                      LakehopException.usage(
                          "Kafka has no topic %s. %s"
                              .formatted(
                                  topic,
                                  Spelling.advice(
                                      topic,
                                      clients.get(admin.listTopics().names()).stream()
                                          .sorted()
                                          .limit(1_000)
                                          .toList()))));
      StreamFormat format = sampleFormat(range);
      TableName name = new TableName("events", topic.replaceAll("[.-]", "_"));
      if (format.isDelimited()) {
        return head(name.toString(), format) + delimitedColumns(format);
      }
      if (!format.isCdc()) {
        boolean isKeyed =
            sample.stream().allMatch(record -> record.key() != null)
                && (sample.stream().anyMatch(record -> record.value() == null)
                    || clients.settings(admin, topic).apply("cleanup.policy").contains("compact"));
        return ofOneTable(
            name,
            format,
            range,
            isKeyed ? StreamConfig.Landing.MIRROR : StreamConfig.Landing.APPEND);
      }
      List<TableName> tables = tablesIn(format, admin);
      return tables.size() > 1
          ? head("*.*", format)
              + "    # A table for each that the records name, such as %s.\n    mode: mirror\n"
                  .formatted(Output.printable(tables.get(0).toString()))
          : ofOneTable(
              tables.isEmpty() || tables.get(0).database().equals("topics") ? name : tables.get(0),
              format,
              range,
              StreamConfig.Landing.MIRROR);
    } catch (TableProblem problem) {
      throw LakehopException.setup(
          Output.printable("Can't tell the table of topic " + topic + ". " + problem.text()));
    }
  }

  private StreamConfig stream(TableName name, StreamFormat format, StreamConfig.Landing landing) {
    return StreamConfig.of(name, topic, format, landing, List.of(), TableOptions.DEFAULTS);
  }

  /**
   * The format of most records. A CDC tool's envelope counts over plain JSON, which its heartbeats
   * look like.
   */
  private StreamFormat sampleFormat(TopicRange range) {
    try (RecordScan scan = new RecordScan(clients)) {
      scan.read(
          stream(new TableName("", ""), StreamFormat.AVRO, StreamConfig.Landing.APPEND),
          range.oldest(),
          range.ends(),
          (partition, record) -> sample.add(record) && sample.size() < SAMPLE);
    }
    if (sample.stream().allMatch(record -> record.value() == null)) {
      throw LakehopException.setup(
          "Topic " + topic + " has no record to look at. Run this again once it has one.");
    }
    List<TopicRecord> values = sample.stream().filter(record -> record.value() != null).toList();
    StreamFormat format =
        values.stream()
            .flatMap(record -> FormatSigns.recognize(record, null).stream())
            .collect(Collectors.groupingBy(each -> each, TreeMap::new, Collectors.counting()))
            .entrySet()
            .stream()
            .max(
                Comparator.comparing((Map.Entry<StreamFormat, Long> each) -> each.getKey().isCdc())
                    .thenComparing(Map.Entry::getValue))
            .map(Map.Entry::getKey)
            .orElseThrow(
                () ->
                    LakehopException.setup(
                        "The records of topic "
                            + topic
                            + " are not JSON, Avro, CSV or TSV, so Lakehop can't read them."));
    if (!format.isAvro()) {
      return format;
    }
    if (config.registry() == null) {
      throw LakehopException.usage(
          "Topic "
              + topic
              + " has Avro records. Give their registry as --schema-registry, or as `kafka.schema-registry` in the config.");
    }
    return values.stream()
        .limit(10)
        .flatMap(record -> FormatSigns.recognize(record, config.registry()).stream())
        .filter(StreamFormat::isAvro)
        .max(Comparator.naturalOrder())
        .orElse(format);
  }

  private List<TableName> tablesIn(StreamFormat format, Admin admin) {
    Config all =
        config.withStreams(
            List.of(stream(new TableName("*", "*"), format, StreamConfig.Landing.MIRROR)));
    ControlState found = new ControlState();
    StreamSurvey.run(all, admin, found, unsaved -> {}, LONGEST_SURVEY);
    return found.streams(all).stream()
        .filter(StreamConfig::isReady)
        .map(StreamConfig::table)
        .toList();
  }

  private String head(String name, StreamFormat format) {
    return "  %s:\n    topic: %s\n    format: %s\n"
        .formatted(quoted(name), quoted(topic), format.key());
  }

  private String ofOneTable(
      TableName name, StreamFormat format, TopicRange range, StreamConfig.Landing landing) {
    StreamShape shape;
    try {
      shape =
          StreamShapes.ofNewTable(
                  config, SourceTopic.Events.of(stream(name, format, landing), range))
              .shape();
    } catch (TableProblem problem) {
      if (problem.problem().code() != ProblemCode.NO_KEY
          || landing != StreamConfig.Landing.MIRROR) {
        throw problem;
      }
      return ofOneTable(
          name,
          format,
          range,
          format.isCdc() ? StreamConfig.Landing.CHANGELOG : StreamConfig.Landing.APPEND);
    }
    StringBuilder text = new StringBuilder(head(name.toString(), format));
    text.append(
        switch (landing) {
          case MIRROR ->
              "    mode: mirror                  # each key's latest row; changelog keeps every change\n    key: [%s]\n"
                  .formatted(
                      shape.key().stream()
                          .map(TopicStarter::quoted)
                          .collect(Collectors.joining(", ")));
          case CHANGELOG ->
              "    mode: changelog               # the records tell no key; for a mirror, name one as `key`\n";
          case APPEND ->
              "    mode: append                  # for each key's latest row, write mirror and name a `key`\n";
        });
    text.append(
        "    new-columns: add              # fields that are not named below become columns too\n");
    text.append(
        "    columns:                      # where records have no schema, check the times and the decimals\n");
    shape.columns().stream()
        .filter(column -> column.field().equals(Optional.of(column.name())))
        .forEach(
            column ->
                text.append(
                    "      %s: %s\n".formatted(quoted(column.name()), quoted(column.typeName()))));
    return text.toString();
  }

  /** Such records have no names, and quotes make their types a matter of reading them. */
  private String delimitedColumns(StreamFormat format) {
    String split = format == StreamFormat.TSV ? "\t" : ",(?=(?:[^\"]*+\"[^\"]*+\")*+[^\"]*+$)";
    List<String[]> rows =
        sample.stream()
            .map(TopicRecord::value)
            .filter(Objects::nonNull)
            .map(
                value ->
                    new String(value, UTF_8)
                        .replaceFirst("^\uFEFF", "")
                        .replaceFirst("\\R$", "")
                        .split(split, -1))
            .toList();
    int width =
        rows.stream()
            .collect(Collectors.groupingBy(row -> row.length, Collectors.counting()))
            .entrySet()
            .stream()
            .max(Map.Entry.comparingByValue())
            .orElseThrow()
            .getKey();
    StringBuilder text =
        new StringBuilder(
            "    columns:                      # in the order of the fields; give them their names\n");
    for (int i = 0; i < width; i++) {
      int field = i;
      boolean isWhole =
          rows.stream()
              .filter(row -> row.length == width)
              .allMatch(row -> row[field].matches("0|-?[1-9]\\d{0,17}"));
      text.append("      field_%d: %s\n".formatted(i + 1, isWhole ? "bigint" : "string"));
    }
    return text.toString();
  }

  /** A JSON string is YAML too. */
  static String quoted(String text) {
    return PLAIN.matcher(text).matches() ? text : TextNode.valueOf(text).toString();
  }
}
