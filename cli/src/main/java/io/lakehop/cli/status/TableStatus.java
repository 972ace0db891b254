package io.lakehop.cli.status;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.lakehop.cli.print.Output;
import io.lakehop.contract.config.StreamConfig;
import io.lakehop.contract.kafka.ControlLog;
import io.lakehop.contract.kafka.EarlierValues;
import io.lakehop.contract.kafka.TopicRange;
import io.lakehop.contract.wire.Feed;
import io.lakehop.contract.wire.LakeState;
import io.lakehop.contract.wire.Mode;
import io.lakehop.contract.wire.Offsets;
import io.lakehop.contract.wire.TableName;
import io.lakehop.contract.wire.TableState;
import io.lakehop.lake.write.DeadLetters;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How one MySQL table or stream stands.
 *
 * @param loadedRows of the read under way, as is {@code estimatedRows}
 * @param lakeRows in its first target; null until hop 2 has taken the table up
 * @param lagRecords offsets in Kafka that readers don't see yet, in the target that is furthest
 *     behind
 * @param uncommitted the part of those that hop 2 has not committed; the rest waits for Hive's
 *     interval
 * @param note why a table is stale or retired, or where its dead letters are
 * @param warning about values that were sent before a column rule
 * @param isBlockedInLake whether the problem is hop 2's
 */
public record TableStatus(
    @JsonIgnore TableName name,
    String table,
    @Nullable String mode,
    String phase,
    @Nullable Long loadedRows,
    @Nullable Long estimatedRows,
    long rowsRead,
    long changes,
    @Nullable Long lakeRows,
    long lagRecords,
    @JsonIgnore long uncommitted,
    long zeroDates,
    long deadLetters,
    List<InTarget> targets,
    @Nullable String note,
    @Nullable String warning,
    @Nullable String problem,
    @JsonIgnore boolean isBlockedInLake) {

  /** The table in one target. */
  public record InTarget(
      String target,
      long rows,
      long lagRecords,
      long deadLetters,
      boolean oldColumns,
      @Nullable String problem) {}

  /** Hop 2's reports, against the offsets that its topic has. */
  private record Reports(List<LakeState> all, List<Long> first, List<Long> ends) {
    @Nullable Long rows() {
      return all.isEmpty() ? null : all.get(0).rows();
    }

    long lag(Function<LakeState, List<Long>> offsets) {
      return all.stream()
          .mapToLong(report -> Offsets.between(offsets.apply(report), ends))
          .max()
          .orElse(Offsets.between(first, ends));
    }

    List<InTarget> targets(int version) {
      return all.stream()
          .map(
              report ->
                  new InTarget(
                      report.store().key(),
                      report.rows(),
                      Offsets.between(report.shownOffsets(), ends),
                      report.deadLetters(),
                      report.shownVersion() > 0 && report.shownVersion() < version,
                      report.problem()))
          .toList();
    }
  }

  static TableStatus of(TableState state, ControlLog log) {
    Feed feed = state.isAbandoned() ? null : state.feed();
    TableState.Read read = state.read();
    Reports reports =
        new Reports(
            log.lakeStates(state),
            feed == null ? List.of() : feed.firstOffsets(),
            feed == null ? List.of() : feed.endOffsets());
    String problem = log.problem(state).orElse(null);
    return new TableStatus(
        state.table(),
        state.table().toString(),
        feed == null ? null : feed.mode().key(),
        problem != null ? "blocked" : state.phase().name().toLowerCase(Locale.ROOT),
        read == null ? null : read.rowsRead(),
        read == null ? null : read.rowsEstimated(),
        state.counts().read(),
        state.counts().changed(),
        reports.rows(),
        reports.lag(LakeState::shownOffsets),
        reports.lag(LakeState::offsets),
        state.counts().zeroDates(),
        0,
        reports.targets(feed == null ? 0 : feed.schemaVersion()),
        problem == null ? state.note() : null,
        EarlierValues.warning(log, state).orElse(null),
        problem,
        problem != null && state.phase().isFlowing());
  }

  static TableStatus of(StreamConfig stream, @Nullable TopicRange range, ControlLog log) {
    // A report on no topic at all is from before the topic was created.
    List<LakeState> all =
        log.lakeStates(stream.table()).stream()
            .filter(report -> range == null || !report.generation().isEmpty())
            .toList();
    Reports reports =
        new Reports(
            all,
            range == null ? List.of() : range.oldest(),
            range == null ? List.of() : range.ends());
    String problem = problem(stream, range, all);
    long deadLetters = all.stream().mapToLong(LakeState::deadLetters).max().orElse(0);
    return new TableStatus(
        stream.table(),
        stream.table().toString(),
        Mode.STREAM.key(),
        problem != null ? "blocked" : all.isEmpty() ? "new" : "live",
        null,
        null,
        0,
        0,
        reports.rows(),
        reports.lag(LakeState::shownOffsets),
        reports.lag(LakeState::offsets),
        0,
        deadLetters,
        reports.targets(0),
        deadLetters == 0
            ? null
            : "Each is in "
                + Objects.requireNonNullElse(stream.options().name(), stream.table())
                + DeadLetters.SUFFIX
                + ", with its `_reason`.",
        null,
        problem,
        problem != null);
  }

  private static @Nullable String problem(
      StreamConfig stream, @Nullable TopicRange range, List<LakeState> reports) {
    if (range == null) {
      return stream.missingTopic();
    }
    if (reports.stream()
        .anyMatch(report -> report.rows() > 0 && !report.generation().equals(range.id()))) {
      return stream.otherTopic();
    }
    return reports.stream()
        .flatMap(report -> report.explanation().stream())
        .findFirst()
        .orElse(null);
  }

  @JsonIgnore
  public boolean isStream() {
    return Mode.STREAM.key().equals(mode);
  }

  /** A sentence on a table that needs one. */
  public Optional<String> remark() {
    Optional<String> warned =
        Optional.ofNullable(warning)
            .map(text -> Output.printable("warning: " + table + ": " + text));
    return Stream.concat(standing().stream(), warned.stream())
        .reduce((first, second) -> first + "\n" + second);
  }

  private Optional<String> standing() {
    if (problem != null) {
      return Optional.of(Output.blocked(table, problem));
    }
    String lead =
        isStream()
            ? " has records that do not parse. "
            : switch (phase) {
              case "retired" -> " is no longer mirrored. ";
              case "loading" -> " is loading again, because ";
              case "live" -> " is waiting, because ";
              default -> " is stale, because ";
            };
    return Optional.ofNullable(note)
        .map(text -> Output.printable(table + lead + text + (text.endsWith(".") ? "" : ".")));
  }
}
