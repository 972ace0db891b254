package io.lakehop.lake.tag;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.table.StoredCut;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.lake.replay.HopWatch;
import io.lakehop.lake.table.Lakes;
import io.lakehop.lake.table.SourceTopic;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.Store;
import io.lakehop.model.config.TagSchedule;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.Heartbeat;
import io.lakehop.model.state.SourceSample;
import io.lakehop.model.state.TableCut;
import io.lakehop.model.state.TableState;
import io.lakehop.model.text.Output;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * Runs {@code lakehop tag}. A name never stands for two cuts: a tag that some tables have already
 * is completed at its own cut, or refused, or first removed from all of them.
 */
public final class Tagger {
  private final Config config;
  private final Request request;

  private final ControlLog log;
  private final Lake lake;
  private final Instant deadline;

  /**
   * The command's options.
   *
   * @param keep how long after its cut the tag lapses
   * @param replaces whether to move the tag if it exists
   */
  public record Request(String name, Duration keep, Duration timeout, boolean replaces) {}

  private Tagger(Config config, Request request, ControlLog log, Lake lake) {
    this.config = config;
    this.request = request;

    this.log = log;
    this.lake = lake;
    this.deadline = Instant.now().plus(request.timeout);
  }

  public static TagReport tag(Config config, Request request) throws IOException {
    TagNames.check(request.name, config.requireLake());
    Optional<String> obstacle = config.requireLake().obstacleToTags(request.keep);
    if (obstacle.isPresent()) {
      throw LakehopException.usage("Can't tag: " + obstacle.get());
    }
    KafkaClients clients = new KafkaClients(config);
    try (ControlLog log = ControlLog.read(clients);
        Lake lake = Lakes.open(config)) {
      return new Tagger(config, request, log, lake).run();
    }
  }

  /** The Iceberg tables that are made from a MySQL table. */
  private List<TaggedTable> lakeTablesOf(TableName table, Feed feed) {
    SourceTopic source = SourceTopic.of(log, table, feed);
    return config.targetsFor(config.optionsFor(table), feed.mode()).stream()
        .filter(target -> target.store() == Store.ICEBERG)
        .map(
            target ->
                new TaggedTable(
                    table,
                    target,
                    TargetTable.of(config, lake, source, target, SourceSample.NONE).rows()))
        .toList();
  }

  private boolean goesToIceberg(TableName table) {
    return config.stream(table).isEmpty()
        && config.storesFor(config.optionsFor(table)).contains(Store.ICEBERG);
  }

  private TagReport run() throws IOException {
    if (log.servers().stream().allMatch(server -> server.mark().isEmpty())
        || log.mirroredTables().stream().noneMatch(this::goesToIceberg)) {
      throw LakehopException.setup(
          "Pipeline %s has no MySQL table that goes to Iceberg, and only those get tags. If it has not run yet, start it with `lakehop run`."
              .formatted(config.name()));
    }
    HopWatch hopOne = new HopWatch(config, log, Heartbeat.Hop.CDC_TO_KAFKA);
    HopWatch hopTwo = new HopWatch(config, log, Heartbeat.Hop.KAFKA_TO_LAKE);
    Map<TaggedTable, Table> existing = findTagged();
    boolean completes = !existing.isEmpty() && !request.replaces;
    CutChoice choice =
        completes ? cutOf(existing, hopOne) : CutChoice.now(config, log, hopOne, deadline);
    Instant time = Instant.ofEpochMilli(choice.time());
    if (!choice.isAsked() && !hopOne.status().finished()) {
      throw LakehopException.setup(
          "No table was tagged: cdc-to-kafka is not running, and has read MySQL only up to %s. Start the pipeline, or run `lakehop run --until-caught-up` first."
              .formatted(time));
    }
    Instant expiry = time.plus(request.keep);
    if (expiry.isBefore(Instant.now())) {
      throw LakehopException.setup(
          "The cut is at %s, so its tag would have expired already. Give a longer --keep%s."
              .formatted(time, choice.isAsked() ? "" : ", or run cdc-to-kafka first"));
    }
    TagRun run =
        new TagRun(
            config,
            lake,
            log,
            choice,
            new TagSchedule.Tag(request.name, expiry.toEpochMilli()),
            completes ? List.of() : List.copyOf(existing.keySet()));
    List<TagReport.Table> tables = new ArrayList<>();
    List<TaggedTable> live = liveTables(choice, tables);
    List<TagReport.Table> awaited = run.tag(live, hopTwo, deadline);
    if (completes && !run.hasTagged() && awaited.stream().allMatch(Tagger::hasTag)) {
      throw taken(existing);
    }
    tables.addAll(awaited);
    tables.sort(Comparator.comparing(TagReport.Table::table));
    return new TagReport(
        tables.stream().allMatch(Tagger::hasTag),
        request.name,
        time.toString(),
        choice.position(),
        expiry.toString(),
        tables,
        notes(choice, completes));
  }

  private static boolean hasTag(TagReport.Table table) {
    return table.problem() == null;
  }

  /**
   * The tables that were live at the cut. Each other one, unless retired, is added to {@code left}.
   */
  private List<TaggedTable> liveTables(CutChoice choice, List<TagReport.Table> left) {
    SortedMap<TableName, TableState> states = choice.tables();
    Map<TableName, Optional<String>> obstacles = new TreeMap<>();
    for (TableName table :
        Stream.concat(
                states.keySet().stream(),
                log.mirroredTables().stream()
                    .filter(each -> !choice.cuts().containsKey(log.serverOf(each))))
            .toList()) {
      TableState state = states.get(table);
      TableName merged = config.mergeOf(table).orElse(null);
      if (state == null || state.phase() != TableState.Phase.RETIRED) {
        obstacles.merge(
            merged == null ? table : merged,
            obstacle(merged == null ? "It" : "Its shard " + table, state),
            (first, next) -> first.or(() -> next));
      }
    }
    List<TaggedTable> live = new ArrayList<>();
    obstacles.forEach(
        (table, obstacle) -> {
          TableCut cut =
              choice.of(table).filter(own -> own.isLive() || choice.isAsked()).orElse(null);
          try {
            if (goesToIceberg(table) && obstacle.isEmpty() && cut != null) {
              live.addAll(lakeTablesOf(table, cut.feed()));
            } else if (goesToIceberg(table)) {
              left.add(
                  new TagReport.Table(
                      table.toString(),
                      null,
                      null,
                      obstacle.orElse("It lacks a server or a shard. See `lakehop status`.")));
            }
          } catch (TableProblem problem) {
            left.add(new TagReport.Table(table.toString(), null, null, problem.text()));
          }
        });
    return live;
  }

  /** A null state is of a server that has given no cut. */
  private static Optional<String> obstacle(String subject, @Nullable TableState state) {
    if (state == null) {
      return Optional.of(subject + " is on a server that cdc-to-kafka can't read now.");
    }
    return Optional.of(
            "%s was %s at the cut%s"
                .formatted(
                    subject,
                    state.phase().name().toLowerCase(Locale.ROOT),
                    state.note() == null ? "." : ": " + state.note().replaceFirst("\\.?$", ".")))
        .filter(any -> state.feed() == null || state.phase() != TableState.Phase.LIVE);
  }

  /** The pipeline's tables that have the tag already, among them retired ones. */
  private Map<TaggedTable, Table> findTagged() {
    Map<TaggedTable, Table> found = new LinkedHashMap<>();
    Stream<TableState> merged =
        config.mergedTables().stream()
            .flatMap(table -> log.merges().lastCut(config, table).stream())
            .flatMap(cut -> cut.tables().values().stream());
    for (TaggedTable each :
        Stream.concat(
                log.tables().stream().filter(state -> config.mergeOf(state.table()).isEmpty()),
                merged)
            .flatMap(this::knownTablesOf)
            .toList()) {
      Table table = each.find(lake).orElse(null);
      SnapshotRef ref = table == null ? null : table.refs().get(request.name);
      if (table == null || ref == null) {
        continue;
      }
      if (ref.isBranch()) {
        throw LakehopException.setup(
            Output.printable(
                "Lake table %s has a branch named %s. Choose another name."
                    .formatted(each.destination().place(), request.name)));
      }
      found.put(each, table);
    }
    return found;
  }

  private Stream<TaggedTable> knownTablesOf(TableState state) {
    Feed feed = state.feed();
    try {
      return feed == null || !goesToIceberg(state.table())
          ? Stream.empty()
          : lakeTablesOf(state.table(), feed).stream();
    } catch (TableProblem reportedIfLive) {
      return Stream.empty();
    }
  }

  private Optional<StoredCut> taggedCut(Table table) {
    return StoredCut.of(table.snapshot(request.name));
  }

  /** The cut at which an earlier run has put the tag on these tables. */
  private CutChoice cutOf(Map<TaggedTable, Table> tagged, HopWatch hopOne) {
    CutChoice last = CutChoice.last(config, log);
    if (standAt(tagged, last) && !hopOne.isRunning()) {
      return last;
    }
    return taggedCut(tagged.values().iterator().next())
        .flatMap(any -> CutChoice.askedEarlier(config, log, any.number(), any.time()))
        .filter(asked -> standAt(tagged, asked))
        .orElseThrow(() -> taken(tagged));
  }

  private boolean standAt(Map<TaggedTable, Table> tagged, CutChoice choice) {
    return tagged.entrySet().stream()
        .allMatch(
            each ->
                choice
                    .of(each.getKey().source())
                    .flatMap(own -> choice.snapshotIn(each.getValue(), own))
                    .filter(snapshot -> TagRun.isAt(each.getValue(), request.name, snapshot))
                    .isPresent());
  }

  private LakehopException taken(Map<TaggedTable, Table> tagged) {
    String time =
        tagged.values().stream()
            .flatMap(table -> taggedCut(table).stream())
            .map(StoredCut::time)
            .max(Comparator.naturalOrder())
            .map(millis -> ", with their rows of " + Instant.ofEpochMilli(millis))
            .orElse("");
    return LakehopException.setup(
        "The tag %s exists already on %s%s. Choose another name, or move it with --replace."
            .formatted(request.name, Output.count(tagged.size(), "table"), time));
  }

  private List<String> notes(CutChoice choice, boolean completes) {
    List<String> notes = new ArrayList<>();
    if (!choice.isAsked()) {
      notes.add(
          "cdc-to-kafka has finished its run, so the tag is at its last cut, and lacks what MySQL has committed since.");
    } else if (completes) {
      notes.add("An earlier run had begun this tag, so it is at that run's cut.");
    }
    if (config.requireLake().hive() != null
        || !config.streams().isEmpty()
        || !config.derived().isEmpty()) {
      notes.add("Hive tables, streams and derived tables get no tags.");
    }
    return notes;
  }
}
