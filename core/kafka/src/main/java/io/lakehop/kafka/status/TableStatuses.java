package io.lakehop.kafka.status;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.kafka.control.ControlState;
import io.lakehop.kafka.control.EarlierValues;
import io.lakehop.kafka.status.TableStatus.InTarget;
import io.lakehop.kafka.topic.StreamPartitions;
import io.lakehop.kafka.topic.TopicRange;
import io.lakehop.model.config.Store;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.position.Feed;
import io.lakehop.model.position.Offsets;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.DerivedState;
import io.lakehop.model.state.LakeState;
import io.lakehop.model.state.Mark;
import io.lakehop.model.state.TableState;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Computes each table's status from the control topic, as of {@code now}. */
record TableStatuses(
    ControlState log,
    Backlog backlog,
    Instant now,
    Predicate<TableName> hopOneIsStuck,
    boolean hopTwoIsStuck) {
  /**
   * Hop 2's reports on one table, and the offset range of the table's topic.
   *
   * @param wholeUntil the epoch millisecond up to which the topic lacks nothing; null for a retired
   *     table, and while that is unknown
   */
  record Reports(
      List<LakeState> all,
      IntFunction<@Nullable TopicPartition> partitions,
      List<Long> first,
      List<Long> ends,
      @Nullable Long wholeUntil) {
    @Nullable Long rows() {
      return all.isEmpty() ? null : all.get(0).rows();
    }

    /** Each store's offsets, or the first offsets if hop 2 has not reported yet. */
    Stream<List<Long>> positions(Function<LakeState, List<Long>> offsets) {
      return all.isEmpty() ? Stream.of(first) : all.stream().map(offsets);
    }

    long lag(Function<LakeState, List<Long>> offsets) {
      return positions(offsets).mapToLong(at -> Offsets.between(at, ends)).max().orElse(0);
    }
  }

  List<InTarget> targets(Reports reports, int version) {
    return reports.all.stream().map(report -> target(reports, report, version)).toList();
  }

  private InTarget target(Reports reports, LakeState report, int version) {
    return new InTarget(
        report.target().key(),
        report.rows(),
        Offsets.between(report.shownOffsets(), reports.ends),
        lagSeconds(reports, Stream.of(report.shownOffsets())),
        backlog.firstAfter(reports.partitions, report.shownOffsets(), reports.ends).stream()
            .mapToLong(record -> secondsSince(record.sentAt()))
            .max()
            .orElse(0),
        report.deadLetters(),
        secondsSinceCommit(report.committedAt()),
        log.recordsApplied(report.table(), report.target()),
        report.shownVersion() > 0 && report.shownVersion() < version,
        report.problem());
  }

  private long secondsSince(long epochMillis) {
    return Status.secondsBetween(epochMillis, now);
  }

  private @Nullable Long secondsSinceCommit(long committedAt) {
    return committedAt == 0 ? null : secondsSince(committedAt);
  }

  /** The age of the oldest change that readers lack, whether or not it is in Kafka yet. */
  @Nullable Long lagSeconds(Reports reports, Stream<List<Long>> positions) {
    return reports.wholeUntil == null
        ? null
        : secondsSince(
            positions
                .flatMap(at -> backlog.firstAfter(reports.partitions, at, reports.ends).stream())
                .mapToLong(Backlog.First::happenedAt)
                .reduce(reports.wholeUntil, Math::min));
  }

  /** As in {@link Reports}. */
  @Nullable Long wholeUntil(TableState state) {
    Optional<Mark> mark = log.serverOf(state.table()).mark().filter(Mark::tellsLag);
    return state.phase() == TableState.Phase.RETIRED || mark.isEmpty()
        ? null
        : Stream.concat(
                mark.map(Mark::sourceTime).map(state::wholeUntil).stream(),
                Stream.ofNullable(state.owedSince()))
            .reduce(now.toEpochMilli(), Math::min);
  }

  TableStatus table(TableState state) {
    Feed feed = state.isAbandoned() ? null : state.feed();
    TableState.Read read = state.read();
    Long wholeUntil = wholeUntil(state);
    Reports reports =
        feed == null
            ? new Reports(
                log.lakeStates(state), StreamPartitions.of(""), List.of(), List.of(), wholeUntil)
            : new Reports(
                log.lakeStates(state),
                StreamPartitions.of(feed.topic()),
                feed.firstOffsets(),
                // A retired table has no lag, whatever is left in its topic.
                state.phase() == TableState.Phase.RETIRED ? List.of() : feed.endOffsets(),
                wholeUntil);
    Problem problem = log.problem(state).orElse(null);

    return new TableStatus(
        state.table(),
        state.table().toString(),
        feed == null ? null : feed.mode().key(),
        problem != null ? "blocked" : state.phase().name().toLowerCase(Locale.ROOT),
        problem == null
            && state.phase().isFlowing()
            && (hopOneIsStuck.test(state.table()) || hopTwoIsStuck),
        read == null ? null : read.rowsRead(),
        read == null ? null : read.rowsEstimated(),
        state.counts().read(),
        state.counts().changed(),
        reports.rows(),
        lagSeconds(reports, reports.positions(LakeState::shownOffsets)),
        reports.lag(LakeState::shownOffsets),
        reports.lag(LakeState::offsets),
        state.counts().zeroDates(),
        0,
        targets(reports, feed == null ? 0 : feed.schemaVersion()),
        problem == null ? state.note() : null,
        EarlierValues.warning(log, state).orElse(null),
        problem,
        problem != null && state.phase().isFlowing(),
        null);
  }

  TableStatus stream(StreamConfig stream, @Nullable TopicRange range) {
    // A report with no generation dates from before the topic was created.
    List<LakeState> all =
        log.lakeStates(stream.table()).stream()
            .filter(report -> range == null || !report.generation().isEmpty())
            .filter(report -> !waitsForRows(report.problem()))
            .toList();
    Reports reports =
        new Reports(
            all,
            StreamPartitions.of(stream),
            range == null ? List.of() : range.oldest(),
            range == null || !stream.isReady() ? List.of() : range.ends(),
            now.toEpochMilli());
    Problem problem =
        log.problem(stream)
            .filter(unclear -> !waitsForRows(unclear))
            .orElse(problem(stream, range, all));
    long deadLetters = all.stream().mapToLong(LakeState::deadLetters).max().orElse(0);
    return new TableStatus(
        stream.table(),
        stream.table().toString(),
        stream.landing().title(),
        problem != null ? "blocked" : all.isEmpty() ? "new" : "live",
        problem == null && hopTwoIsStuck && !all.isEmpty(),
        null,
        null,
        0,
        0,
        reports.rows(),
        lagSeconds(reports, reports.positions(LakeState::shownOffsets)),
        reports.lag(LakeState::shownOffsets),
        reports.lag(LakeState::offsets),
        0,
        deadLetters,
        targets(reports, 0),
        deadLetters == 0
            ? null
            : "Each is in "
                + requireNonNullElse(stream.options().name(), stream.table())
                + StreamConfig.DEAD_LETTERS
                + ", with its `_reason`.",
        null,
        problem,
        problem != null,
        null);
  }

  /** An empty topic tells no columns, and is no fault. */
  private static boolean waitsForRows(@Nullable Problem problem) {
    return problem != null && problem.code() == ProblemCode.NOT_LIVE;
  }

  private static @Nullable Problem problem(
      StreamConfig stream, @Nullable TopicRange range, List<LakeState> reports) {
    if (range == null && !stream.isPattern()) {
      return new Problem(ProblemCode.LOST_TOPIC, stream.missingTopic());
    }
    if (range != null
        && reports.stream()
            .anyMatch(report -> report.rows() > 0 && !report.generation().equals(range.id()))) {
      return new Problem(ProblemCode.LOST_TOPIC, stream.otherTopic());
    }
    return reports.stream()
        .flatMap(report -> report.explanation().stream())
        .findFirst()
        .orElse(null);
  }

  TableStatus derived(TableName table) {
    DerivedState state = log.derived(table).orElse(null);
    if (state == null) {
      return new TableStatus(
          table,
          table.toString(),
          Mode.DERIVED.key(),
          "new",
          false,
          null,
          null,
          0,
          0,
          null,
          null,
          0,
          0,
          0,
          0,
          List.of(),
          null,
          null,
          null,
          false,
          null);
    }
    Problem problem = state.problem();
    boolean isRetired = state.phase() == DerivedState.Phase.RETIRED;
    boolean isStopped =
        problem == null
            && state.phase() != DerivedState.Phase.WAITING
            && !isRetired
            && !JobStatus.isRecent(log.heardAt(table), now);
    Long lag = isRetired ? null : secondsSince(state.asOf());
    return new TableStatus(
        table,
        table.toString(),
        Mode.DERIVED.key(),
        problem != null
            ? "blocked"
            : isStopped ? "stopped" : state.phase().name().toLowerCase(Locale.ROOT),
        isStopped && !state.finished(),
        null,
        null,
        0,
        0,
        state.rows(),
        lag,
        0,
        0,
        0,
        0,
        List.of(
            new InTarget(
                Store.ICEBERG.key(),
                state.rows(),
                0,
                lag,
                requireNonNullElse(lag, 0L),
                0,
                secondsSinceCommit(state.committedAt()),
                0,
                false,
                problem)),
        problem != null
            ? null
            : isStopped
                ? "its job is not running. Start `lakehop run` or `lakehop derive`"
                : state.note(),
        null,
        problem,
        problem != null,
        null);
  }
}
