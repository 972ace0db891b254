package io.lakehop.cdc;

import io.lakehop.cdc.binlog.BinlogStream;
import io.lakehop.cdc.server.MySqlSession;
import io.lakehop.cdc.server.Preflight;
import io.lakehop.contract.config.Config;
import io.lakehop.contract.config.Part;
import io.lakehop.contract.error.TableProblem;
import io.lakehop.contract.kafka.ControlLog;
import io.lakehop.contract.kafka.KafkaClients;
import io.lakehop.contract.kafka.Right;
import io.lakehop.contract.kafka.Topics;
import io.lakehop.contract.wire.TableName;
import io.lakehop.contract.wire.TableState;
import io.lakehop.contract.wire.TopicNames;
import io.lakehop.job.Hop;
import io.lakehop.job.Submission;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/**
 * Hop 1 as a Flink job. Flink places it and restarts it.
 *
 * <p>It is one task, because one binlog and one Kafka transaction put every row through one place.
 * Tables are read in parallel on threads within it. It needs no checkpoint, since Kafka holds its
 * state.
 */
public final class CdcToKafkaJob implements Hop {
  /** It would print each connection among the messages of Flink's client. */
  private static final Logger BINLOG_CLIENT = Logger.getLogger(BinlogStream.class.getPackageName());

  public static void main(String[] arguments) throws Exception {
    BINLOG_CLIENT.setLevel(Level.WARNING);
    Submission.run(new CdcToKafkaJob(), arguments);
  }

  @Override
  public String name() {
    return "cdc-to-kafka";
  }

  @Override
  public Part[] parts() {
    return new Part[] {Part.MYSQL, Part.KAFKA};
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
        preflight.checkGlobs(log.knownTables());
        preflight.checkColumnRules(log);
        List<Preflight.Source> sources = preflight.sources(log.mirroredTables(), log.knownTables());
        List<String> names = new ArrayList<>(List.of(TopicNames.control(config.name())));
        sources.forEach(source -> names.add(topics.nameFor(source.table())));
        Right.check(config, names);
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
