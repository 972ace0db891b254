package io.lakehop.verify.check;

import static java.util.Objects.requireNonNull;

import io.lakehop.cdc.capture.Resyncs;
import io.lakehop.cdc.preflight.Preflight;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.ResyncRequest;
import io.lakehop.model.state.TableState;
import io.lakehop.model.text.Output;
import io.lakehop.mysql.schema.DefinitionComparison;
import io.lakehop.mysql.server.ResumePlan;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What the next start of hop 1 will do with a table that it has sent before. */
record NextStep(Config config, ControlLog log, @Nullable ResumePlan resumption) {
  static final String FOLLOW_DDL = "follow DDL";

  /** Whether MySQL has other columns than hop 1 has come to, and the config is not the cause. */
  boolean hasDdlToRead(TableState state, TableSchema now) {
    TableSchema known = log.schema(state.table(), requireNonNull(state.feed()).schemaVersion());
    return state.phase().isFlowing()
        && !DefinitionComparison.areSame(known, now)
        && DefinitionComparison.fitsConfig(known, config);
  }

  Optional<String> sizeRisk(Preflight.Source source, Mode mode) {
    return Optional.of(
            "If that DDL changed its rows, as a default does, it will wait for `resync`: it has more than mysql.snapshot.auto-resync-rows.")
        .filter(
            note ->
                mode == Mode.MIRROR
                    && source.rowsEstimated() > config.requireMysql().autoResyncRows());
  }

  /**
   * In a word or two.
   *
   * @throws TableProblem if it will block the table
   */
  String of(TableState state, Preflight.Source source, Mode mode, boolean topicIsGone) {
    Feed feed = requireNonNull(state.feed());
    TableSchema known = log.schema(state.table(), feed.schemaVersion());
    TableSchema now = requireNonNull(source.schema());
    Optional<ResyncRequest> request =
        log.openRequests().stream().filter(open -> open.table().equals(state.table())).findFirst();
    boolean reconfigured =
        config.mysql() != null && !DefinitionComparison.fitsConfig(known, config);
    boolean lost = resumption != null && resumption.kind() == ResumePlan.Kind.LOST;
    if (feed.mode() != mode) {
      return "rebuild";
    }
    boolean continues =
        DefinitionComparison.continues(
            known, DefinitionComparison.succeeding(List.of(known), now, name -> name));
    if (request.isEmpty()
        && !reconfigured
        && !lost
        && !topicIsGone
        && (state.phase().isFlowing() || config.mysql() == null)) {
      if (mode == Mode.MIRROR && !continues) {
        checkSize(source, feed);
        return "rebuild";
      }
      return !DefinitionComparison.areSame(known, now)
          ? FOLLOW_DDL
          : log.problem(state).isPresent() ? "try again" : "resume";
    }
    if (mode == Mode.CHANGELOG) {
      if (request.isEmpty() && !feed.draft()) {
        throw gap(state, reconfigured);
      }
      return "read again";
    }
    boolean afresh =
        topicIsGone
            || state.phase() == TableState.Phase.RETIRED
            || request.filter(ResyncRequest::rebuild).isPresent();
    if (request.isEmpty() && !reconfigured && !afresh) {
      checkSize(source, feed);
    }
    return !afresh && continues ? "read again" : "rebuild";
  }

  private void checkSize(Preflight.Source source, Feed feed) {
    if (feed.loaded() && source.rowsEstimated() > config.requireMysql().autoResyncRows()) {
      throw new TableProblem(
          ProblemCode.TOO_LARGE_TO_READ,
          "It must be read again, and its %,d rows are more than mysql.snapshot.auto-resync-rows. When it suits MySQL, run %s."
              .formatted(source.rowsEstimated(), source.table().resyncCommand()));
    }
  }

  private static TableProblem gap(TableState state, boolean reconfigured) {
    Problem block = state.problem();
    if (block != null) {
      return new TableProblem(
          block.code().needsResync()
              ? block
              : new Problem(
                  ProblemCode.CHANGELOG_GAP,
                  "Its changelog has a gap, because %s. To go on, with all its rows read again, run %s."
                      .formatted(Resyncs.reason(block), state.table().resyncCommand())));
    }
    return new TableProblem(
        ProblemCode.CHANGELOG_GAP,
        (reconfigured
                ? "Its config changed, and its earlier rows stay as they were sent"
                : "Its changelog would have a gap")
            + ". To go on, with all its rows read again, run "
            + state.table().resyncCommand()
            + ".");
  }

  /** What the foreign keys that can cascade to a table will cost. */
  String cascades(Preflight.Source source, Mode mode) {
    String cause =
        "A delete or key update in %s may cascade to it, which the binlog leaves out. "
            .formatted(
                source.cascadesFrom().stream()
                    .map(TableName::toString)
                    .collect(Collectors.joining(" or ")));
    if (mode == Mode.CHANGELOG) {
      return cause + "That blocks its changelog until `resync`.";
    }
    String rows = Output.count(source.rowsEstimated(), "row");
    return cause
        + (source.rowsEstimated() > config.requireMysql().autoResyncRows()
            ? "That blocks it until `resync`, since its %s are more than mysql.snapshot.auto-resync-rows."
                .formatted(rows)
            : "All of it, about %s, is then read again; if that keeps happening, with a rest between reads."
                .formatted(rows));
  }
}
