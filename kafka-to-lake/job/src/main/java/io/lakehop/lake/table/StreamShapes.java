package io.lakehop.lake.table;

import static java.util.Objects.requireNonNull;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.metastore.HiveNames;
import io.lakehop.iceberg.table.LakeProperties;
import io.lakehop.iceberg.table.Ownership;
import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.lake.decode.ChangeReader;
import io.lakehop.lake.decode.ShapeLearner;
import io.lakehop.lake.decode.StreamShape;
import io.lakehop.lake.format.BadRecord;
import io.lakehop.lake.format.SourceChange;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.StreamColumn;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.config.StreamSource;
import io.lakehop.model.config.Target;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.Feed;
import io.lakehop.model.text.Spelling;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.iceberg.Table;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.config.TopicConfig;
import org.jspecify.annotations.Nullable;

/** Gives a stream the columns that its lake table has, and those that its records ask for. */
public record StreamShapes(Config config, Lake lake) {
  /**
   * The table property that has the partitions of a pattern's topics, in the order of its offsets.
   */
  static final String PARTITIONS = "lakehop.stream-partitions";

  /** The table property that has the source's tables whose records it takes. */
  static final String SOURCE_TABLE = "lakehop.stream-source";

  private static final int SAMPLE = 20_000;
  private static final int LEAST_OF_A_PARTITION = 100;

  /** Which records to look at, if the table exists. A new table gets a sample of the first ones. */
  public enum Reading {
    NONE,
    /** A sample from the table's offsets on. */
    NEXT,
    ALL
  }

  /**
   * A MySQL table's topic is given back as it is.
   *
   * @throws TableProblem if neither the config nor the records tell the table's columns and key
   */
  public SourceTopic shaped(SourceTopic source, Target target, Reading reading) {
    if (!(source instanceof SourceTopic.Events events) || !events.stream().isSurveyed()) {
      return source;
    }
    StreamConfig stream = events.stream();
    Feed feed = events.feed();
    Table table =
        lake.findForWriting(TargetTable.placeOf(lake, stream.table(), stream.options(), target))
            .filter(
                found ->
                    Destinations.ownerOf(config, stream.table(), false)
                        .equals(found.properties().get(Ownership.OWNER)))
            .filter(
                found ->
                    StoredOffsets.isOfGeneration(found, feed)
                        && feed.mode().key().equals(found.properties().get(LakeProperties.MODE)))
            .orElse(null);
    return shaped(config, events, table, reading);
  }

  /** Shapes a stream that has no lake table yet. */
  public static SourceTopic.Events ofNewTable(Config config, SourceTopic.Events events) {
    return shaped(config, events, null, Reading.NEXT);
  }

  private static SourceTopic.Events shaped(
      Config config, SourceTopic.Events events, @Nullable Table table, Reading reading) {
    StreamConfig stream = events.stream();
    Feed feed = events.feed();
    String text = table == null ? null : table.properties().get(StreamShape.PROPERTY);
    if (table != null
        && !partitionsOf(stream).startsWith(table.properties().getOrDefault(PARTITIONS, ""))) {
      throw new TableProblem(ProblemCode.LOST_TOPIC, stream.otherTopic());
    }
    String taken = table == null ? null : table.properties().get(SOURCE_TABLE);
    if (taken != null && stream.source() != null && !taken.equals(sourceTableOf(stream))) {
      throw new TableProblem(
          ProblemCode.UNFIT_LAKE_TABLE,
          "Its table has the rows of %s, and would now get those of %s. Give the stream another `name` in the config, or drop the table, and restart."
              .formatted(taken, sourceTableOf(stream)));
    }
    StreamShape stored = text == null ? null : StreamShape.parse(text);
    ShapeLearner learner = new ShapeLearner(stream, stored);
    String unreadable = null;
    if (!learner.shape().isWhole(stream)
        || (stream.followsRecords() && (stored == null || reading != Reading.NONE))) {
      List<Long> from =
          table == null || reading == Reading.ALL
              ? feed.firstOffsets()
              : StoredOffsets.read(table, feed).orElse(feed.firstOffsets());
      unreadable = learn(config, learner, events, from, reading == Reading.ALL);
    }
    StreamShape shape = learner.shape();
    if (!shape.isWhole(stream)) {
      throw unknown(stream, shape, learner.rows() > 0 ? null : unreadable, learner.rows());
    }
    return events.shapedAs(
        shape,
        stored == null || stored.version() == shape.version() ? null : stored,
        table != null && stream.source() != null && mayLackValuesOf(table, config, stream));
  }

  private static boolean mayLackValuesOf(Table table, Config config, StreamConfig stream) {
    List<StreamSource.Partition> partitions = requireNonNull(stream.source()).partitions();
    if (table.properties().containsKey(LakeProperties.MAY_OUTLAST_TOPIC)
        || partitions.stream().anyMatch(StreamSource.Partition::isGone)) {
      return true;
    }
    if (!table.properties().containsKey(LakeProperties.HAS_UNSENT_VALUES)) {
      return false;
    }
    KafkaClients clients = new KafkaClients(config);
    try (Admin admin = clients.admin()) {
      return partitions.stream()
          .filter(each -> each.number() == 0)
          .anyMatch(
              each ->
                  clients
                      .settings(admin, each.topic())
                      .apply(TopicConfig.CLEANUP_POLICY_CONFIG)
                      .contains(TopicConfig.CLEANUP_POLICY_COMPACT));
    }
  }

  /** The value of {@link #SOURCE_TABLE}. */
  static String sourceTableOf(StreamConfig stream) {
    return HiveNames.inLatin1(Objects.toString(requireNonNull(stream.source()).table(), ""));
  }

  /** The value of {@link #PARTITIONS}, which only ever grows at its end. */
  static String partitionsOf(StreamConfig stream) {
    StreamSource source = stream.source();
    return source == null || !stream.isPattern()
        ? ""
        : source.partitions().stream()
            .map(each -> each.number() == 0 ? each.topicId() + " " : ".")
            .collect(Collectors.joining());
  }

  /** Returns why the first record that could not be read is bad, if there was one. */
  private static @Nullable String learn(
      Config config,
      ShapeLearner learner,
      SourceTopic.Events events,
      List<Long> from,
      boolean readsAll) {
    List<Long> ends = events.feed().endOffsets();
    ChangeReader reader = new ChangeReader(events.stream(), config.registry());
    List<String> reasons = new ArrayList<>();
    int[] taken = new int[ends.size()];
    int most = Math.max(LEAST_OF_A_PARTITION, SAMPLE / Math.max(1, ends.size()));
    try (RecordScan scan = new RecordScan(new KafkaClients(config))) {
      scan.read(
          events.stream(),
          from,
          ends,
          (partition, record) -> {
            try {
              for (SourceChange change : reader.read(record)) {
                learner.see(change);
              }
            } catch (BadRecord bad) {
              if (reasons.isEmpty()) {
                reasons.add(
                    events.placeOf(partition, record.offset())
                        + " can't be read: "
                        + bad.reason()
                        + ".");
              }
            }
            return readsAll
                || ++taken[partition] < most
                || (learner.rows() == 0 && reasons.isEmpty());
          });
    }
    return reasons.isEmpty() ? null : reasons.get(0);
  }

  private static TableProblem unknown(
      StreamConfig stream, StreamShape shape, @Nullable String unreadable, long rows) {
    if (unreadable != null) {
      return new TableProblem(
          ProblemCode.BAD_RECORD,
          unreadable
              + " Mend the stream's format, and restart. `lakehop init --topic` recognizes it.");
    }
    if (rows == 0 || shape.columns().isEmpty()) {
      return new TableProblem(
          ProblemCode.NOT_LIVE,
          "Its topic has no row to learn its columns from. It goes on with the first one, or once the stream has `columns` and `key`.");
    }
    List<String> names = shape.columns().stream().map(StreamColumn::name).toList();
    if (shape.key().isEmpty()) {
      return new TableProblem(
          ProblemCode.NO_KEY,
          "Its records tell no key. Name unique columns as the stream's `key`, or set `mode: changelog`, and restart.");
    }
    String missing =
        shape.key().stream().filter(name -> !names.contains(name)).findFirst().orElseThrow();
    return new TableProblem(
        ProblemCode.NO_KEY,
        "Its key has %s, which is not among its %s. Mend the stream's `key` or `columns`, and restart. %s"
            .formatted(
                missing,
                stream.followsRecords() ? "records' fields" : "columns",
                Spelling.advice(missing, names)));
  }
}
