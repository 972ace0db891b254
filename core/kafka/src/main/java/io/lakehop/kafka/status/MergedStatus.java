package io.lakehop.kafka.status;

import static java.util.Objects.requireNonNull;

import io.lakehop.kafka.control.ControlState;
import io.lakehop.kafka.control.EarlierValues;
import io.lakehop.model.error.Problem;
import io.lakehop.model.merge.Merge;
import io.lakehop.model.position.Feed;
import io.lakehop.model.position.Offsets;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.LakeState;
import io.lakehop.model.state.Shard;
import io.lakehop.model.state.TableState;
import io.lakehop.model.text.Output;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Sums a merged table's shards up in one status, which names those that need attention. */
final class MergedStatus {
  private static final int NAMED = 5;

  /** All shards commit at one cut, so the oldest records of a few tell the lag. */
  private static final int SAMPLED = 16;

  private final TableStatuses statuses;
  private final ControlState log;
  private final TableName name;
  private final List<TableState> shards;
  private final @Nullable Merge merge;
  private final Map<TableName, Problem> blocked = new LinkedHashMap<>();
  private final Map<String, String> attention = new LinkedHashMap<>();
  private final Map<TableState.Phase, List<TableName>> byPhase =
      new EnumMap<>(TableState.Phase.class);

  MergedStatus(TableStatuses statuses, TableName name, List<TableState> shards) {
    this.statuses = statuses;
    this.log = statuses.log();
    this.name = name;
    this.shards = shards;
    this.merge = log.merges().of(name).orElse(null);
    for (TableState shard : shards) {
      Problem problem = log.problem(shard).orElse(null);
      TableState.Phase phase = problem == null ? shard.phase() : TableState.Phase.BLOCKED;
      byPhase.computeIfAbsent(phase, none -> new ArrayList<>()).add(shard.table());
      if (problem != null) {
        blocked.put(shard.table(), problem);
        attention.put(shard.table().toString(), "blocked: " + problem.message());
      } else if (phase != TableState.Phase.LIVE && shard.note() != null) {
        attention.put(shard.table().toString(), key(phase) + ": " + shard.note());
      }
    }
  }

  private static String key(TableState.Phase phase) {
    return phase.name().toLowerCase(Locale.ROOT);
  }

  TableStatus status() {
    TableState whole =
        merge == null
            ? null
            : merge.state(
                0,
                shards.stream().collect(Collectors.toMap(TableState::table, shard -> shard)),
                List.of());
    Feed feed = whole == null ? null : whole.feed();
    List<LakeState> all = whole == null ? List.of() : log.lakeStates(whole);
    TableStatuses.Reports reports =
        new TableStatuses.Reports(
            all,
            sampled(feed, all)::get,
            feed == null ? List.of() : feed.firstOffsets(),
            feed == null ? List.of() : feed.endOffsets(),
            wholeUntil());
    Problem inLake =
        all.stream().flatMap(report -> report.explanation().stream()).findFirst().orElse(null);
    Problem problem =
        inLake != null
            ? inLake
            : blocked.entrySet().stream()
                .findFirst()
                .map(first -> first.getValue().ofShard(first.getKey()))
                .orElse(null);
    List<TableState.Read> reads =
        shards.stream().flatMap(shard -> Stream.ofNullable(shard.read())).toList();
    long loaded =
        reads.stream().mapToLong(TableState.Read::rowsRead).sum()
            + shards.stream()
                .filter(shard -> shard.read() == null && isLoading())
                .mapToLong(shard -> shard.counts().read())
                .sum();
    long waiting = waitingRecords();
    return new TableStatus(
        name,
        name.toString(),
        feed == null ? null : feed.mode().key(),
        inLake != null ? "blocked" : phase(),
        problem == null
            && (statuses.hopTwoIsStuck()
                || shards.stream()
                    .filter(shard -> shard.phase().isFlowing())
                    .map(TableState::table)
                    .anyMatch(statuses.hopOneIsStuck())),
        reads.isEmpty() ? null : loaded,
        reads.isEmpty()
            ? null
            : loaded
                + reads.stream().mapToLong(read -> read.rowsEstimated() - read.rowsRead()).sum(),
        sum(TableState.Counts::read),
        sum(TableState.Counts::changed),
        reports.rows(),
        statuses.lagSeconds(reports, reports.positions(LakeState::shownOffsets)),
        waiting + reports.lag(LakeState::shownOffsets),
        waiting + reports.lag(LakeState::offsets),
        sum(TableState.Counts::zeroDates),
        0,
        statuses.targets(reports, feed == null ? 0 : feed.schemaVersion()),
        note(),
        shards.stream()
            .flatMap(
                shard ->
                    EarlierValues.warning(log, shard)
                        .map(text -> shard.table() + ": " + text)
                        .stream())
            .findFirst()
            .orElse(null),
        problem,
        inLake != null
            || shards.stream()
                .anyMatch(shard -> shard.phase().isFlowing() && blocked.containsKey(shard.table())),
        new TableStatus.Shards(shards.size(), attention));
  }

  private long sum(ToLongFunction<TableState.Counts> count) {
    return shards.stream().map(TableState::counts).mapToLong(count).sum();
  }

  private boolean isLoading() {
    return byPhase.containsKey(TableState.Phase.LOADING);
  }

  private String phase() {
    if (!blocked.isEmpty()) {
      return "partly blocked";
    }
    return Stream.of(
            TableState.Phase.LOADING,
            TableState.Phase.STALE,
            TableState.Phase.LIVE,
            TableState.Phase.RETIRED)
        .filter(byPhase::containsKey)
        .findFirst()
        .map(MergedStatus::key)
        .orElseThrow();
  }

  /**
   * Shards that hop 2 has yet to take up count as one record behind each, or as all of a new
   * generation.
   */
  private long waitingRecords() {
    Map<TableName, Shard> inputs = merge == null ? Map.of() : merge.byTable();
    long records = 0;
    for (TableState shard : shards) {
      Feed feed = shard.feed();
      Shard input = inputs.get(shard.table());
      if (feed != null && shard.phase().isFlowing() && (input == null || !input.reads(feed))) {
        records +=
            input != null && input.generation().equals(feed.generation())
                ? 1
                : Math.max(1, feed.remainingAfter(feed.firstOffsets()));
      }
    }
    return records;
  }

  /** A shard that hop 2 does not read lacks all since hop 2 last had to do with the table. */
  private @Nullable Long wholeUntil() {
    Map<TableName, Shard> inputs = merge == null ? Map.of() : merge.byTable();
    Long least = null;
    for (TableState shard :
        shards.stream().filter(each -> each.phase() != TableState.Phase.RETIRED).toList()) {
      Long own = statuses.wholeUntil(shard);
      if (own == null) {
        return null;
      }
      Feed feed = shard.feed();
      Shard input = inputs.get(shard.table());
      if (feed != null && (input == null || !input.reads(feed))) {
        own =
            Math.min(
                own,
                log.lakeBlockedAt(shard.table())
                    .filter(any -> blocked.containsKey(shard.table()))
                    .or(() -> log.lakeReportedAt(name))
                    .map(Instant::toEpochMilli)
                    .orElse(own));
      }
      least = least == null ? own : Math.min(least, own);
    }
    return least;
  }

  private Map<Integer, TopicPartition> sampled(@Nullable Feed feed, List<LakeState> reports) {
    if (merge == null || feed == null) {
      return Map.of();
    }
    ToLongFunction<Integer> lag =
        at ->
            feed.endOffsets().get(at)
                - reports.stream()
                    .mapToLong(report -> Offsets.of(report.shownOffsets(), at))
                    .min()
                    .orElse(0);
    return merge.partitions(any -> true, TopicPartition::new).entrySet().stream()
        .sorted(Map.Entry.comparingByKey(Comparator.comparingLong(lag).reversed()))
        .limit(SAMPLED)
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  /** A first load needs no attention, so its shards are not named. */
  private @Nullable String note() {
    List<String> sentences = new ArrayList<>();
    for (TableState.Phase phase :
        List.of(
            TableState.Phase.BLOCKED,
            TableState.Phase.STALE,
            TableState.Phase.LOADING,
            TableState.Phase.RETIRED)) {
      List<String> some =
          byPhase.getOrDefault(phase, List.of()).stream()
              .map(TableName::toString)
              .filter(attention::containsKey)
              .toList();
      if (!some.isEmpty()) {
        String why = requireNonNull(attention.get(some.get(0))).substring(key(phase).length() + 2);
        sentences.add(
            "%,d of its %s %s %s: %s%s. %s%s"
                .formatted(
                    some.size(),
                    Output.count(shards.size(), "shard"),
                    some.size() == 1 ? "is" : "are",
                    key(phase),
                    String.join(", ", some.subList(0, Math.min(NAMED, some.size()))),
                    some.size() > NAMED ? " and more" : "",
                    some.size() == 1 ? "" : "Of the first: ",
                    why.substring(0, 1).toUpperCase(Locale.ROOT)
                        + why.substring(1).replaceFirst("\\.?$", ".")));
      }
    }
    return sentences.isEmpty() ? null : String.join(" ", sentences);
  }
}
