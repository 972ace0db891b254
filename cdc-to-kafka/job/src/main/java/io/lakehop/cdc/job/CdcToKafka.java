package io.lakehop.cdc.job;

import io.lakehop.cdc.preflight.Preflight;
import io.lakehop.cdc.preflight.Preflights;
import io.lakehop.flink.Hop;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.status.Status;
import io.lakehop.kafka.topic.RequiredAcl;
import io.lakehop.kafka.topic.Topics;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TopicNames;
import io.lakehop.model.state.TableState;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStreamSource;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/**
 * Hop 1 as a Flink job. Flink only schedules and restarts the job.
 *
 * <p>The job has one task for each server, because a binlog and its Kafka transaction put every row
 * through one place. Tables are read in parallel on threads within that task. The job needs no
 * checkpoint, since Kafka holds its state.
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
    for (Config server : config.perServer()) {
      String name = server.requireMysql().name();
      String suffix = name == null ? "" : " " + name;
      DataStreamSource<Void> source =
          job.fromSource(
              new CaptureSource(config, server, untilCaughtUp),
              WatermarkStrategy.noWatermarks(),
              "MySQL" + suffix + " to Kafka",
              Types.VOID);
      if (name != null) {
        source.slotSharingGroup(name);
      }
      source
          .uid("capture" + suffix)
          .setParallelism(1)
          .sinkTo(new DiscardingSink<>())
          .uid("end" + suffix)
          .setParallelism(1);
    }
  }

  @Override
  public List<String> check(Config config, boolean untilCaughtUp) {
    try (Preflights servers = new Preflights(config);
        Topics topics = new Topics(config)) {
      topics.checkControl();
      servers
          .usable()
          .forEach(
              server ->
                  server
                      .preflight()
                      .checkBinlogIsWhole(true, server.log().refresh()::hasFlowingTables));
      servers.checkSelection();
      List<String> names = new ArrayList<>(List.of(TopicNames.control(config.name())));
      List<String> remarks = new ArrayList<>(servers.failures());
      for (Preflights.Server server : servers.usable()) {
        for (Preflight.Source source :
            server.preflight().sources(server.log().mirroredTables(), server.log().knownTables())) {
          names.add(topics.nameFor(server.nameOf(source.table())));
          problem(server.nameOf(source.table()), source, config, topics).ifPresent(remarks::add);
        }
      }
      RequiredAcl.check(config, names);
      return remarks;
    }
  }

  private static Optional<String> problem(
      TableName table, Preflight.Source source, Config config, Topics topics) {

    try {
      topics.check(topics.nameFor(table), config.optionsFor(table).modeOrMirror());
      return Optional.ofNullable(source.problem()).map(problem -> Hop.blocked(table, problem));
    } catch (TableProblem problem) {
      return Optional.of(Hop.blocked(table, problem.problem()));
    }
  }

  @Override
  public List<String> blockedTables(Config config, ControlLog log) {
    Stream<String> servers =
        Status.of(config, log, Map.of()).servers().stream()
            .flatMap(server -> Stream.ofNullable(server.cdcToKafka().problem()))
            .map(Problem::message);
    return Stream.concat(
            servers,
            log.tables().stream()
                .filter(state -> state.phase() == TableState.Phase.BLOCKED)
                .flatMap(
                    state ->
                        log.problem(state).map(why -> Hop.blocked(state.table(), why)).stream()))
        .toList();
  }
}
