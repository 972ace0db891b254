package io.lakehop.lake.survey;

import com.google.common.base.Stopwatch;
import com.google.common.base.Suppliers;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlState;
import io.lakehop.kafka.topic.StreamRanges;
import io.lakehop.kafka.topic.TopicRange;
import io.lakehop.lake.format.ChangeFormat;
import io.lakehop.lake.table.RecordScan;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.Offsets;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TopicNames;
import io.lakehop.model.state.ControlRecord;
import io.lakehop.model.state.StreamTable;
import io.lakehop.model.state.TableState;
import io.lakehop.model.state.TopicSurvey;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;

/**
 * Finds the tables of a config's streams, a slice of work at a time, and adds them to a {@link
 * ControlState}. Not thread-safe.
 */
public final class StreamSurvey implements AutoCloseable {
  /** After so many records of a topic, a table that was not among them counts as absent. */
  private static final long ENOUGH_RECORDS = 200_000;

  private static final Duration SAVE_INTERVAL = Duration.ofMinutes(1);

  private final Config config;
  private final KafkaClients clients;
  private final Admin admin;
  private final ControlState state;
  private final Consumer<ControlRecord> saver;
  private final RecordScan scan;
  private final Map<List<Object>, TopicSurvey> surveys = new HashMap<>();
  private final Map<StreamConfig, Problem> unserved = new HashMap<>();
  private final Set<StreamConfig> withTopics = new HashSet<>();
  private long savedAt = System.nanoTime();
  private boolean isAtEnd;

  /** {@code saver} gets each finding that a later run should know. */
  public StreamSurvey(
      Config config,
      KafkaClients clients,
      Admin admin,
      ControlState state,
      Consumer<ControlRecord> saver) {
    this.config = config;
    this.clients = clients;
    this.admin = admin;
    this.state = state;
    this.saver = saver;
    this.scan = new RecordScan(clients);
  }

  /** Surveys for a command, for so long at most. */
  public static void run(
      Config config,
      Admin admin,
      ControlState state,
      Consumer<ControlRecord> saver,
      Duration longest) {
    KafkaClients clients = new KafkaClients(config);
    try (StreamSurvey survey = new StreamSurvey(config, clients, admin, state, saver)) {
      survey.advance(StreamRanges.ifServed(clients, admin), longest);
    }
  }

  /** Why an entry's topics could not be surveyed the last time. */
  public Optional<Problem> problemOf(StreamConfig entry) {
    return Optional.ofNullable(unserved.get(entry));
  }

  /** Whether an entry had a topic the last time. */
  public boolean hasTopics(StreamConfig entry) {
    return withTopics.contains(entry);
  }

  /** Reads for about so long. Returns whether it has come to the ends of the ranges. */
  public boolean advance(StreamRanges ranges, Duration slice) {
    List<StreamConfig> entries =
        config.streams().stream().filter(StreamConfig::isSurveyed).toList();
    Supplier<List<String>> allTopics =
        Suppliers.memoize(() -> clients.get(admin.listTopics().names()).stream().sorted().toList());
    Stopwatch reading = Stopwatch.createUnstarted();
    isAtEnd = true;
    unserved.clear();
    withTopics.clear();
    for (StreamConfig entry : entries) {
      try {
        List<TopicRange> topics =
            topicsOf(entry, allTopics).flatMap(topic -> ranges.ofTopic(topic).stream()).toList();
        if (!topics.isEmpty()) {
          withTopics.add(entry);
        }
        reading.start();
        survey(entry, topics, () -> reading.elapsed().compareTo(slice) < 0);
      } catch (TableProblem problem) {
        unserved.put(entry, problem.problem());
      } finally {
        if (reading.isRunning()) {
          reading.stop();
        }
      }
    }
    if (System.nanoTime() - savedAt > SAVE_INTERVAL.toNanos()) {
      save();
    }
    return isAtEnd;
  }

  /** Saves how far each topic was read. */
  public void save() {
    savedAt = System.nanoTime();
    surveys.values().stream()
        .filter(
            survey -> !state.survey(survey.topic(), survey.syntax()).equals(Optional.of(survey)))
        .forEach(this::keep);
  }

  /** A pattern matches none of the pipeline's own topics. */
  private Stream<String> topicsOf(StreamConfig entry, Supplier<List<String>> all) {
    return entry.isPattern()
        ? all.get().stream()
            .filter(Pattern.compile(entry.topic()).asMatchPredicate())
            .filter(topic -> !isOwn(topic))
        : Stream.of(entry.topic());
  }

  private boolean isOwn(String topic) {
    return topic.equals(clients.controlTopic())
        || topic.equals(clients.cutsTopic())
        || state.tables().stream()
            .map(TableState::feed)
            .anyMatch(
                feed ->
                    feed != null
                        && (topic.equals(feed.topic())
                            || topic.equals(TopicNames.copyOf(feed.topic()))));
  }

  private void survey(StreamConfig entry, List<TopicRange> topics, BooleanSupplier hasTime) {
    Map<TableName, StreamTable> earlier = state.streamTablesOf(entry);
    boolean isSettled = TableBinding.isSettled(entry, earlier.get(entry.table()));
    List<TopicSurvey> found = new ArrayList<>();
    boolean isWhole = true;
    boolean hasReadAll = true;
    for (TopicRange range : topics) {
      TopicSurvey survey =
          isSettled
              ? new TopicSurvey(
                  range.topic(),
                  range.id(),
                  entry.format(),
                  range.ends(),
                  List.of(new TopicSurvey.Sighting(null, List.of())),
                  true,
                  null)
              : readOn(entry, range, hasTime);
      boolean isRead =
          survey.isOfOneTable() || Offsets.between(survey.offsets(), range.ends()) == 0;
      hasReadAll &= isRead;
      isWhole &= isRead || Offsets.between(range.oldest(), survey.offsets()) >= ENOUGH_RECORDS;
      found.add(survey);
    }
    Set<TableName> stale = new HashSet<>(earlier.keySet());
    for (StreamTable table :
        new TableBinding(entry, found, earlier, isWhole, name -> config.stream(name).isPresent())
            .tables()) {
      stale.remove(table.table());
      if (!table.equals(earlier.get(table.table())) && (!entry.isGlob() || isFree(table))) {
        keep(table);
      }
    }
    stale.stream()
        .map(earlier::get)
        .filter(table -> table.problem() != null)
        .forEach(table -> keep(new StreamTable(table.table(), "", table.source(), null)));
    isAtEnd &=
        hasReadAll || TableBinding.isSettled(entry, state.streamTablesOf(entry).get(entry.table()));
  }

  /** A name belongs to the entry that spells it out, or else to the first glob that found it. */
  private boolean isFree(StreamTable table) {
    String holder = state.streamTable(table.table()).map(StreamTable::entry).orElse("");
    return config.stream(table.table()).isEmpty()
        && (holder.equals(table.entry())
            || config.streams().stream().noneMatch(other -> other.identity().equals(holder)));
  }

  private TopicSurvey readOn(StreamConfig entry, TopicRange range, BooleanSupplier hasTime) {
    List<Object> key = List.of(range.topic(), entry.format());
    TopicSurvey last =
        Optional.ofNullable(surveys.get(key))
            .or(() -> state.survey(range.topic(), entry.format()))
            .filter(known -> known.topicId().equals(range.id()))
            .map(known -> known.at(Offsets.furthest(known.offsets(), range.oldest())))
            .orElse(
                new TopicSurvey(
                    range.topic(),
                    range.id(),
                    entry.format(),
                    range.oldest(),
                    List.of(),
                    false,
                    null));
    TopicSurvey next =
        last.isOfOneTable()
                || !hasTime.getAsBoolean()
                || Offsets.between(last.offsets(), range.ends()) == 0
            ? last
            : new TopicSurveyor(last, ChangeFormat.of(entry, config.registry()))
                .read(scan, range.ends(), hasTime);
    surveys.put(key, next);
    if (!next.tables().equals(last.tables())) {
      keep(next);
    }
    return next;
  }

  private void keep(ControlRecord record) {
    state.accept(record, Instant.now());
    saver.accept(record);
  }

  @Override
  public void close() {
    scan.close();
  }
}
