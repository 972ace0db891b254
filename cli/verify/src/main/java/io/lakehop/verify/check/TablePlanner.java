package io.lakehop.verify.check;

import static java.util.Objects.requireNonNull;

import io.lakehop.cdc.mask.RenamedColumnGuard;
import io.lakehop.cdc.preflight.Preflight;
import io.lakehop.cdc.preflight.TableForecast;
import io.lakehop.cdc.preflight.TableForecast.NextStep;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.topic.Topics;
import io.lakehop.lake.table.MergedTopics;
import io.lakehop.lake.table.SourceTopic;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.merge.Merge;
import io.lakehop.model.merge.MergeStep;
import io.lakehop.model.merge.ShardSource;
import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.Mask;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.KnownRows;
import io.lakehop.model.state.TableState;
import io.lakehop.model.text.Output;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Plans the MySQL tables. The shards of a merged table share one line, unless they will be blocked.
 */
final class TablePlanner {
  private final Config config;
  private final ControlLog log;
  private final Topics topics;
  private final @Nullable LakeChecks lake;
  private final boolean startsJob;
  private final List<Plan.Table> tables = new ArrayList<>();
  private final Map<TableName, List<PlannedShard>> shards = new TreeMap<>();

  private record PlannedShard(TableName name, @Nullable TableSchema schema, Plan.Table plan) {}

  TablePlanner(
      Config config, ControlLog log, Topics topics, @Nullable LakeChecks lake, boolean startsJob) {
    this.config = config;
    this.log = log;
    this.topics = topics;
    this.lake = lake;
    this.startsJob = startsJob;
  }

  /** {@code name} is the table's with its server. */
  void add(TableName name, TableForecast forecast, @Nullable RenamedColumnGuard guard) {
    TableName merged = config.mergeOf(name).orElse(null);
    if (merged == null) {
      tables.add(plan(name, forecast, lake, guard));
    } else if (!startsJob || !shards.containsKey(merged) || forecast.sent().isEmpty()) {
      // A run need not wait for checks that the job makes again, and that can't stop it.
      PlannedShard shard =
          new PlannedShard(name, forecast.source().schema(), plan(name, forecast, null, guard));
      shards.computeIfAbsent(merged, none -> new ArrayList<>()).add(shard);
    }
  }

  List<Plan.Table> tables() {
    List<Plan.Table> all = new ArrayList<>(tables);
    shards.forEach((merged, own) -> all.addAll(merged(merged, own)));
    return all;
  }

  private List<Plan.Table> merged(TableName name, List<PlannedShard> own) {
    List<TableState> sent = log.merges().shardsByTable(config).getOrDefault(name, List.of());
    Mode mode =
        config.modeFor(name).orElse(Mode.valueOf(own.get(0).plan.mode().toUpperCase(Locale.ROOT)));
    List<ShardSource> unsent =
        own.stream()
            .filter(
                shard ->
                    shard.schema != null && log.table(shard.name).map(TableState::feed).isEmpty())
            .map(shard -> ShardSource.unsent(requireNonNull(shard.schema).named(shard.name), mode))
            .toList();
    MergeStep step = log.merges().next(config, name, sent, unsent);
    Merge merge = step.merge();
    LakeChecks.Findings inLake = new LakeChecks.Findings();
    long rows = own.stream().mapToLong(shard -> shard.plan.rowsEstimated()).sum();
    String problem = null;
    try {
      if (lake != null && merge != null) {
        Feed feed = requireNonNull(merge.state(0, Map.of(), List.of()).feed());
        lake.check(
            MergedTopics.of(log, merge, feed.startingAt(feed.firstOffsets(), true)),
            rows,
            sent.isEmpty(),
            inLake);
      }
    } catch (TableProblem found) {
      problem = found.text();
    }
    List<Plan.Table> blocked = new ArrayList<>();
    List<Plan.Table> flowing = new ArrayList<>();
    for (PlannedShard shard : own) {
      Plan.Table plan = shard.plan;
      String why =
          plan.problem() != null
              ? plan.problem()
              : Optional.ofNullable(step.refused().get(shard.name))
                  .map(Problem::message)
                  .orElse(null);
      (why == null ? flowing : blocked)
          .add(
              why == null
                  ? plan
                  : new Plan.Table(
                      plan.table(),
                      plan.mode(),
                      plan.rowsEstimated(),
                      plan.key(),
                      Map.of(),
                      plan.topic(),
                      List.of(),
                      "be blocked",
                      List.of(),
                      why,
                      null));
    }
    Map<String, String> concealed = new LinkedHashMap<>();
    flowing.forEach(shard -> concealed.putAll(shard.concealed()));
    String actions =
        flowing.stream().map(Plan.Table::action).distinct().collect(Collectors.joining(" or "));
    blocked.add(
        0,
        new Plan.Table(
            name.toString(),
            mode.key(),
            rows,
            merge == null ? List.of() : merge.schema().key(),
            concealed,
            Output.count(own.size(), "shard"),
            inLake.lakeTables,
            problem != null || actions.isEmpty() ? "be blocked" : actions,
            Stream.concat(inLake.notes.stream(), notesOf(flowing)).toList(),
            problem,
            null));
    return blocked;
  }

  private static Stream<String> notesOf(List<Plan.Table> shards) {
    Map<String, List<String>> byNote = new LinkedHashMap<>();
    shards.forEach(
        shard ->
            shard
                .notes()
                .forEach(
                    note ->
                        byNote
                            .computeIfAbsent(note, none -> new ArrayList<>())
                            .add(shard.table())));
    return byNote.entrySet().stream()
        .map(
            each ->
                each.getValue().get(0)
                    + (each.getValue().size() == 1
                        ? ""
                        : " and " + (each.getValue().size() - 1) + " more")
                    + ": "
                    + each.getKey());
  }

  private Plan.Table plan(
      TableName name,
      TableForecast forecast,
      @Nullable LakeChecks lake,
      @Nullable RenamedColumnGuard guard) {
    Preflight.Source source = forecast.source();

    TableSchema schema = source.schema();
    Optional<TableState> state = forecast.sent();
    String topic = topics.nameFor(name);
    Optional<Feed> feed = state.map(TableState::feed);
    Mode mode = forecast.mode();
    LakeChecks.Findings inLake = new LakeChecks.Findings();
    String problem = source.problem() == null ? null : source.problem().message();
    NextStep next = NextStep.LOAD;
    List<String> notes = new ArrayList<>(source.notes());
    boolean behind = forecast.hasDdlToRead();
    try {
      // A change of mode converts the topic, so the topic is checked for the mode that it has.
      notes.addAll(
          startsJob && config.mergeOf(name).filter(shards::containsKey).isPresent()
              ? List.of()
              : topics.check(
                  topic,
                  feed.filter(sent -> config.requireKafka().createTopics())
                      .map(Feed::mode)
                      .orElse(mode)));
      state
          .map(TableState::knownRows)
          .map(KnownRows::copy)
          .ifPresent(copy -> notes.addAll(topics.check(copy.topic(), Mode.MIRROR)));
      if (schema != null && guard != null) {
        guard.checkRenamed(schema);
        unlessDdlClearsIt(behind, notes, () -> guard.check(schema));
      }
      notes.addAll(forecast.notesOnRules());
      if (lake != null && schema != null) {
        SourceTopic origin =
            feed.filter(sent -> sent.mode() == mode && mode == Mode.CHANGELOG)
                .map(sent -> SourceTopic.of(log, name, sent))
                .orElse(SourceTopic.unsent(schema.named(name), log.schemas(name), mode));
        unlessDdlClearsIt(
            behind,
            notes,
            () -> lake.check(origin, source.rowsEstimated(), state.isEmpty(), inLake));
      }
      if (schema != null) {
        next = forecast.next(topics);
      }
    } catch (TableProblem found) {
      problem = problem == null ? found.text() : problem;
    }
    notes.addAll(inLake.notes);
    if (next == NextStep.FOLLOW_DDL) {
      forecast.sizeRisk().ifPresent(notes::add);
    }
    if (problem == null && next == NextStep.RESUME && !inLake.exists) {
      notes.add("A lake table that it lacks is built from Kafka.");
    }
    notes.addAll(forecast.cascades());
    if (problem == null) {
      log.table(name)
          .flatMap(log::problem)
          .ifPresent(last -> notes.add("The last run blocked it: " + last.message()));
    }
    return new Plan.Table(
        name.toString(),
        mode.key(),
        source.rowsEstimated(),
        schema == null ? List.of() : schema.key(),
        schema == null ? Map.of() : concealed(schema),
        topic,
        inLake.lakeTables,
        problem == null ? next.words() : "be blocked",
        notes,
        problem,
        null);
  }

  /**
   * Turns a check's problem into a note if hop 1 has DDL to read, since only that DDL tells a
   * renamed column from a new or a dropped one.
   */
  private static void unlessDdlClearsIt(boolean hasDdlToRead, List<String> notes, Runnable check) {
    try {
      check.run();
    } catch (TableProblem doubt) {
      if (!hasDdlToRead) {
        throw doubt;
      }
      notes.add(
          "Unless the DDL that it has yet to read clears this, it will be blocked: "
              + doubt.text());
    }
  }

  private static Map<String, String> concealed(TableSchema schema) {
    Map<String, String> rules = new LinkedHashMap<>();
    for (String name : schema.concealed()) {
      rules.put(name, schema.column(name).map(Column::mask).map(Mask::key).orElse("exclude"));
    }
    return rules;
  }
}
