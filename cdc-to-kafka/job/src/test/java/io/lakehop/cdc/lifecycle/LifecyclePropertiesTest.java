package io.lakehop.cdc.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.cdc.lifecycle.LifecycleState.FeedState;
import io.lakehop.cdc.lifecycle.LifecycleState.Progress;
import io.lakehop.cdc.lifecycle.LifecycleState.Settings;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.state.TableState;
import io.lakehop.model.state.TableState.Phase;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Runs random events against servers that answer at random, and checks the invariants. */
class LifecyclePropertiesTest {

  @Property(seed = "1", tries = 500)
  void theInvariantsHoldAfterAnyEvents(
      @ForAll long seed, @ForAll boolean isChangelog, @ForAll boolean isKeyless) {
    Simulation table =
        new Simulation(
            new Random(seed), isChangelog ? Mode.CHANGELOG : Mode.MIRROR, isChangelog && isKeyless);
    table.fire(new Event.Discovered(table.position));
    for (int i = 0; i < 200; i++) {
      table.advance();
    }
  }

  private static final class Simulation implements Driver {
    private final Random random;
    private final boolean isKeyless;
    private LifecycleState state;
    private BinlogPosition position = Samples.SINCE;

    /** Whether changes were left out that no snapshot has been started for. */
    private boolean lacksChanges = true;

    /** Whether a begun changelog has left changes out, and no record says so. */
    private boolean hasUnmarkedGap;

    private boolean resyncIsOpen;

    /** Whether a person has asked for a read, or the table or its topic is a new one. */
    private boolean mayReadAnySize;

    Simulation(Random random, Mode mode, boolean isKeyless) {
      this.random = random;
      this.isKeyless = isKeyless;
      this.state =
          LifecycleState.of(
              TableState.unknown(Samples.TABLE, position), new Settings(true, mode, Samples.LIMIT));
    }

    void advance() {
      position = new BinlogPosition(position.file(), position.offset() + 10);
      if (state.snapshot() != Progress.NONE && random.nextBoolean()) {
        state =
            state.withSnapshot(
                state.snapshot() == Progress.NOT_BEGUN ? Progress.READING : Progress.SWEEPING);
      }
      List<Event> events = List.copyOf(Samples.triggers(position).values());
      Event event =
          random.nextInt(4) == 0
              ? new Event.SnapshotFinished(estimateRows())
              : events.get(random.nextInt(events.size()));
      resyncIsOpen |= event instanceof Event.ResyncRequested;
      mayReadAnySize |=
          resyncIsOpen
              || event instanceof Event.Recreated
              || event instanceof Event.Discovered
              || (event instanceof Event.Started started
                  && started.config() != Event.ConfigChange.NONE)
              || state.phase() == Phase.RETIRED;
      boolean hidesChanges =
          event instanceof Event.RowsUnknown unknown && state.followsAt(unknown.position());
      fire(event);
      if (hidesChanges) {
        assertThat(state.phase()).as("after unknown rows").isNotEqualTo(Phase.LIVE);
      }
      if (state.deferred() == null && state.repeatAt() == null) {
        resyncIsOpen = false;
        mayReadAnySize = false;
      }
      check();
    }

    private void check() {
      Phase phase = state.phase();
      assertThat(state.problem() != null).as("has a problem").isEqualTo(phase == Phase.BLOCKED);
      assertThat(state.snapshot() != Progress.NONE)
          .as("has a snapshot")
          .isEqualTo(phase == Phase.LOADING || phase == Phase.STALE);
      if (phase.isFlowing()) {
        assertThat(lacksChanges).as("flows though it lacks changes").isFalse();
        assertThat(hasUnmarkedGap).as("flows past an unmarked gap").isFalse();
        assertThat(state.feed().loaded()).as("is loaded").isEqualTo(phase != Phase.LOADING);
        assertThat(state.deferred()).isNull();
      } else {
        assertThat(state.unconfirmedSince()).isNull();
      }
    }

    @Override
    public LifecycleState state() {
      return state;
    }

    @Override
    public void store(LifecycleState next) {
      assertThat(next.since()).isGreaterThanOrEqualTo(state.since());
      if (!next.phase().isFlowing()) {
        lacksChanges = true;
        hasUnmarkedGap |= next.isBegunChangelog();
      }
      state = next;
    }

    @Override
    public void perform(Action action) {
      if (action instanceof Action.SendGap) {
        assertThat(resyncIsOpen).as("a gap is passed only by a resync").isTrue();
        hasUnmarkedGap = false;
      } else if (action instanceof Action.StartSnapshot start) {
        lacksChanges &= start.start() == Action.Start.SWEEP_ONLY;
        if (start.start() != Action.Start.NEW_GENERATION) {
          checkSize(start.rows());
        }
      } else if (action == Action.Task.START_GENERATION) {
        assertThat(state.isBegunChangelog()).as("a changelog loses its history").isFalse();
      }
    }

    private void checkSize(long rows) {
      if (rows > Samples.LIMIT && state.feed() != null && state.feed().loaded()) {
        assertThat(mayReadAnySize).as("a large table may be read again").isTrue();
      }
    }

    private boolean rarely() {
      return random.nextInt(10) == 0;
    }

    private Problem rarely(ProblemCode code) {
      return rarely() ? Samples.problem(code) : null;
    }

    @Override
    public Event.TopicReopened reopenTopic(Query.ReopenTopic query) {
      boolean exists = !rarely();
      Problem problem = exists ? rarely(ProblemCode.UNFIT_TOPIC) : null;
      mayReadAnySize |= !exists;
      lacksChanges |= !exists || query.missed() != null;
      return new Event.TopicReopened(query, exists, problem);
    }

    @Override
    public Event.Answer describe(Reload reload) {
      lacksChanges = true;
      hasUnmarkedGap |= state.isBegunChangelog();
      return switch (random.nextInt(10)) {
        case 0 -> new Event.Missing(position);
        case 1 -> new Event.Unfit(position, Samples.problem(ProblemCode.TABLE_LOCKED), reload);
        case 2 -> new Event.Unfit(position, Samples.problem(ProblemCode.NO_KEY), null);
        default ->
            new Event.Described(
                reload, position, estimateRows(), !rarely(), rarely(ProblemCode.EXPOSED_COLUMN));
      };
    }

    @Override
    public Event.ChangelogInspected inspectChangelog(Query.InspectChangelog query) {
      return new Event.ChangelogInspected(query.reload(), !rarely(), rarely(ProblemCode.NO_KEY));
    }

    @Override
    public Event.Answer inspectSwap(BinlogPosition swap) {
      return new Event.SwapInspected(swap, !rarely(), random.nextBoolean());
    }

    @Override
    public long estimateRows() {
      return Samples.LIMIT + random.nextInt(3) - 1;
    }

    @Override
    public Event.Answer openFeed(Query.OpenFeed query) {
      checkSize(query.rows());
      assertThat(query.mayContinue() || !state.isBegunChangelog())
          .as("a changelog keeps its history")
          .isTrue();
      if (rarely()) {
        return new Event.Refused(Samples.problem(ProblemCode.UNFIT_TOPIC));
      }
      return query.mayContinue()
          ? new Event.FeedOpened(query, true, state.feed())
          : new Event.FeedOpened(
              query, false, new FeedState(state.settings().mode(), isKeyless, false));
    }

    @Override
    public Event.Emptied markEmpty(BinlogPosition truncate) {
      return new Event.Emptied(truncate, random.nextBoolean());
    }
  }
}
