package io.lakehop.kafka.control;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.Cut;
import io.lakehop.model.state.Mark;
import io.lakehop.model.state.ResyncRequest;
import io.lakehop.model.state.TableCut;
import io.lakehop.model.state.TableState;
import io.lakehop.model.state.TableState.Phase;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ControlStateTest {
  private static final TableName A = new TableName("db", "a");
  private static final TableName B = new TableName("db", "b");
  private static final BinlogPosition POSITION = new BinlogPosition("binlog.000001", 4);
  private static final Mark UNLINKED = new Mark(POSITION, 1_000, 0, 0);

  private final ControlState log = new ControlState();

  private void state(TableName table, Phase phase, long end) {
    Feed feed =
        new Feed(
            "topic",
            "id",
            "one",
            Mode.MIRROR,
            1,
            List.of(0L),
            List.of(end),
            false,
            true,
            null,
            0,
            null);
    TableState.Counts counts = new TableState.Counts(0, 0, 0);
    log.accept(
        new TableState(
            table, phase, null, feed, POSITION, null, null, counts, null, null, null, null, null,
            null),
        Instant.EPOCH);
  }

  private void mark(long number) {
    log.accept(
        UNLINKED.linked(new Mark.Link(number, number - 1, 0, 0, null, false)), Instant.EPOCH);
  }

  private TableCut last(TableName table) {
    return log.own().lastCut().orElseThrow().of(table).orElseThrow();
  }

  @Test
  void aStateCountsOnlyOnceTheMarkAfterItHasArrived() {
    state(A, Phase.LIVE, 5);
    state(B, Phase.LIVE, 7);
    assertThat(log.own().lastCut()).isEmpty();
    mark(1);
    state(A, Phase.LIVE, 9);
    assertThat(last(A).ends()).containsExactly(5L);
    mark(2);
    assertThat(last(A).ends()).containsExactly(9L);
    assertThat(last(B).ends()).containsExactly(7L);
  }

  @Test
  void aListenerGetsEachCutAsItWas() {
    List<Cut> cuts = new ArrayList<>();
    log.own().onCut(cuts::add);
    state(A, Phase.STALE, 5);
    mark(1);
    state(A, Phase.LIVE, 9);
    mark(2);
    mark(4);
    assertThat(cuts)
        .extracting(cut -> cut.of(A).orElseThrow().isLive())
        .containsExactly(false, true, true);
    assertThat(cuts.get(1).follows(cuts.get(0))).isTrue();
    assertThat(cuts.get(2).follows(cuts.get(1))).isFalse();
  }

  @Test
  void aBlockWithNoMarkShowsOnlyIfCompactionHasDroppedTheStateBeforeIt() {
    state(A, Phase.LIVE, 5);
    mark(1);
    state(A, Phase.BLOCKED, 9);
    state(B, Phase.BLOCKED, 9);
    assertThat(last(A).ends()).containsExactly(5L);
    assertThat(last(B).isLive()).isFalse();
  }

  @Test
  void theRepeatOfAnAcceptedRequestDoesNotReplaceALaterOne() {
    for (String id : List.of("first", "second", "first")) {
      log.accept(new ResyncRequest(A, id, false), Instant.EPOCH);
    }
    assertThat(log.lastRequest(A)).contains("second");
  }

  @Test
  void marksOfFormatOneAreNumberedByTheirTimes() {
    log.accept(UNLINKED, Instant.ofEpochMilli(70));
    Cut first = log.own().lastCut().orElseThrow();
    log.accept(UNLINKED, Instant.ofEpochMilli(90));
    Cut second = log.own().lastCut().orElseThrow();
    assertThat(List.of(first.number(), second.number())).containsExactly(70L, 90L);
    assertThat(second.follows(first)).isTrue();
  }
}
