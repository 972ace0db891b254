package io.lakehop.cdc.job;

import io.lakehop.cdc.preflight.Preflight;
import io.lakehop.flink.Hop;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.topic.RequiredAcl;
import io.lakehop.kafka.topic.Topics;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TopicNames;
import io.lakehop.model.state.TableState;
import io.lakehop.mysql.connect.MySqlSession;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/**
 * Hop 1 as a Flink job. Flink only schedules and restarts the job.
 *
 * <p>The job is one task, because one binlog and one Kafka transaction put every row through one
 * place. Tables are read in parallel on threads within that task. The job needs no checkpoint,
 * since Kafka holds its state.
 */
public final class CdcToKafka implements Hop {

  @Override
  public String name() {
    return "cdc-to-kafka";
  }

  @Override
  public ConfigPart[] parts() {
    return new ConfigPart[] {ConfigPart.MYSQL, ConfigPart.KAFKA};
  }

  @Override
  public Map<String, String> reliedOn(Config config) {
    return Map.of();
  }

  @Override
  public void addTo(StreamExecutionEnvironment job, Config config, boolean untilCaughtUp) {
    job.fromSource(
            new CaptureSource(config, untilCaughtUp),
            WatermarkStrategy.noWatermarks(),
            "MySQL to Kafka",
            Types.VOID)
        .uid("capture")
        .setParallelism(1)
        .sinkTo(new DiscardingSink<>())
        .uid("end")
        .setParallelism(1);
  }

  @Override
  public List<String> check(Config config, boolean untilCaughtUp) {
    try (MySqlSession session = MySqlSession.open(config.requireMysql())) {
      Preflight preflight = new Preflight(session, config);
      preflight.checkServer();
      try (Topics topics = new Topics(config);
          ControlLog log = new ControlLog(new KafkaClients(config))) {
        topics.checkControl();
        preflight.checkBinlogIsWhole(true, log.refresh()::hasFlowingTables);
        preflight.checkSelection(log);
        List<Preflight.Source> sources = preflight.sources(log.mirroredTables(), log.knownTables());
        List<String> names = new ArrayList<>(List.of(TopicNames.control(config.name())));
        sources.forEach(source -> names.add(topics.nameFor(source.table())));
        RequiredAcl.check(config, names);
        return sources.stream()
            .flatMap(source -> problem(source, config, topics).stream())
            .toList();
      }
    }
  }

  private static Optional<String> problem(Preflight.Source source, Config config, Topics topics) {
    TableName table = source.table();
    try {
      topics.check(topics.nameFor(table), config.optionsFor(table).modeOrMirror());
      return Optional.ofNullable(source.problem()).map(problem -> Hop.blocked(table, problem));
    } catch (TableProblem problem) {
      return Optional.of(Hop.blocked(table, problem.problem()));
    }
  }

  @Override
  public List<String> blockedTables(Config config, ControlLog log) {
    return log.tables().stream()
        .filter(state -> state.phase() == TableState.Phase.BLOCKED)
        .flatMap(state -> log.problem(state).map(why -> Hop.blocked(state.table(), why)).stream())
        .toList();
  }
}
