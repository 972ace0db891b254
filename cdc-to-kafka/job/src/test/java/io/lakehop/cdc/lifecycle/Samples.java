package io.lakehop.cdc.lifecycle;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.cdc.lifecycle.LifecycleState.FeedState;
import io.lakehop.cdc.lifecycle.LifecycleState.Progress;
import io.lakehop.cdc.lifecycle.LifecycleState.Settings;
import io.lakehop.cdc.lifecycle.Reload.Kind;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.TableState;
import io.lakehop.model.state.TableState.Phase;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** The states and events that {@code lifecycle.txt} names. */
final class Samples {
  static final TableName TABLE = new TableName("shop", "t");
  static final long LIMIT = 100;
  static final BinlogPosition SINCE = new BinlogPosition("b.1", 500);
  static final BinlogPosition HERE = new BinlogPosition("b.1", 600);
  private static final BinlogPosition EARLIER = new BinlogPosition("b.1", 400);
  private static final int MISFIT_VERSION = 7;

  private Samples() {}

  static Problem problem(ProblemCode code) {
    return new Problem(code, "Problem " + code + ".");
  }

  static Map<String, LifecycleState> states() {
    Map<String, LifecycleState> all = new LinkedHashMap<>();
    for (Mode mode : List.of(Mode.MIRROR, Mode.CHANGELOG)) {
      String prefix = mode == Mode.MIRROR ? "" : "log-";
      all.put(prefix + "loading", state(mode, step -> reading(step, false, Progress.READING)));
      all.put(prefix + "live", state(mode, step -> {}));
      all.put(prefix + "retired", state(mode, step -> step.enter(Phase.RETIRED, "gone")));
    }
    Problem hidden = problem(ProblemCode.HIDDEN_CHANGES);
    all.put("unconfirmed", state(Mode.MIRROR, step -> step.doubt(SINCE)));
    all.put("due", state(Mode.MIRROR, step -> reading(step, true, Progress.NOT_BEGUN)));
    all.put("sweeping", state(Mode.MIRROR, step -> reading(step, true, Progress.SWEEPING)));
    all.put("blocked", state(Mode.MIRROR, step -> step.block(hidden, true)));
    all.put(
        "locked",
        state(
            Mode.MIRROR,
            step -> {
              step.block(problem(ProblemCode.TABLE_LOCKED), true);
              step.deferred = reload(Kind.RESYNC);
            }));
    all.put(
        "draft",
        state(
            Mode.CHANGELOG,
            step -> {
              reading(step, false, Progress.READING);
              step.feed = new FeedState(Mode.CHANGELOG, true, false);
            }));
    all.put("log-stale", state(Mode.CHANGELOG, step -> reading(step, true, Progress.READING)));
    all.put(
        "log-gap",
        state(Mode.CHANGELOG, step -> step.block(BlockReasons.gap(TABLE, SINCE, "of a cascade"))));
    all.put("log-obstructed", state(Mode.CHANGELOG, step -> step.block(hidden, true)));
    all.put(
        "new",
        LifecycleState.of(
            TableState.unknown(TABLE, SINCE), new Settings(true, Mode.MIRROR, LIMIT)));
    Step excluded =
        new Step(LifecycleState.live(TABLE, new Settings(false, Mode.MIRROR, LIMIT), SINCE));
    excluded.enter(Phase.RETIRED, "gone");
    all.put("excluded", excluded.state());
    return all;
  }

  private static LifecycleState state(Mode mode, Consumer<Step> change) {
    Step step = new Step(LifecycleState.live(TABLE, new Settings(true, mode, LIMIT), SINCE));
    step.misfitVersion = MISFIT_VERSION;
    change.accept(step);
    return step.state();
  }

  private static void reading(Step step, boolean loaded, Progress progress) {
    step.feed = new FeedState(step.settings.mode(), false, loaded);
    step.startSnapshot(Action.Start.AT_ONCE, SINCE, 1, "earlier");
    step.snapshot = progress;
  }

  static Reload reload(Kind kind) {
    return new Reload(kind, HERE, "of a test");
  }

  /** The events that are not answers. */
  static Map<String, Event> triggers(BinlogPosition here) {
    Map<String, Event> all = new LinkedHashMap<>();
    all.put("Started", new Event.Started(here, false, null, Event.ConfigChange.NONE));
    all.put("Started(moved)", new Event.Started(here, true, "lost", Event.ConfigChange.NONE));
    all.put(
        "Started(rules)", new Event.Started(here, false, null, Event.ConfigChange.COLUMN_RULES));
    all.put("Discovered", new Event.Discovered(here));
    all.put("ResyncRequested", new Event.ResyncRequested(here, false));
    all.put("ResyncRequested(rebuild)", new Event.ResyncRequested(here, true));
    all.put("Listed", new Event.Listed(here, true));
    all.put("Listed(gone)", new Event.Listed(here, false));
    all.put("Mended", new Event.Mended(here));
    all.put("LockRetryDue", new Event.LockRetryDue());
    all.put("Recreated", new Event.Recreated(here));
    all.put("Recreated(before since)", new Event.Recreated(EARLIER));
    all.put("Swapped", new Event.Swapped(here));
    all.put("UnknownDdl", new Event.UnknownDdl(here));
    all.put("Truncated", new Event.Truncated(here, false));
    all.put("Truncated(keys known)", new Event.Truncated(here, true));
    all.put("Altered", new Event.Altered(here, Set.of(), null));
    all.put(
        "Altered(exposes)", new Event.Altered(here, Set.of(), problem(ProblemCode.EXPOSED_COLUMN)));
    for (Event.Effect effect : Event.Effect.values()) {
      all.put("Altered(" + effect + ")", new Event.Altered(here, Set.of(effect), null));
    }
    all.put("RowsUnknown", new Event.RowsUnknown(here, "of a cascade"));
    all.put("RowsUnknown(before since)", new Event.RowsUnknown(EARLIER, "of a cascade"));
    all.put("RowMisfit", new Event.RowMisfit(here, MISFIT_VERSION + 1, "a row is wider"));
    all.put("RowMisfit(again)", new Event.RowMisfit(here, MISFIT_VERSION, "a row is wider"));
    all.put("RowRejected", new Event.RowRejected(here, problem(ProblemCode.ROW_TOO_LARGE)));
    for (Event.Verdict verdict : Event.Verdict.values()) {
      all.put("SchemaChecked(" + verdict + ")", new Event.SchemaChecked(here, verdict));
    }
    all.put("SnapshotFinished", new Event.SnapshotFinished(LIMIT + 1));
    all.put("ReadFailed", new Event.ReadFailed(here, 2, "timeout"));
    all.put("ReadFailed(third)", new Event.ReadFailed(here, 3, "timeout"));
    all.put("Obstructed", new Event.Obstructed(problem(ProblemCode.HIDDEN_CHANGES), true));
    return all;
  }

  /** All events. An answer about the feed fits the given state's feed. */
  static Map<String, Event> events(LifecycleState state) {
    Map<String, Event> all = triggers(HERE);
    Reload automatic = reload(Kind.AUTOMATIC);
    Problem noKey = problem(ProblemCode.NO_KEY);
    Problem unfitTopic = problem(ProblemCode.UNFIT_TOPIC);
    Query.ReopenTopic reopen = new Query.ReopenTopic(HERE, null);
    all.put("TopicReopened", new Event.TopicReopened(reopen, true, null));
    all.put("TopicReopened(deleted)", new Event.TopicReopened(reopen, false, null));
    all.put(
        "TopicReopened(missed)",
        new Event.TopicReopened(new Query.ReopenTopic(HERE, "lost"), true, null));
    all.put("TopicReopened(unfit)", new Event.TopicReopened(reopen, true, unfitTopic));
    all.put("Described", new Event.Described(automatic, HERE, LIMIT, true, null));
    all.put("Described(incompatible)", new Event.Described(automatic, HERE, LIMIT, false, null));
    all.put("Described(large)", new Event.Described(automatic, HERE, LIMIT + 1, true, null));
    for (Kind kind : List.of(Kind.RESYNC, Kind.REBUILD)) {
      all.put(
          "Described(large, " + kind + ")",
          new Event.Described(reload(kind), HERE, LIMIT + 1, true, null));
    }
    all.put(
        "Described(exposes)",
        new Event.Described(automatic, HERE, 0, true, problem(ProblemCode.EXPOSED_COLUMN)));
    all.put("Missing", new Event.Missing(HERE));
    all.put("Locked", new Event.Unfit(HERE, problem(ProblemCode.TABLE_LOCKED), automatic));
    all.put("Unfit", new Event.Unfit(HERE, noKey, null));
    all.put("ChangelogInspected", new Event.ChangelogInspected(automatic, true, null));
    all.put("ChangelogInspected(unfit)", new Event.ChangelogInspected(automatic, true, noKey));
    all.put("ChangelogInspected(gone)", new Event.ChangelogInspected(automatic, false, null));
    all.put("SwapInspected", new Event.SwapInspected(HERE, true, true));
    all.put("SwapInspected(unknown)", new Event.SwapInspected(HERE, false, false));
    all.put("Estimated", new Event.Estimated(automatic, LIMIT));
    all.put("Estimated(large)", new Event.Estimated(automatic, LIMIT + 1));
    all.put(
        "Estimated(INCOMPATIBLE_ALTER)",
        new Event.Estimated(reload(Kind.INCOMPATIBLE_ALTER), LIMIT));
    all.put("Estimated(large, RESYNC)", new Event.Estimated(reload(Kind.RESYNC), LIMIT + 1));
    Query.OpenFeed open = new Query.OpenFeed(automatic, 1, true);
    FeedState fresh = new FeedState(state.settings().mode(), false, false);
    all.put(
        "FeedOpened", new Event.FeedOpened(open, true, requireNonNullElse(state.feed(), fresh)));
    all.put("FeedOpened(new generation)", new Event.FeedOpened(open, false, fresh));
    all.put("Emptied", new Event.Emptied(HERE, false));
    all.put("Emptied(earlier records)", new Event.Emptied(HERE, true));
    all.put("Refused", new Event.Refused(unfitTopic));
    return all;
  }
}
