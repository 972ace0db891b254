package io.lakehop.model.merge;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.Cut;
import io.lakehop.model.state.Mark;
import io.lakehop.model.state.TableState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MergeCutsTest {
  private static final TableState TABLE =
      TableState.of(new TableName("shop", "orders").asMerged(), TableState.Phase.LIVE, null);

  private final MergeCuts cuts = new MergeCuts(any -> false);

  /**
   * A cut at as many seconds as its number, by which the request with the id "r" was or is
   * answered.
   */
  private void add(String server, long number, long answeredAt) {
    Mark mark =
        new Mark(new BinlogPosition("log", number), number * 1000, 0, 0)
            .linked(
                new Mark.Link(
                    number,
                    number - 1,
                    (number - 1) * 1000,
                    0,
                    number >= answeredAt ? "r" : null,
                    number == answeredAt));
    cuts.add(server, new Cut(mark, number * 1000, Map.of()));
  }

  private List<String> advance(long now) {
    List<String> seen = new ArrayList<>();
    while (cuts.advance(now)) {
      Cut cut = cuts.cut(TABLE, 0);
      seen.add(cut.mark().position() + cut.request().map(id -> " " + id).orElse(""));
    }
    return seen;
  }

  @Test
  void aServerWithNoCutHoldsTheTimeBack() {
    cuts.expect("west", true);
    add("east", 5, 99);
    advance(0);
    assertThat(cuts.cut(TABLE, 0).mark().time()).isZero();
    add("west", 3, 99);
    advance(0);
    assertThat(cuts.cut(TABLE, 0).mark().time()).isEqualTo(3000);
    assertThat(cuts.cut(TABLE, 0).number()).isEqualTo(8);
  }

  @Test
  void aRequestedCutWaitsForTheOtherServersAnswer() {
    List.of(1, 2, 3).forEach(number -> add("east", number, 2));
    add("west", 1, 3);
    assertThat(advance(0)).endsWith("east:log:2,west:log:1");
    List.of(2, 3).forEach(number -> add("west", number, 3));
    assertThat(advance(0))
        .containsExactly(
            "east:log:2,west:log:2", "east:log:2,west:log:3 r", "east:log:3,west:log:3");
  }

  @Test
  void itDoesNotWaitForLong() {
    List.of(1, 2, 3).forEach(number -> add("east", number, 2));
    add("west", 1, 3);
    advance(0);
    assertThat(advance(Duration.ofMinutes(1).toMillis())).containsExactly("east:log:3,west:log:1");
  }
}
