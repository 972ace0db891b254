package io.lakehop.cdc.table;

import static java.util.Objects.requireNonNull;

import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.control.EarlierValues;
import io.lakehop.kafka.publish.KafkaTransaction;
import io.lakehop.kafka.publish.TableProducer;
import io.lakehop.kafka.topic.TopicSettings;
import io.lakehop.kafka.topic.TopicUpdates;
import io.lakehop.kafka.topic.Topics;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.schema.TopicNames;
import io.lakehop.model.state.SchemaVersion;
import io.lakehop.model.state.TableState;
import io.lakehop.mysql.schema.TableDefinition;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives tables their topics, schema versions and generations. */
public final class TableTopics {
  private static final Logger LOG = LoggerFactory.getLogger(TableTopics.class);

  private final Config config;
  private final Topics topics;
  private final KafkaTransaction transaction;
  private final ControlLog log;
  private final Map<String, TableName> topicOwners = new HashMap<>();

  public TableTopics(Config config, Topics topics, KafkaTransaction transaction, ControlLog log) {
    this.config = config;
    this.topics = topics;
    this.transaction = transaction;
    this.log = log;
  }

  /** Runs work that reopens these tables, whose topics are looked up together. */
  public void reopening(List<TableState> tables, Runnable work) {
    topics.lookAhead(
        tables.stream()
            .filter(table -> table.phase().isFlowing())
            .flatMap(table -> Stream.ofNullable(table.feed()))
            .map(Feed::topic)
            .distinct()
            .toList());
    work.run();
    topics.lookAhead(List.of());
  }

  /** Makes the topics of new tables together, which {@link #open} would make one after another. */
  public void createAhead(List<TableName> tables) {
    Map<String, TopicSettings> wanted = new LinkedHashMap<>();
    tables.forEach(
        table ->
            wanted.put(
                topics.nameFor(table),
                TopicSettings.table(config, table, config.optionsFor(table).modeOrMirror())));
    topics.createAhead(wanted);
  }

  /** Goes on in the topic of the last run, and says whether that topic still exists. */
  boolean reopen(CapturedTable table) {
    Feed feed = requireNonNull(table.feed());
    Optional<Topics.Found> topic =
        findResumed(feed, feed.mode()).filter(found -> found.id().equals(feed.topicId()));
    if (topic.isPresent()) {
      claim(table, feed.topic());
      table.attach(new TableProducer(transaction, feed, topic.get().maxRowBytes()));
      reopenCopy(table);
    }
    return topic.isPresent();
  }

  /**
   * A copy that is gone is made again, if the changelog's own topic or its row index still has the
   * rows.
   */
  private void reopenCopy(CapturedTable table) {
    Feed copy = table.rows().storedCopy();
    if (copy != null) {
      table
          .rows()
          .attachCopy(
              findResumed(copy, Mode.CHANGELOG)
                  .filter(found -> found.id().equals(copy.topicId()))
                  .map(found -> new TableProducer(transaction, copy, found.maxRowBytes()))
                  .orElse(null));
    }
  }

  /**
   * Starts an empty compacted copy of a changelog's rows.
   *
   * @throws TableProblem if its topic is unfit, or is missing and may not be created
   */
  public void openCopy(CapturedTable table) {
    transaction.flush();
    String name = TopicNames.copyOf(table.topic().feed().topic());
    Topics.Found topic =
        topics.find(name, Mode.MIRROR).orElseGet(() -> topics.create(name, Mode.MIRROR));
    Feed feed = fresh(topic, null, true, Mode.MIRROR, requireNonNull(table.schema()), 0);
    if (feed.firstOffsets().stream().anyMatch(offset -> offset > 0)) {
      table.rows().abandon(feed);
    }
    table.rows().attachCopy(new TableProducer(transaction, feed, topic.maxRowBytes()));
  }

  public void prepareToSend(Collection<CapturedTable> tables) {
    transaction.lookUp(
        tables.stream()
            .filter(table -> table.phase().isFlowing())
            .flatMap(table -> Stream.ofNullable(table.feed()))
            .map(Feed::topic)
            .toList());
  }

  /** The table's end offsets, with all that was sent so far. */
  List<Long> endsOf(CapturedTable table) {
    transaction.flush();
    return table.topic().feed().endOffsets();
  }

  /** A changelog's unfit topic stops the job, since a block would leave a gap in the changelog. */
  private Optional<Topics.Found> findResumed(Feed feed, Mode ofTable) {
    try {
      return topics.findAsSeen(feed.topic(), feed.mode());
    } catch (TableProblem unfit) {
      throw ofTable == Mode.CHANGELOG ? LakehopException.setup(unfit.text(), unfit) : unfit;
    }
  }

  private void claim(CapturedTable table, String topic) {
    TableName owner = topicOwners.computeIfAbsent(topic, none -> table.name());
    if (!owner.equals(table.name())) {
      throw new TableProblem(
          ProblemCode.NAME_TAKEN,
          "It would share topic %s with %s. Add one of them to mysql.exclude."
              .formatted(topic, owner));
    }
  }

  /**
   * Finds or makes the table's topic, and says whether its generation goes on. A new one begins at
   * the epoch microsecond {@code now}.
   */
  boolean open(CapturedTable table, TableDefinition definition, boolean mayContinue, long now) {
    String wanted = topics.nameFor(table.name());
    Optional<Topics.Found> created = topics.takeCreated(wanted);
    if (created.isEmpty()) {
      transaction.flush();
    }
    claim(table, wanted);
    Mode mode = table.lifecycle().settings().mode();
    Feed old = table.feed();
    if (old != null && old.mode() != mode) {
      try (TopicUpdates changes = new TopicUpdates(config)) {
        changes.convert(wanted, mode);
      }
    }
    Optional<Topics.Found> existing =
        created.isPresent() ? Optional.empty() : topics.find(wanted, mode);
    Topics.Found topic =
        created
            .or(() -> existing)
            .orElseGet(
                () -> topics.create(wanted, TopicSettings.table(config, table.name(), mode)));
    Feed known = old != null && old.topicId().equals(topic.id()) ? old : null;
    boolean continues = known != null && mayContinue && known.mode() == mode;
    Feed feed =
        continues
            ? requireNonNull(known)
            : fresh(topic, known, existing.isPresent(), mode, definition.schema(), now);
    if (!continues) {
      table.uncheckedKeys().clear();
      table.rows().forget();
      table.pending().fill(0, null);
      table.pending().outdateLookups();
    }
    table.attach(new TableProducer(transaction, feed, topic.maxRowBytes()));
    define(table, definition);
    return continues;
  }

  private Feed fresh(
      Topics.Found topic,
      @Nullable Feed known,
      boolean existed,
      Mode mode,
      TableSchema schema,
      long startedAt) {
    int partitions = known == null ? topic.partitions() : known.endOffsets().size();
    List<Long> ends =
        existed ? topics.endOffsets(topic.name(), partitions) : Collections.nCopies(partitions, 0L);
    if (known == null && ends.stream().anyMatch(end -> end > 0)) {
      topics.checkOurs(topic);
    }
    return new Feed(
        topic.name(),
        topic.id(),
        UUID.randomUUID().toString(),
        mode,
        schema.version(),
        ends,
        ends,
        schema.key().isEmpty(),
        false,
        null,
        startedAt,
        null);
  }

  /**
   * Announces a definition in the control topic, and has the table use it. Its schema must be the
   * last version or the one after.
   */
  void define(CapturedTable table, TableDefinition definition) {
    TableSchema schema = definition.schema();
    if (!schema.equals(table.schema())) {
      transaction.send(new SchemaVersion(schema));
      EarlierValues.warning(log, table.topic().feed(), schema)
          .filter(
              any ->
                  table.schema() == null
                      || !schema.concealed().equals(table.schema().concealed())
                      || !Objects.equals(schema.hashKeyId(), table.schema().hashKeyId()))
          .ifPresent(warning -> LOG.warn("{}: {}", table.name(), warning));
    }
    if (!definition.equals(table.history().definition())) {
      transaction.send(definition.traits());
    }
    table.define(definition);
  }
}
