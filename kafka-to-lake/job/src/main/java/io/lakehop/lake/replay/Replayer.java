package io.lakehop.lake.replay;

import io.lakehop.flink.local.ScratchFolder;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.control.ControlWriter;
import io.lakehop.kafka.topic.StreamRanges;
import io.lakehop.kafka.topic.TopicRange;
import io.lakehop.kafka.topic.Topics;
import io.lakehop.lake.job.KafkaToLake;
import io.lakehop.lake.survey.StreamSurvey;
import io.lakehop.lake.table.ConfigMismatch;
import io.lakehop.lake.table.Lakes;
import io.lakehop.lake.table.SourceTopic;
import io.lakehop.lake.table.StreamShapes;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.Store;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.config.Target;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.Feed;
import io.lakehop.model.position.Offsets;
import io.lakehop.model.process.Quietly;
import io.lakehop.model.process.Rate;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.ControlRecord;
import io.lakehop.model.state.Cut;
import io.lakehop.model.state.Heartbeat;
import io.lakehop.model.state.LakeState;
import io.lakehop.model.state.SourceSample;
import io.lakehop.model.state.TableCut;
import io.lakehop.model.state.TableState;
import io.lakehop.model.text.Output;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;

/** Runs {@code lakehop replay}: replays a table in each of its stores, within this process. */
public final class Replayer implements AutoCloseable {
  private static final Duration PROGRESS_EVERY = Duration.ofSeconds(2);
  private static final Duration LONGEST_SURVEY = Duration.ofHours(1);

  private final Config config;
  private final KafkaClients clients;
  private final ControlLog log;
  private final Admin admin;
  private final Lake lake;
  private final List<ControlRecord> findings = new ArrayList<>();

  /**
   * What was done to one lake table, or would be in a dry run.
   *
   * @param skippedOffsets how many offsets the table goes without
   * @param records how many records were read; null in a dry run, as is {@code rows}
   * @param asOf with {@code --until}, the commit time at which the table equals MySQL's
   * @param note why that is earlier than asked for, if it is
   */
  public record Outcome(
      String target,
      String lakeTable,
      boolean newTable,
      String topic,
      String fromOffsets,
      String endOffsets,
      long offsets,
      long skippedOffsets,
      @Nullable Long records,
      @Nullable Long rows,
      @Nullable String asOf,
      @Nullable String note) {

    static Outcome of(ReplayPlan plan, Replay.@Nullable Result result, @Nullable PointInTime past) {
      TargetTable target = plan.target();
      return new Outcome(
          target.store().key(),
          target.rows().place().toString(),
          plan.held().isEmpty(),
          target.feed().topic(),
          Offsets.format(plan.from()),
          Offsets.format(Offsets.furthest(plan.from(), plan.ends())),
          Offsets.between(plan.from(), plan.ends()),
          plan.skipped(),
          result == null ? null : result.records(),
          result == null ? null : result.state().rows(),
          past == null ? null : Instant.ofEpochMilli(past.cut().time()).toString(),
          past == null ? null : past.note());
    }

    public String text() {
      String how = newTable ? "into the new" : "over the";
      String what =
          "topic %s, from %s to %s, %s %s table %s"
              .formatted(topic, fromOffsets, endOffsets, how, target, lakeTable);
      String gap =
          skippedOffsets == 0
              ? ""
              : " It goes without the " + Output.count(skippedOffsets, "offset") + " before that.";
      String remarks =
          gap + (note != null ? " " + note : asOf != null ? " It is as of " + asOf + "." : "");
      return records == null || rows == null
          ? "Would read " + Output.count(offsets, "offset") + " of " + what + "." + remarks
          : "Replayed %s of %s, which has %s.%s"
              .formatted(Output.count(records, "record"), what, Output.count(rows, "row"), remarks);
    }
  }

  public Replayer(Config config) {
    this.config = config;
    this.clients = new KafkaClients(config);
    this.log = ControlLog.read(clients);
    this.admin = clients.admin();
    this.lake = Lakes.open(config);
  }

  public List<TableName> tables() {
    StreamSurvey.run(config, admin, log, findings::add, LONGEST_SURVEY);
    List<TableName> tables =
        Stream.concat(
                Stream.concat(
                    log.knownTables().stream(),
                    log.merges().shardsByTable(config).keySet().stream()),
                log.streams(config).stream()
                    .filter(stream -> !stream.isGlob())
                    .map(StreamConfig::table))
            .distinct()
            .toList();
    if (tables.isEmpty()) {
      throw KafkaToLake.nothingToApply(config);
    }
    return tables;
  }

  /** Plans the replay for every store first, so that a refusal leaves all of them unchanged. */
  public List<Outcome> replay(
      TableName table, @Nullable String onlyStore, ReplayPlan.Request request, boolean dryRun)
      throws IOException {
    boolean overOwn = request.into() == null;
    if (overOwn && !dryRun && new HopWatch(config, log, Heartbeat.Hop.KAFKA_TO_LAKE).isRunning()) {
      throw LakehopException.setup(
          "kafka-to-lake is running, and writes this table. Stop it for the replay, or build another table with --into.");
    }
    try (ScratchFolder scratch = ScratchFolder.create(config)) {
      List<ReplayPlan> plans = new ArrayList<>();
      log.refresh();
      checkMerge(table, request);
      Cut latest =
          (table.isMerged() ? log.merges().lastCut(config, table) : log.serverOf(table).lastCut())
              .orElse(null);
      PointInTime past = request.until() == null ? null : pointInTime(table, request.until());
      TableCut cut =
          past != null ? past.cut() : latest == null ? null : latest.of(table).orElse(null);
      for (TargetTable live :
          past == null
              ? targets(table, onlyStore, latest)
              : targets(past.source(), past.sample(), onlyStore)) {
        ReplayPlan plan = ReplayPlan.make(config, lake, clients, admin, live, request);
        ConfigMismatch.check(config, lake, plan.target());
        plans.add(plan);
      }
      List<Outcome> outcomes = new ArrayList<>();
      for (ReplayPlan plan : plans) {
        Replay.Result result =
            dryRun
                ? null
                : new Replay(lake, plan, cut).run(config, scratch.folder(), progress(plan));
        if (result != null && overOwn) {
          report(result.state());
        }
        if (result != null && past != null && past.mayBeCompacted(clients, admin)) {
          throw ReplayPlan.refusal(
              "Kafka may have compacted its topic during the replay, so %s may lack rows. Don't use it: %s."
                  .formatted(plan.target().rows(), plan.target().rows().place().howToDrop()));
        }
        outcomes.add(Outcome.of(plan, result, past));
      }
      if (overOwn && !dryRun && plans.stream().anyMatch(plan -> plan.lost() != null)) {
        String advice =
            "The changelog has a row for the gap. To add all of the table's rows once more, run ";
        System.err.println(Output.printable(advice + table.resyncCommand() + "."));
      }
      return outcomes;
    } catch (TableProblem problem) {
      throw LakehopException.setup(
          Output.printable("Can't replay " + table + ". " + problem.text()));
    }
  }

  /** A replay of a merged table would leave out the rows of a shard that it can't read. */
  private void checkMerge(TableName table, ReplayPlan.Request request) {
    TableName merged = config.mergeOf(table).orElse(null);
    if (merged != null && request.into() == null) {
      throw ReplayPlan.refusal(
          "It is a shard of %s. Replay that table, or copy the shard with --into."
              .formatted(merged));
    }
    if (table.isMerged() && request.until() != null) {
      throw ReplayPlan.refusal("--until takes one shard at a time, and no merged table.");
    }
    List<TableState> waiting = log.merges().waiting(config, table);
    if (!waiting.isEmpty()) {
      throw ReplayPlan.refusal(
          "kafka-to-lake has not taken up its shard %s as it is now. Run `lakehop run --until-caught-up` first, and see `lakehop status`."
              .formatted(waiting.get(0).table()));
    }
  }

  private PointInTime pointInTime(TableName table, Instant time) {
    if (log.stream(config, table).isPresent()) {
      throw LakehopException.usage(
          "--until takes MySQL's commit time, which a stream does not have. Leave the option out.");
    }
    return PointInTime.find(clients, admin, log, table, time);
  }

  /** The lake tables of the table as it is at the latest cut. */
  private List<TargetTable> targets(
      TableName table, @Nullable String onlyStore, @Nullable Cut cut) {
    StreamConfig stream = log.stream(config, table).orElse(null);
    if (stream != null) {
      Optional<Problem> unclear = log.problem(stream);
      if (unclear.isPresent()) {
        throw new TableProblem(unclear.get());
      }
      long now = System.currentTimeMillis();
      TopicRange range =
          StreamRanges.now(clients, admin)
              .of(stream)
              .filter(any -> stream.isReady())
              .orElseThrow(
                  () ->
                      ReplayPlan.refusal(
                          stream.isPattern()
                              ? stream.missingTopic()
                              : "Topic " + stream.topic() + " does not exist."));
      return targets(SourceTopic.Events.of(stream, range), range.sample(now), onlyStore);
    }
    TableState state = cut == null ? null : cut.tables().get(table);
    Feed feed = state == null ? null : state.feed();
    if (state == null || feed == null || feed.draft()) {
      throw ReplayPlan.refusal("cdc-to-kafka has not sent its rows yet. See `lakehop status`.");
    }
    return targets(
        SourceTopic.of(log, table, feed),
        table.isMerged() ? log.merges().sample(config, table).orElseThrow() : log.sample(state),
        onlyStore);
  }

  private List<TargetTable> targets(
      SourceTopic source, SourceSample sample, @Nullable String onlyStore) {
    List<Store> all = config.storesFor(source.options(config));
    List<Store> stores =
        all.stream()
            .filter(store -> onlyStore == null || store.key().equalsIgnoreCase(onlyStore))
            .toList();
    if (stores.isEmpty()) {
      throw LakehopException.usage(
          "--target: %s goes to %s only."
              .formatted(
                  source.table(),
                  all.stream().map(Store::key).collect(Collectors.joining(" and "))));
    }
    return stores.stream()
        .map(
            store ->
                TargetTable.of(
                    config,
                    lake,
                    new StreamShapes(config, lake)
                        .shaped(source, Target.of(store), StreamShapes.Reading.ALL),
                    store,
                    sample))
        .toList();
  }

  private void report(LakeState state) {
    try (Topics topics = new Topics(config);
        ControlWriter reporter = new ControlWriter(clients)) {
      topics.ensureControl();
      findings.forEach(reporter::report);
      findings.clear();
      reporter.report(state);
      reporter.flush();
    }
  }

  private static LongConsumer progress(ReplayPlan plan) {
    long all = Offsets.between(plan.from(), plan.ends());
    Rate rate = new Rate(PROGRESS_EVERY.multipliedBy(5));
    rate.perSecond(0);
    AtomicLong lastLine = new AtomicLong(System.nanoTime());
    return read -> {
      if (System.nanoTime() - lastLine.get() > PROGRESS_EVERY.toNanos()) {
        lastLine.set(System.nanoTime());
        long perSecond = rate.perSecond(read);
        System.err.println(
            "Replaying into %s: %s, %s/s%s"
                .formatted(
                    plan.target().store().title(),
                    Output.count(read, "record"),
                    Output.count(perSecond, "record"),
                    Output.eta(all - read, perSecond)));
      }
    };
  }

  @Override
  public void close() {
    Quietly.close(lake, log, () -> admin.close(Duration.ZERO));
  }
}
