package io.lakehop.cdc.preflight;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.cdc.lifecycle.Event;
import io.lakehop.cdc.lifecycle.LifecycleState;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.TableState;
import java.util.List;
import org.junit.jupiter.api.Test;

class DryRunTest {
  private static final BinlogPosition HERE = new BinlogPosition("b.1", 4);
  private static final Event SAME_PLACE =
      new Event.Started(HERE, false, null, Event.ConfigChange.NONE);
  private static final Event BINLOG_LOST =
      new Event.Started(HERE, true, "lost", Event.ConfigChange.NONE);

  private static DryRun start(Mode mode, long rows, boolean topicExists, Event... events) {
    LifecycleState.Settings settings = new LifecycleState.Settings(true, mode, 100);
    DryRun run =
        new DryRun(
            LifecycleState.live(new TableName("shop", "t"), settings, HERE),
            rows,
            true,
            topicExists);
    List.of(events).forEach(run::fire);
    return run;
  }

  @Test
  void aPlainRestartReadsNothing() {
    DryRun run = start(Mode.MIRROR, 101, true, SAME_PLACE);
    assertThat(run.reads()).isFalse();
    assertThat(run.state().problem()).isNull();
  }

  @Test
  void aLostBinlogHasASmallMirrorReadAgainAndBlocksTheRest() {
    DryRun small = start(Mode.MIRROR, 100, true, BINLOG_LOST);
    assertThat(small.reads()).isTrue();
    assertThat(small.startsGeneration()).isFalse();
    assertThat(start(Mode.MIRROR, 101, true, BINLOG_LOST).state().problem().code())
        .isEqualTo(ProblemCode.TOO_LARGE_TO_READ);
    assertThat(start(Mode.CHANGELOG, 1, true, BINLOG_LOST).state().problem().code())
        .isEqualTo(ProblemCode.CHANGELOG_GAP);
  }

  @Test
  void anOpenRequestLiftsTheBlockOfTheStart() {
    DryRun run = start(Mode.MIRROR, 101, true, BINLOG_LOST, new Event.ResyncRequested(HERE, false));
    assertThat(run.state().phase()).isEqualTo(TableState.Phase.STALE);
  }

  @Test
  void aDeletedTopicRebuildsAMirrorOfAnySize() {
    assertThat(start(Mode.MIRROR, 101, false, SAME_PLACE).startsGeneration()).isTrue();
  }
}
