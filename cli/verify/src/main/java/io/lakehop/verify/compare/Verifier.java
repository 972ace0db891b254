package io.lakehop.verify.compare;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.lakehop.flink.local.ScratchFolder;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.topic.StreamRanges;
import io.lakehop.kafka.topic.TopicRange;
import io.lakehop.lake.survey.StreamSurvey;
import io.lakehop.lake.table.Lakes;
import io.lakehop.lake.table.SourceTopic;
import io.lakehop.lake.table.StreamShapes;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.HiveConfig;
import io.lakehop.model.config.Store;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.config.TableOptions;
import io.lakehop.model.config.Target;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.SourceSample;
import io.lakehop.model.state.TableState;
import io.lakehop.mysql.connect.TableLocked;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;

/** Verifies each table in each target: mirrors against MySQL, and other tables against Kafka. */
public final class Verifier {
  private static final Duration LONGEST_SURVEY = Duration.ofMinutes(1);

  private final Config config;
  private final KafkaClients clients;
  private final Lake lake;
  private final PipelineWaiter waiter;
  private final int show;
  private final Path scratch;
  private final List<VerifyReport.Table> verdicts = new ArrayList<>();

  private Verifier(Config config, Lake lake, PipelineWaiter waiter, Path scratch, int show) {
    this.scratch = scratch;
    this.config = config;
    this.clients = new KafkaClients(config);
    this.lake = lake;
    this.waiter = waiter;
    this.show = show;
  }

  /** The default of {@code --wait}, which leaves time for one Hive commit. */
  public static Duration defaultWait(Config config) {
    HiveConfig hive = config.requireLake().hive();
    return Duration.ofMinutes(5).plus(hive == null ? Duration.ZERO : hive.commitInterval());
  }

  /**
   * Verifies the tables that {@code choose} picks from all.
   *
   * @param patience the longest wait for a running pipeline to catch up
   * @param show how many differing rows of each table to describe
   */
  public static VerifyReport verify(
      Config config, UnaryOperator<List<TableName>> choose, Duration patience, int show)
      throws IOException {
    try (Lake lake = Lakes.open(config);
        PipelineWaiter waiter = new PipelineWaiter(config, lake, patience);
        MySqlServers servers =
            config.readsMySql() ? new MySqlServers(config, waiter, patience) : null;
        ScratchFolder scratch = ScratchFolder.create(config)) {
      MirrorVerifier mirrors =
          servers == null
              ? null
              : new MirrorVerifier(config, servers, lake, waiter, scratch.folder(), show);
      Verifier verifier = new Verifier(config, lake, waiter, scratch.folder(), show);
      List<TableName> all = new ArrayList<>(servers == null ? List.of() : servers.tables());
      Map<TableName, List<TableName>> shards = verifier.byMergedTable(all);
      all.addAll(shards.keySet());
      Map<TableName, StreamConfig> streams = verifier.streams();
      all.addAll(streams.keySet());
      List<TableName> chosen = choose.apply(all);
      Map<TableName, List<TableName>> chosenShards =
          verifier.byMergedTable(
              chosen.stream().filter(table -> !streams.containsKey(table)).toList());
      chosen.stream()
          .filter(TableName::isMerged)
          .forEach(merged -> chosenShards.put(merged, shards.getOrDefault(merged, List.of())));
      for (TableName table : chosen) {
        if (!table.isMerged() && (streams.containsKey(table) || config.mergeOf(table).isEmpty())) {
          verifier.verify(
              table, streams.get(table), target -> requireNonNull(mirrors).compare(table, target));
        }
      }
      for (var merged : chosenShards.entrySet()) {
        verifier.verify(
            merged.getKey(),
            null,
            target ->
                requireNonNull(mirrors)
                    .compareMerged(
                        merged.getKey(),
                        merged.getValue(),
                        chosen.contains(merged.getKey()),
                        target));
      }
      List<VerifyReport.Table> verdicts = verifier.verdicts;
      if (mirrors != null) {
        verdicts.addAll(mirrors.verdicts());
      }
      if (verdicts.isEmpty()) {
        throw LakehopException.setup(
            "MySQL no longer has any table that mysql.tables selects, so there is nothing to compare.");
      }
      verdicts.sort(
          Comparator.comparing(VerifyReport.Table::table)
              .thenComparing(VerifyReport.Table::target, Comparator.reverseOrder()));
      return VerifyReport.of(verdicts, waiter.stopped().orElse(null), List.of());
    } catch (SQLException e) {
      throw LakehopException.setup("MySQL answered: " + e.getMessage(), e);
    }
  }

  private Map<TableName, List<TableName>> byMergedTable(List<TableName> tables) {
    Map<TableName, List<TableName>> shards = new TreeMap<>();
    tables.forEach(
        table ->
            config
                .mergeOf(table)
                .ifPresent(
                    merged ->
                        shards.computeIfAbsent(merged, none -> new ArrayList<>()).add(table)));
    return shards;
  }

  private interface MirrorCheck {
    void compare(Target target) throws IOException, SQLException;
  }

  /** A table that hop 2 has yet to find counts too. */
  private Map<TableName, StreamConfig> streams() {
    List<StreamConfig> streams = config.streams();
    if (streams.stream().anyMatch(StreamConfig::isSurveyed) && waiter.stopped().isEmpty()) {
      try (Admin admin = clients.admin()) {
        StreamSurvey.run(config, admin, waiter.log(), unsaved -> {}, LONGEST_SURVEY);
      }
      streams = waiter.log().streams(config);
    }
    return Maps.uniqueIndex(streams, StreamConfig::table);
  }

  private void verify(TableName table, @Nullable StreamConfig stream, MirrorCheck mirror)
      throws IOException, SQLException {

    TableOptions options = stream == null ? config.optionsFor(table) : stream.options();
    for (Target target :
        config.targetsFor(
            options, stream == null ? options.modeOrMirror() : stream.landing().mode())) {
      Store store = target.store();
      try {
        if (stream != null) {
          verifyStream(stream, store);
        } else if (options.mode() == Mode.CHANGELOG) {
          verifyOffsets(store, changelogTopic(table));
        } else {
          mirror.compare(target);
        }
      } catch (TableProblem | TableLocked e) {
        String source =
            stream != null
                ? stream.landing() == StreamConfig.Landing.MIRROR
                    ? VerifyReport.TOPIC
                    : VerifyReport.KAFKA
                : options.modeOrMirror() == Mode.MIRROR ? VerifyReport.MYSQL : VerifyReport.KAFKA;
        Problem thrown = e instanceof TableProblem known ? known.problem() : TableLocked.PROBLEM;
        Problem problem = waiter.problem(table, target).orElse(thrown);
        verdicts.add(VerifyReport.Table.notCompared(table, target, source, problem));
      }
    }
  }

  private void verifyStream(StreamConfig stream, Store store) throws IOException {
    Optional<Problem> unclear = waiter.log().problem(stream);
    if (unclear.isPresent()) {
      throw new TableProblem(unclear.get());
    }
    try (Admin admin = clients.admin()) {
      TopicRange range =
          StreamRanges.now(clients, admin)
              .of(stream)
              .orElseThrow(() -> new TableProblem(ProblemCode.LOST_TOPIC, stream.missingTopic()));
      if (!stream.isReady()) {
        throw new TableProblem(ProblemCode.NOT_COMPARABLE, "No table was found in its topic yet.");
      }
      SourceTopic.Events source = SourceTopic.Events.of(stream, range);
      if (stream.landing() == StreamConfig.Landing.MIRROR) {
        verdicts.add(
            new StreamMirrorVerifier(config, lake, waiter, scratch, show)
                .verdict(source, store, admin));
      } else {
        verifyOffsets(
            store,
            new StreamShapes(config, lake)
                .shaped(source, Target.of(store), StreamShapes.Reading.NONE));
      }
    }
  }

  private SourceTopic changelogTopic(TableName table) {
    ControlLog log = waiter.log().refresh();
    if (table.isMerged()) {
      waiter.awaitShards(Map.of(), table, log.mirroredTables());
      List<TableState> waiting = log.merges().waiting(config, table);
      if (!waiting.isEmpty()) {
        throw new TableProblem(
            ProblemCode.NOT_COMPARABLE,
            "It has not taken up its shard " + waiting.get(0).table() + ". See `lakehop status`.");
      }
    }
    return (table.isMerged()
            ? log.merges().lastCut(config, table).map(cut -> cut.tables().get(table))
            : log.table(table))
        .map(TableState::feed)
        .filter(feed -> feed.mode() == Mode.CHANGELOG && !feed.draft())
        .map(feed -> SourceTopic.of(log, table, feed))
        .orElseThrow(
            () ->
                new TableProblem(
                    ProblemCode.NOT_COMPARABLE,
                    "Its changelog has not begun. Run `lakehop run --until-caught-up`."));
  }

  private void verifyOffsets(Store store, SourceTopic topic) throws IOException {
    try (Admin admin = clients.admin()) {
      TargetTable target = TargetTable.of(config, lake, topic, store, SourceSample.NONE);
      verdicts.add(new OffsetVerifier(config, lake, waiter, target, show).verdict(admin));
    }
  }

  static TableProblem noTable(LakeTableId place) {
    return new TableProblem(
        ProblemCode.NOT_COMPARABLE,
        "The lake has no table " + place + ". Run `lakehop run --until-caught-up`.");
  }
}
