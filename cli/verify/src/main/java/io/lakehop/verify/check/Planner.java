package io.lakehop.verify.check;

import io.lakehop.cdc.mask.RenamedColumnGuard;
import io.lakehop.cdc.preflight.CascadeForecast;
import io.lakehop.cdc.preflight.Preflight;
import io.lakehop.cdc.preflight.TableForecast;
import io.lakehop.cdc.preflight.TableForecast.NextStep;
import io.lakehop.flink.Jobs;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.topic.RequiredAcl;
import io.lakehop.kafka.topic.Topics;
import io.lakehop.lake.table.SourceTopic;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.Mask;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.schema.TopicNames;
import io.lakehop.model.state.KnownRows;
import io.lakehop.model.state.LakeState;
import io.lakehop.model.state.TableState;
import io.lakehop.model.text.Output;
import io.lakehop.mysql.connect.MySqlSession;
import io.lakehop.mysql.server.ResumePlan;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.AuthorizationException;
import org.jspecify.annotations.Nullable;

/** Asks MySQL, Kafka and the lake what a {@link Plan} needs to know. */
final class Planner {
  private final Config config;
  private final List<String> findings = new ArrayList<>();
  private final List<String> mistakes = new ArrayList<>();
  private final boolean startsJob;

  Planner(Config config, boolean startsJob) {
    this.startsJob = startsJob;
    this.config = config;
  }

  Plan plan() {
    Jobs.checkOptions(config);
    try (MySqlSession session = config.mysql() == null ? null : MySqlSession.open(config.mysql())) {
      Preflight preflight = session == null ? null : new Preflight(session, config);
      String version = preflight == null ? "" : preflight.checkServer();
      try (Topics topics = new Topics(config);
          ControlLog log = new ControlLog(new KafkaClients(config));
          LakeChecks lake = config.lake() == null ? null : new LakeChecks(config, mistakes)) {
        if (preflight != null) {
          preflight.checkBinlogIsWhole(startsJob, () -> log.refresh().hasFlowingTables());
          findings.add(
              "MySQL %s at %s: the binlog is set up rightly, and may be read."
                  .formatted(version, config.requireMysql().address()));
          preflight.remarks().forEach(remark -> findings.add(Output.printable(remark)));
        }
        findings.add(
            "Kafka at %s: %s."
                .formatted(
                    config.requireKafka().bootstrapServers(),
                    Output.count(topics.brokers(), "broker")));
        try {
          topics.checkControl();
          log.refresh();
        } catch (LakehopException e) {
          if (!isDenial(e)
              && (config.requireKafka().createTopics()
                  || e.fault() == LakehopException.Fault.OUTAGE)) {
            throw e;
          }
          return refused(e, preflight, topics);
        }
        if (config.hasMySqlSection()) {
          topics.checkCuts().ifPresent(why -> findings.add(withoutCuts(why, topics)));
        }
        if (lake != null) {
          findings.addAll(lake.checkStores());
        }
        try {
          return plan(preflight, topics, log, lake);
        } catch (LakehopException e) {
          if (!isDenial(e)) {
            throw e;
          }
          return refused(e, preflight, topics);
        }
      }
    }
  }

  private String withoutCuts(String why, Topics topics) {
    return "No cuts are kept, so a backlog shows in one commit, tags are missed while kafka-to-lake is down, and `replay --until` has no earlier time. %s\n  %s"
        .formatted(why, KafkaNeeds.cutsTopic(config, topics.brokers()).command());
  }

  private static boolean isDenial(LakehopException failure) {
    return Causes.has(failure, AuthorizationException.class);
  }

  private Plan refused(LakehopException refusal, @Nullable Preflight preflight, Topics topics) {
    List<Preflight.Source> sources =
        preflight == null ? List.of() : preflight.sources(List.of(), List.of());
    return new Plan(findings, List.of(), needs(sources, topics), mistakes, refusal);
  }

  private KafkaNeeds needs(List<Preflight.Source> sources, Topics topics) {
    Map<String, Mode> modes = new LinkedHashMap<>();
    if (config.mysql() != null && !config.requireKafka().createTopics()) {
      for (Preflight.Source source : sources) {
        String topic = topics.nameFor(source.table());
        Mode mode = config.optionsFor(source.table()).modeOrMirror();
        modes.put(topic, mode);
        if (mode == Mode.CHANGELOG
            && source.cascades().stream().anyMatch(CascadeForecast::needsIndex)) {
          modes.put(TopicNames.copyOf(topic), Mode.MIRROR);
        }
      }
    }
    try {
      modes.values().forEach(topics::checkConfig);
    } catch (TableProblem problem) {
      throw LakehopException.usage(problem.text());
    }
    return KafkaNeeds.of(config, modes, topics.brokers());
  }

  private Plan plan(
      @Nullable Preflight preflight, Topics topics, ControlLog log, @Nullable LakeChecks lake) {
    ResumePlan resumption = preflight == null ? null : checkSelectionAndResumption(preflight, log);
    List<Preflight.Source> sources =
        preflight == null
            ? sourcesIn(log)
            : preflight.sources(log.mirroredTables(), log.knownTables());
    RenamedColumnGuard guard = preflight == null ? null : preflight.columnGuard(log);
    List<Plan.Table> tables = new ArrayList<>();
    for (Preflight.Source source : sources) {
      tables.add(plan(new TableForecast(config, log, resumption, source), topics, lake, guard));
    }
    Set<String> planned = tables.stream().map(Plan.Table::table).collect(Collectors.toSet());
    if (lake != null) {
      tables.addAll(new StreamPlanner(config, log, lake, startsJob).plan(planned, findings));
    }
    RequiredAcl.check(
        config,
        Stream.concat(
                Stream.of(TopicNames.control(config.name())),
                tables.stream().map(Plan.Table::topic).filter(TopicNames::isLegal))
            .collect(Collectors.toSet()));
    if (lake != null) {
      config.derived().forEach(derived -> tables.add(lake.plan(derived, planned, log)));
    }
    for (TableName gone : log.mirroredTables()) {
      if (preflight != null && !planned.contains(gone.toString())) {
        tables.add(
            new Plan.Table(
                gone.toString(),
                config.optionsFor(gone).modeOrMirror().key(),
                0,
                List.of(),
                Map.of(),
                topics.nameFor(gone),
                List.of(),
                "retire",
                List.of(),
                null,
                null));
      }
    }
    return new Plan(
        findings,
        tables,
        config.requireKafka().createTopics() ? null : needs(sources, topics),
        mistakes,
        null);
  }

  private @Nullable ResumePlan checkSelectionAndResumption(Preflight preflight, ControlLog log) {
    preflight.checkSelection(log);
    preflight.remarksOnShadows(log).forEach(remark -> findings.add(Output.printable(remark)));
    ResumePlan resumption = preflight.resumption(log).orElse(null);
    if (resumption != null && resumption.kind() != ResumePlan.Kind.SAME_PLACE) {
      findings.add(
          resumption.news()
              + (resumption.kind() == ResumePlan.Kind.LOST
                  ? ", so every table must be read again."
                  : "."));
    }
    return resumption;
  }

  /** With no MySQL in the config, the tables are those that hop 1 has announced. */
  private static List<Preflight.Source> sourcesIn(ControlLog log) {
    List<Preflight.Source> sources = new ArrayList<>();
    for (TableState state : log.tables()) {
      Feed feed = state.feed();
      if (feed != null && state.phase() != TableState.Phase.RETIRED) {
        long rows =
            log.lakeStates(state).stream()
                .mapToLong(LakeState::rows)
                .max()
                .orElse(state.counts().read());
        sources.add(
            new Preflight.Source(
                state.table(),
                log.schema(state.table(), feed.schemaVersion()),
                rows,
                List.of(),
                List.of(),
                null));
      }
    }
    return sources;
  }

  private Plan.Table plan(
      TableForecast forecast,
      Topics topics,
      @Nullable LakeChecks lake,
      @Nullable RenamedColumnGuard guard) {
    Preflight.Source source = forecast.source();
    ControlLog log = forecast.log();
    TableName name = source.table();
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
          topics.check(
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
                .orElse(SourceTopic.unsent(schema, log.schemas(name), mode));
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
      state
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
