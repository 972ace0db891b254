package io.lakehop.verify.check;

import io.lakehop.cdc.mask.RenamedColumnGuard;
import io.lakehop.cdc.preflight.CascadeForecast;
import io.lakehop.cdc.preflight.Preflight;
import io.lakehop.cdc.preflight.Preflights;
import io.lakehop.cdc.preflight.TableForecast;
import io.lakehop.flink.Jobs;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.topic.RequiredAcl;
import io.lakehop.kafka.topic.TopicSettings;
import io.lakehop.kafka.topic.Topics;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TopicNames;
import io.lakehop.model.state.LakeState;
import io.lakehop.model.state.TableState;
import io.lakehop.model.text.Output;
import io.lakehop.mysql.server.ResumePlan;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.AuthorizationException;
import org.jspecify.annotations.Nullable;

/** Asks MySQL, Kafka and the lake what a {@link Plan} needs to know. */
final class Planner {
  private final Config config;
  private final List<String> findings = new ArrayList<>();
  private final List<String> mistakes = new ArrayList<>();
  private final List<String> unusable = new ArrayList<>();
  private final boolean startsJob;

  Planner(Config config, boolean startsJob) {
    this.startsJob = startsJob;
    this.config = config;
  }

  Plan plan() {
    Jobs.checkOptions(config);
    try (Preflights servers = new Preflights(config)) {
      unusable.addAll(servers.failures());
      try (Topics topics = new Topics(config);
          ControlLog log = new ControlLog(new KafkaClients(config));
          LakeChecks lake = config.lake() == null ? null : new LakeChecks(config, mistakes)) {
        for (Preflights.Server server : servers.usable()) {
          Preflight preflight = server.preflight();
          preflight.checkBinlogIsWhole(startsJob, () -> server.log().refresh().hasFlowingTables());
          note(
              server,
              "MySQL %s at %s: the binlog is set up rightly, and may be read."
                  .formatted(server.version(), server.config().requireMysql().address()));
          preflight.remarks().forEach(remark -> note(server, remark));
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
          return refused(e, servers, topics);
        }
        if (config.hasMySqlSection() && config.serverNames().isEmpty() && log.isActive(null)) {
          topics.checkCuts().ifPresent(why -> findings.add(withoutCuts(why, topics)));
        }
        if (lake != null) {
          findings.addAll(lake.checkStores());
        }
        try {
          return plan(servers, topics, log, lake);
        } catch (LakehopException e) {
          if (!isDenial(e)) {
            throw e;
          }
          return refused(e, servers, topics);
        }
      }
    }
  }

  private void note(Preflights.Server server, String finding) {
    String name = server.config().requireMysql().name();
    findings.add(Output.printable(name == null ? finding : name + ": " + finding));
  }

  private String withoutCuts(String why, Topics topics) {
    return "No cuts are kept, so a backlog shows in one commit, tags are missed while kafka-to-lake is down, and `replay --until` has no earlier time. %s\n  %s"
        .formatted(why, KafkaNeeds.cutsTopic(config, topics.brokers()).command());
  }

  private static boolean isDenial(LakehopException failure) {
    return Causes.has(failure, AuthorizationException.class);
  }

  private Plan refused(LakehopException refusal, Preflights servers, Topics topics) {
    Map<TableName, Preflight.Source> sources = new TreeMap<>();
    servers
        .usable()
        .forEach(
            server ->
                server
                    .preflight()
                    .sources(List.of(), List.of())
                    .forEach(source -> sources.put(server.nameOf(source.table()), source)));
    return new Plan(findings, List.of(), needs(sources, topics), unusable, mistakes, refusal);
  }

  private KafkaNeeds needs(Map<TableName, Preflight.Source> sources, Topics topics) {
    Map<String, TopicSettings> wanted = new LinkedHashMap<>();
    if (config.readsMySql() && !config.requireKafka().createTopics()) {
      try {
        sources.forEach(
            (table, source) -> {
              String topic = topics.nameFor(table);
              Mode mode = config.optionsFor(table).modeOrMirror();
              topics.checkConfig(mode);
              wanted.put(topic, TopicSettings.table(config, table, mode));
              if (mode == Mode.CHANGELOG
                  && source.cascades().stream().anyMatch(CascadeForecast::needsIndex)) {
                topics.checkConfig(Mode.MIRROR);
                wanted.put(
                    TopicNames.copyOf(topic),
                    TopicSettings.table(config.requireKafka(), Mode.MIRROR));
              }
            });
      } catch (TableProblem problem) {
        throw LakehopException.usage(problem.text());
      }
    }
    return KafkaNeeds.of(config, wanted, topics.brokers());
  }

  private Plan plan(Preflights servers, Topics topics, ControlLog log, @Nullable LakeChecks lake) {
    servers.checkSelection();
    if (startsJob
        && config.streams().isEmpty()
        && config.derived().isEmpty()
        && servers.usable().stream()
            .noneMatch(server -> server.preflight().hasNewTables(server.log()))) {
      // The jobs check known tables again, and nothing about those stops a run.
      servers.usable().forEach(this::resumption);
      RequiredAcl.check(
          config,
          Stream.concat(
                  Stream.of(TopicNames.control(config.name())),
                  log.mirroredTables().stream().map(topics::nameFor))
              .toList());
      return new Plan(findings, List.of(), null, unusable, mistakes, null);
    }
    TablePlanner planner = new TablePlanner(config, log, topics, lake, startsJob);
    Map<TableName, Preflight.Source> sources = new LinkedHashMap<>();
    for (Preflights.Server server : servers.usable()) {
      ResumePlan resumption = resumption(server);
      RenamedColumnGuard guard = server.preflight().columnGuard(server.log());
      for (Preflight.Source source :
          server.preflight().sources(server.log().mirroredTables(), server.log().knownTables())) {
        sources.put(server.nameOf(source.table()), source);
        planner.add(
            server.nameOf(source.table()),
            new TableForecast(server.config(), server.log(), resumption, source),
            guard);
      }
    }
    for (Preflight.Source source :
        config.readsMySql() ? List.<Preflight.Source>of() : sourcesIn(log)) {
      sources.put(source.table(), source);
      planner.add(source.table(), new TableForecast(config, log, null, source), null);
    }
    List<Plan.Table> tables = new ArrayList<>(planner.tables());
    Set<String> planned = tables.stream().map(Plan.Table::table).collect(Collectors.toSet());
    if (lake != null) {
      tables.addAll(new StreamPlanner(config, log, lake, startsJob).plan(planned, findings));
    }
    RequiredAcl.check(
        config,
        Stream.of(
                Stream.of(TopicNames.control(config.name())),
                sources.keySet().stream().map(topics::nameFor),
                tables.stream().map(Plan.Table::topic).filter(TopicNames::isLegal))
            .flatMap(names -> names)
            .collect(Collectors.toSet()));
    if (lake != null) {
      config.derived().forEach(derived -> tables.add(lake.plan(derived, planned, log)));
    }
    for (TableName gone : log.mirroredTables()) {
      if (config.readsMySql() && !sources.containsKey(gone) && !servers.hasFailed(gone.server())) {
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
        unusable,
        mistakes,
        null);
  }

  private @Nullable ResumePlan resumption(Preflights.Server server) {
    server.preflight().remarksOnShadows(server.log()).forEach(remark -> note(server, remark));
    ResumePlan resumption = server.preflight().resumption(server.log()).orElse(null);
    if (resumption != null && resumption.kind() != ResumePlan.Kind.SAME_PLACE) {
      note(
          server,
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
}
