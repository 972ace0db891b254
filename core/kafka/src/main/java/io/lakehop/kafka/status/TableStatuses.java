package io.lakehop.kafka.status;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.control.EarlierValues;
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
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works each table's status out from the control topic. */
final class TableStatuses {
  private final ControlLog log;
  private final Backlog backlog;
  private final boolean captureIsStuck;
  private final boolean applyIsStuck;

  TableStatuses(ControlLog log, Backlog backlog, boolean captureIsStuck, boolean applyIsStuck) {
    this.captureIsStuck = captureIsStuck;
    this.applyIsStuck = applyIsStuck;
    this.log = log;
    this.backlog = backlog;
  }

  /**
   * Hop 2's reports, against the offsets that their topic has.
   *
   * @param wholeUntil the epoch millisecond up to which the topic lacks nothing; null for a retired
   *     table, and while that is unknown
   */
  private record Reports(
      List<LakeState> all,
      String topic,
      List<Long> first,
      List<Long> ends,
      @Nullable Long wholeUntil) {
    @Nullable Long rows() {
      return all.isEmpty() ? null : all.get(0).rows();
    }

    /** A table that hop 2 has not taken up is at its first offsets. */
    Stream<List<Long>> places(Function<LakeState, List<Long>> offsets) {
      return all.isEmpty() ? Stream.of(first) : all.stream().map(offsets);
    }

    long lag(Function<LakeState, List<Long>> offsets) {
      return places(offsets).mapToLong(at -> Offsets.between(at, ends)).max().orElse(0);
    }
  }

  private List<TableStatus.InTarget> targets(Reports reports, int version) {
    return reports.all.stream()
        .map(
            report ->
                new TableStatus.InTarget(
                    report.store().key(),
                    report.rows(),
                    Offsets.between(report.shownOffsets(), reports.ends),
                    lagSeconds(reports, Stream.of(report.shownOffsets())),
                    backlog.firstAfter(reports.topic, report.shownOffsets(), reports.ends).stream()
                        .mapToLong(record -> Status.secondsSince(record.sentAt()))
                        .max()
                        .orElse(0),
                    report.deadLetters(),
                    secondsSinceCommit(report.committedAt()),
                    log.recordsApplied(report.table(), report.store()),
                    report.shownVersion() > 0 && report.shownVersion() < version,
                    report.problem()))
        .toList();
  }

  private static @Nullable Long secondsSinceCommit(long committedAt) {
    return committedAt == 0 ? null : Status.secondsSince(committedAt);
  }

  /**
   * Counts from the oldest record that readers lack, or from an earlier time at which Kafka lacked
   * something.
   */
  private @Nullable Long lagSeconds(Reports reports, Stream<List<Long>> places) {
    return reports.wholeUntil == null
        ? null
        : Status.secondsSince(
            places
                .flatMap(at -> backlog.firstAfter(reports.topic, at, reports.ends).stream())
                .mapToLong(Backlog.First::happenedAt)
                .reduce(reports.wholeUntil, Math::min));
  }

  TableStatus table(TableState state) {
    Feed feed = state.isAbandoned() ? null : state.feed();
    TableState.Read read = state.read();
    Long wholeUntil =
        state.phase() == TableState.Phase.RETIRED || log.mark().filter(Mark::tellsLag).isEmpty()
            ? null
            : Stream.concat(
                    log.mark().map(Mark::sourceTime).map(state::wholeUntil).stream(),
                    Stream.ofNullable(state.owedSince()))
                .reduce(System.currentTimeMillis(), Math::min);
    Reports reports =
        feed == null
            ? new Reports(log.lakeStates(state), "", List.of(), List.of(), wholeUntil)
            : new Reports(
                log.lakeStates(state),
                feed.topic(),
                feed.firstOffsets(),
                // Nobody waits for what a retired table has left.
                state.phase() == TableState.Phase.RETIRED ? List.of() : feed.endOffsets(),
                wholeUntil);
    Problem problem = log.problem(state).orElse(null);

    return new TableStatus(
        state.table(),
        state.table().toString(),
        feed == null ? null : feed.mode().key(),
        problem != null ? "blocked" : state.phase().name().toLowerCase(Locale.ROOT),
        problem == null && state.phase().isFlowing() && (captureIsStuck || applyIsStuck),
        read == null ? null : read.rowsRead(),
        read == null ? null : read.rowsEstimated(),
        state.counts().read(),
        state.counts().changed(),
        reports.rows(),
        lagSeconds(reports, reports.places(LakeState::shownOffsets)),
        reports.lag(LakeState::shownOffsets),
        reports.lag(LakeState::offsets),
        state.counts().zeroDates(),
        0,
        targets(reports, feed == null ? 0 : feed.schemaVersion()),
        problem == null ? state.note() : null,
        EarlierValues.warning(log, state).orElse(null),
        problem,
        problem != null && state.phase().isFlowing());
  }

  TableStatus stream(StreamConfig stream, @Nullable TopicRange range) {
    // A report on no topic at all is from before the topic was created.
    List<LakeState> all =
        log.lakeStates(stream.table()).stream()
            .filter(report -> range == null || !report.generation().isEmpty())
            .toList();
    Reports reports =
        new Reports(
            all,
            stream.topic(),
            range == null ? List.of() : range.oldest(),
            range == null ? List.of() : range.ends(),
            System.currentTimeMillis());
    Problem problem = problem(stream, range, all);
    long deadLetters = all.stream().mapToLong(LakeState::deadLetters).max().orElse(0);
    return new TableStatus(
        stream.table(),
        stream.table().toString(),
        Mode.STREAM.key(),
        problem != null ? "blocked" : all.isEmpty() ? "new" : "live",
        problem == null && applyIsStuck && !all.isEmpty(),
        null,
        null,
        0,
        0,
        reports.rows(),
        lagSeconds(reports, reports.places(LakeState::shownOffsets)),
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
        problem != null);
  }

  private static @Nullable Problem problem(
      StreamConfig stream, @Nullable TopicRange range, List<LakeState> reports) {
    if (range == null) {
      return new Problem(ProblemCode.LOST_TOPIC, stream.missingTopic());
    }
    if (reports.stream()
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
          false);
    }
    Problem problem = state.problem();
    boolean isRetired = state.phase() == DerivedState.Phase.RETIRED;
    boolean isStopped =
        problem == null
            && state.phase() != DerivedState.Phase.WAITING
            && !isRetired
            && !JobStatus.isRecent(log.heardAt(table));
    Long lag = isRetired ? null : Status.secondsSince(state.asOf());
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
            new TableStatus.InTarget(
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
        problem != null);
  }
}
