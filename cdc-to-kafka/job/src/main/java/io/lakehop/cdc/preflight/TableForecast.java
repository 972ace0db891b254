package io.lakehop.cdc.preflight;

import static java.util.Objects.requireNonNull;

import io.lakehop.cdc.lifecycle.BlockReasons;
import io.lakehop.cdc.lifecycle.Event;
import io.lakehop.cdc.lifecycle.Event.Effect;
import io.lakehop.cdc.lifecycle.LifecycleState;
import io.lakehop.cdc.lifecycle.LifecycleState.Settings;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.control.EarlierValues;
import io.lakehop.kafka.topic.Topics;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.ResyncRequest;
import io.lakehop.model.state.TableState;
import io.lakehop.model.text.Output;
import io.lakehop.mysql.schema.DefinitionComparison;
import io.lakehop.mysql.server.ResumePlan;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Puts into words what the next start of hop 1 will do with one table. The decisions are those of
 * the job's own {@code Lifecycle}, taken in a {@link DryRun}.
 *
 * @param resumption null if hop 1 has never run, or if the config has no MySQL, so that hop 1 is
 *     not started
 */
public record TableForecast(
    Config config, ControlLog log, @Nullable ResumePlan resumption, Preflight.Source source) {

  /** What happens to a table that is not blocked. */
  public enum NextStep {
    LOAD("load"),
    RESUME("resume"),
    TRY_AGAIN("try again"),
    FOLLOW_DDL("follow DDL"),
    READ_AGAIN("read again"),
    REBUILD("rebuild");

    private final String words;

    NextStep(String words) {
      this.words = words;
    }

    public String words() {
      return words;
    }
  }

  /** The table's stored state, if the table was ever sent. */
  public Optional<TableState> sent() {
    return log.table(source.table()).filter(state -> state.feed() != null);
  }

  public Mode mode() {
    return !config.readsMySql()
        ? sent().map(TableState::feed).orElseThrow().mode()
        : config.optionsFor(source.table()).modeOrMirror();
  }

  private Settings settings() {
    return !config.readsMySql()
        ? new Settings(true, mode(), Long.MAX_VALUE)
        : Settings.of(config, source.table());
  }

  private TableSchema lastSchema(TableState state) {
    return log.schema(state.table(), requireNonNull(state.feed()).schemaVersion());
  }

  /** Whether MySQL has other columns than hop 1 has come to, and the config is not the cause. */
  public boolean hasDdlToRead() {
    TableSchema now = source.schema();
    return now != null
        && sent()
            .filter(state -> state.phase().isFlowing())
            .map(this::lastSchema)
            .filter(
                known ->
                    !DefinitionComparison.areSame(known, now)
                        && DefinitionComparison.fitsConfig(known, config))
            .isPresent();
  }

  /**
   * Sends the events of a start through the lifecycle, in the job's order: the start itself, an
   * open resync request, and the DDL that the binlog must hold. The source must have a schema.
   *
   * @throws TableProblem if the table will be blocked
   */
  public NextStep next(Topics topics) {
    TableState stored = sent().orElse(null);
    if (stored == null) {
      return NextStep.LOAD;
    }
    Feed feed = requireNonNull(stored.feed());
    TableSchema known = lastSchema(stored);
    TableSchema now = requireNonNull(source.schema());
    boolean compatible =
        DefinitionComparison.continues(known, now.after(List.of(known), name -> name));
    DryRun run =
        new DryRun(
            LifecycleState.of(stored, settings()),
            source.rowsEstimated(),
            compatible,
            !config.readsMySql() || topics.has(feed));
    if (resumption != null) {
      run.fire(StartFacts.of(config, log, resumption, stored));
    }
    BinlogPosition position = run.state().since();
    Optional<ResyncRequest> request =
        log.openRequests().stream().filter(open -> open.table().equals(stored.table())).findFirst();
    request.ifPresent(open -> run.fire(new Event.ResyncRequested(position, open.rebuild())));
    boolean hasDdl = !DefinitionComparison.areSame(known, now);
    if (hasDdl && !run.reads() && run.state().phase().isFlowing()) {
      Set<Effect> effects = compatible ? Set.of() : Set.of(Effect.INCOMPATIBLE);
      run.fire(
          new Event.Altered(
              position, now.key().isEmpty() ? Set.of(Effect.REDEFINES_KEYLESS) : effects, null));
    }
    Problem block = run.state().problem();
    if (block != null && resumption != null) {
      throw new TableProblem(reworded(block, stored));
    }
    // A changelog keeps its lake table's rows, so only a change of mode is called a rebuild.
    if (run.startsGeneration() && (mode() == Mode.MIRROR || feed.mode() != mode())) {
      return NextStep.REBUILD;
    }
    if (run.reads() || request.isPresent()) {
      return NextStep.READ_AGAIN;
    }
    if (hasDdl) {
      return NextStep.FOLLOW_DDL;
    }
    return log.problem(stored).isPresent() ? NextStep.TRY_AGAIN : NextStep.RESUME;
  }

  /** The job's messages name a position and a cause, which a forecast may not know. */
  private Problem reworded(Problem block, TableState stored) {
    String resync = stored.table().resyncCommand();
    if (block.code() == ProblemCode.TOO_LARGE_TO_READ) {
      return block.withMessage(
          "It must be read again, and its %,d rows are more than mysql.snapshot.auto-resync-rows. When it suits MySQL, run %s."
              .formatted(source.rowsEstimated(), resync));
    }
    if (block.code() != ProblemCode.CHANGELOG_GAP || block.equals(stored.problem())) {
      return block;
    }
    String gap = "Its changelog would have a gap";
    if (stored.problem() != null) {
      gap = "Its changelog has a gap, because " + BlockReasons.whyMissed(stored.problem());
    } else if (!DefinitionComparison.fitsConfig(lastSchema(stored), config)) {
      gap = "Its config changed, and its earlier rows stay as they were sent";
    }
    return block.withMessage(gap + ". To go on, with all its rows read again, run " + resync + ".");
  }

  /** What the lifecycle would block the table for, once live, if its rows changed unseen. */
  private Optional<ProblemCode> blockForUnknownRows() {
    BinlogPosition position = BinlogPosition.startOf("");
    DryRun run =
        new DryRun(
            LifecycleState.live(source.table(), settings(), position),
            source.rowsEstimated(),
            true,
            true);
    run.fire(new Event.RowsUnknown(position, ""));
    return Optional.ofNullable(run.state().problem()).map(Problem::code);
  }

  /** A note for a table that has DDL to follow. */
  public Optional<String> sizeRisk() {
    return blockForUnknownRows()
        .filter(code -> code == ProblemCode.TOO_LARGE_TO_READ)
        .map(
            code ->
                "If that DDL changed its rows, as a new type can, it will wait for `resync`: it has more than mysql.snapshot.auto-resync-rows.");
  }

  /** A note on each foreign key that can cascade to the table. */
  public List<String> cascades() {
    String rows = Output.count(source.rowsEstimated(), "row");
    String cost =
        blockForUnknownRows()
            .map(
                code ->
                    code == ProblemCode.TOO_LARGE_TO_READ
                        ? "That blocks it until `resync`, since its %s are more than mysql.snapshot.auto-resync-rows."
                            .formatted(rows)
                        : "That blocks its changelog until `resync`.")
            .orElse(
                "All of it, about %s, is then read again. If that keeps happening, there is a pause between the reads."
                    .formatted(rows));
    Optional<String> rowsAreUnknown =
        sent()
            .filter(
                state ->
                    mode() == Mode.CHANGELOG
                        && requireNonNull(state.feed()).mode() == Mode.CHANGELOG)
            .filter(state -> state.knownRows() == null || state.knownRows().from() == null)
            .map(
                state ->
                    "its present rows can't be worked out from its changelog until you run "
                        + state.table().resyncCommand());
    return source.cascades().stream().map(key -> key.note(rowsAreUnknown, cost)).toList();
  }

  /** What a change of the column rules will reveal, and which earlier values stay in the topic. */
  public List<String> notesOnRules() {
    TableState state = sent().orElse(null);
    TableSchema now = source.schema();
    if (state == null || now == null) {
      return List.of();
    }
    TableSchema known = lastSchema(state);
    Optional<String> earlierValues =
        DefinitionComparison.areSame(known, now)
            ? EarlierValues.warning(log, state)
            : EarlierValues.warning(log, requireNonNull(state.feed()), now);
    return Stream.concat(
            known.concealed().stream()
                .filter(now::isClear)
                .map(
                    name ->
                        "Column "
                            + name
                            + " was excluded or masked, and will now be sent as it is."),
            earlierValues.stream())
        .toList();
  }
}
