package io.lakehop.lake.job;

import io.lakehop.flink.Hop;
import io.lakehop.flink.Jobs;
import io.lakehop.flink.MessageTypeInfo;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.topic.RequiredAcl;
import io.lakehop.kafka.topic.Topics;
import io.lakehop.lake.commit.CommitOperator;
import io.lakehop.lake.consume.Fetched;
import io.lakehop.lake.consume.TopicSource;
import io.lakehop.lake.decode.StreamShape;
import io.lakehop.lake.table.Lakes;
import io.lakehop.lake.table.SourceTopic;
import io.lakehop.lake.table.TableSettingsCheck;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.lake.write.WriteOperator;
import io.lakehop.lake.write.Written;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.config.Target;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TopicNames;
import io.lakehop.model.state.SourceSample;
import io.lakehop.model.state.TableState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.transformations.PhysicalTransformation;

/**
 * Hop 2 as a Flink job. Its graph is fixed, and tables arrive as data.
 *
 * <p>Checkpoints only set the pace: at each, the tables are told to commit at the latest cut. They
 * hold no state. Exactly-once comes from each table storing its offsets with its rows.
 */
public final class KafkaToLake implements Hop {

  @Override
  public String name() {
    return "kafka-to-lake";
  }

  @Override
  public ConfigPart[] parts() {
    return new ConfigPart[] {ConfigPart.KAFKA, ConfigPart.LAKE};
  }

  @Override
  public Map<String, String> reliedOn(Config config) {
    Map<String, String> options = new HashMap<>(Jobs.pacedBy(config.requireLake().pace()));
    // A writer pauses its reader through a shared Backpressure, which must not be copied.
    options.put("pipeline.operator-chaining.enabled", "true");
    options.put("pipeline.object-reuse", "true");
    return options;
  }

  @Override
  public void addTo(StreamExecutionEnvironment job, Config config, boolean untilCaughtUp) {
    long submittedAt = System.currentTimeMillis();
    DataStream<Written> files =
        job.fromSource(
                new TopicSource(config, untilCaughtUp, submittedAt),
                WatermarkStrategy.noWatermarks(),
                "Kafka",
                new MessageTypeInfo<>(Fetched.class))
            .uid("consume")
            .transform(
                "Write data files", new MessageTypeInfo<>(Written.class), new WriteOperator(config))
            .uid("write")
            // No barrier follows a cut to push it on, and the messages are few.
            .setBufferTimeout(0);
    // Flink 1.20 would not chain the writer to its reader, and in Flink 2 no operator can ask for
    // it.
    ((PhysicalTransformation<?>) files.getTransformation())
        .setChainingStrategy(ChainingStrategy.ALWAYS);
    files
        .keyBy(written -> written.target().table().toString(), Types.STRING)
        .transform(
            "Resolve deletes and commit", Types.VOID, new CommitOperator(config, submittedAt))
        .uid("commit")
        .sinkTo(new DiscardingSink<>())
        .uid("end");
  }

  @Override
  public List<String> check(Config config, boolean untilCaughtUp) {
    try (Topics topics = new Topics(config);
        ControlLog log = new ControlLog(new KafkaClients(config));
        Lake lake = Lakes.openReadOnly(config)) {
      topics.checkControl();
      config.requireLake().stores().forEach(lake::check);
      log.refresh();
      if (untilCaughtUp) {
        requireSomethingToApply(config, log.hasHopOneRun());
      }
      Set<String> names = new HashSet<>(Set.of(TopicNames.control(config.name())));
      log.mirroredTables().forEach(table -> names.add(topics.nameFor(table)));
      config.streams().stream()
          .filter(stream -> !stream.isPattern())
          .forEach(stream -> names.add(stream.topic()));
      RequiredAcl.check(config, names);
      TableSettingsCheck settings = new TableSettingsCheck();
      List<String> blocked = new ArrayList<>();
      for (TableState state : log.tables()) {
        Feed feed = state.feed();
        if (feed != null
            && state.phase() != TableState.Phase.RETIRED
            && config.mergeOf(state.table()).isEmpty()) {
          settingsProblem(config, lake, settings, SourceTopic.of(log, state.table(), feed))
              .ifPresent(why -> blocked.add(Hop.blocked(state.table(), why)));
        }
      }
      for (StreamConfig stream : config.streams()) {
        // The columns of a stream that follows its records are not known yet.
        Optional<Problem> mistake =
            stream.followsRecords()
                    || stream.isGlob()
                    || !StreamShape.declared(stream).isWhole(stream)
                ? Optional.empty()
                : settingsProblem(config, lake, settings, SourceTopic.Events.unread(stream));
        if (mistake.isPresent()) {
          throw LakehopException.usage(stream.table() + ": " + mistake.get().message());
        }
      }
      return blocked;
    }
  }

  private static Optional<Problem> settingsProblem(
      Config config, Lake lake, TableSettingsCheck settings, SourceTopic source) {
    try {
      for (Target target : config.targetsFor(source.options(config), source.feed().mode())) {
        TargetTable.of(config, lake, source, target, SourceSample.NONE)
            .destinations()
            .forEach(settings::check);
      }
      return Optional.empty();
    } catch (TableProblem problem) {
      return Optional.of(problem.problem());
    }
  }

  /** Throws if hop 1 has never run and there are no streams: a bounded run would wait for ever. */
  public static void requireSomethingToApply(Config config, boolean hasCaptureRun) {
    if (config.streams().isEmpty() && !hasCaptureRun) {
      throw nothingToApply(config);
    }
  }

  public static LakehopException nothingToApply(Config config) {
    return LakehopException.setup(
        "Kafka has nothing from pipeline %s. Run cdc-to-kafka first, with the same name and brokers."
            .formatted(config.name()));
  }

  @Override
  public List<String> blockedTables(Config config, ControlLog log) {
    List<String> blocked = new ArrayList<>();
    for (TableState state : log.tables()) {
      log.problem(state).ifPresent(why -> blocked.add(Hop.blocked(state.table(), why)));
    }
    for (TableName table :
        Stream.concat(
                config.mergedTables().stream(),
                log.streams(config).stream().map(StreamConfig::table))
            .toList()) {
      log.lakeStates(table).stream()
          .flatMap(report -> report.explanation().stream())
          .filter(why -> why.code() != ProblemCode.NOT_LIVE)
          .forEach(why -> blocked.add(Hop.blocked(table, why)));
    }
    return blocked;
  }
}
