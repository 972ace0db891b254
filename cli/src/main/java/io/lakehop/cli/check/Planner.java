package io.lakehop.cli.check;

import static java.util.Objects.requireNonNull;

import io.lakehop.cdc.publish.Topics;
import io.lakehop.cdc.server.Definitions;
import io.lakehop.cdc.server.MySqlSession;
import io.lakehop.cdc.server.Preflight;
import io.lakehop.cli.print.Output;
import io.lakehop.contract.config.Config;
import io.lakehop.contract.error.TableProblem;
import io.lakehop.contract.kafka.ControlLog;
import io.lakehop.contract.kafka.KafkaClients;
import io.lakehop.contract.wire.Feed;
import io.lakehop.contract.wire.LakeState;
import io.lakehop.contract.wire.TableName;
import io.lakehop.contract.wire.TableSchema;
import io.lakehop.contract.wire.TableState;
import io.lakehop.contract.wire.TopicNames;
import io.lakehop.job.Jobs;
import io.lakehop.lake.catalog.Lake;
import io.lakehop.lake.catalog.Layout;
import io.lakehop.lake.catalog.Provisioner;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Asks MySQL, Kafka and the lake what a {@link Plan} needs to know. */
final class Planner {
  private final Config config;
  private final List<String> findings = new ArrayList<>();
  private final List<String> mistakes = new ArrayList<>();
  private final Map<String, TableName> lakeNames = new HashMap<>();

  Planner(Config config) {
    this.config = config;
  }

  Plan plan() {
    Jobs.checkOptions(config);
    try (MySqlSession session = config.mysql() == null ? null : MySqlSession.open(config.mysql())) {
      Preflight preflight = session == null ? null : new Preflight(session, config);
      if (preflight != null) {
        findings.add(
            "MySQL %s at %s: the settings and privileges are right."
                .formatted(preflight.checkServer(), config.requireMysql().address()));
      }
      try (Topics topics = new Topics(config);
          ControlLog log = new ControlLog(new KafkaClients(config));
          Lake lake = config.lake() == null ? null : new Lake(config)) {
        topics.checkControl();
        findings.add(
            "Kafka at %s: %s."
                .formatted(
                    config.requireKafka().bootstrapServers(),
                    Output.count(topics.brokers(), "broker")));
        log.refresh();
        if (lake != null) {
          lake.checkWritable();
          findings.add("Iceberg catalog: open.");
        }
        List<Plan.Table> tables = new ArrayList<>();
        for (Preflight.Source source :
            preflight == null ? sourcesIn(log) : sourcesOn(preflight, log)) {
          tables.add(plan(source, topics, log, lake));
        }
        Set<String> planned = tables.stream().map(Plan.Table::table).collect(Collectors.toSet());
        for (TableName gone : log.mirroredTables()) {
          if (preflight != null && !planned.contains(gone.toString())) {
            tables.add(
                new Plan.Table(
                    gone.toString(),
                    0,
                    List.of(),
                    TopicNames.of(config.name(), gone),
                    null,
                    List.of(),
                    "retire",
                    List.of(),
                    null));
          }
        }
        return new Plan(findings, tables, mistakes);
      }
    }
  }

  private static List<Preflight.Source> sourcesOn(Preflight preflight, ControlLog log) {
    preflight.checkGlobs(log.tables().stream().map(TableState::table).toList());
    return preflight.sources(log.mirroredTables());
  }

  /** Hop 2 alone knows only what hop 1 has told it. */
  private static List<Preflight.Source> sourcesIn(ControlLog log) {
    List<Preflight.Source> sources = new ArrayList<>();
    for (TableState state : log.tables()) {
      Feed feed = state.feed();
      if (feed != null && state.phase() != TableState.Phase.RETIRED) {
        long rows = log.lakeState(state).map(LakeState::rows).orElse(state.counts().read());
        sources.add(
            new Preflight.Source(
                state.table(),
                log.schema(state.table(), feed.schemaVersion()),
                rows,
                List.of(),
                null));
      }
    }
    return sources;
  }

  private Plan.Table plan(
      Preflight.Source source, Topics topics, ControlLog log, @Nullable Lake lake) {
    TableName name = source.table();
    TableSchema schema = source.schema();
    Optional<TableState> state = log.table(name).filter(known -> known.feed() != null);
    String topic = TopicNames.of(config.name(), name);
    String lakeTable = null;
    String problem = source.problem();
    String action = "load";
    try {
      topics.check(topic);
      if (lake != null && schema != null) {
        lakeTable = lake.identifier(name).toString();
        checkConfig(schema, lakeTable, state.isEmpty());
        new Provisioner(config, lake).findOwn(name);
      }
      if (schema != null && state.isPresent()) {
        action = nextStep(state.get(), schema, log);
      }
    } catch (TableProblem found) {
      problem = problem == null ? found.text() : problem;
    }
    List<String> notes = new ArrayList<>();
    if (!source.cascadesFrom().isEmpty()) {
      notes.add(
          "It is read again whenever a foreign key may cascade from "
              + source.cascadesFrom().stream()
                  .map(TableName::toString)
                  .collect(Collectors.joining(", "))
              + ".");
    }
    if (problem == null) {
      state.flatMap(log::problem).ifPresent(last -> notes.add("The last run blocked it: " + last));
    }
    return new Plan.Table(
        name.toString(),
        source.rowsEstimated(),
        schema == null ? List.of() : schema.key(),
        topic,
        lakeTable,
        Objects.requireNonNullElse(config.optionsFor(name).partitionBy(), List.of()).stream()
            .map(Object::toString)
            .toList(),
        problem == null ? action : "be blocked",
        notes,
        problem);
  }

  private String nextStep(TableState state, TableSchema now, ControlLog log) {
    TableSchema known = log.schema(state.table(), requireNonNull(state.feed()).schemaVersion());
    boolean asked =
        log.openRequests().stream().anyMatch(request -> request.table().equals(state.table()));
    boolean retired = state.phase() == TableState.Phase.RETIRED;
    if (Definitions.areSame(known, now)) {
      return asked || retired
          ? "read again"
          : log.problem(state).isPresent() ? "try again" : "resume";
    }
    if (!asked && !retired && Definitions.fitsConfig(known, config.optionsFor(state.table()))) {
      throw Definitions.changed(state.table());
    }
    return "rebuild";
  }

  /**
   * For a table that has run, the cause may be DDL, which must not keep the others from starting.
   */
  private void checkConfig(TableSchema schema, String lakeTable, boolean isNew) {
    try {
      TableName rival = lakeNames.putIfAbsent(lakeTable, schema.table());
      if (rival != null) {
        throw new TableProblem(
            "It would share lake table %s with %s. Give one of them another `name` under `tables`."
                .formatted(lakeTable, rival));
      }
      Layout.of(schema, config.optionsFor(schema.table()));
    } catch (TableProblem mistake) {
      if (isNew) {
        mistakes.add(schema.table() + ": " + mistake.text());
      }
      throw mistake;
    }
  }
}
