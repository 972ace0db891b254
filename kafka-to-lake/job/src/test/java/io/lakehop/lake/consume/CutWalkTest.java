package io.lakehop.lake.consume;

import static io.lakehop.lake.consume.SampleCuts.feed;
import static io.lakehop.lake.consume.SampleCuts.stop;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.model.schema.Mode;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class CutWalkTest {
  private final Route route = new Route();
  private final CutWalk walk = walkOf(route);

  private static CutWalk walkOf(Route route) {
    return new CutWalk(route::from, feed(Mode.MIRROR, 1, List.of(0L)), 1, 0);
  }

  private List<String> advance(boolean isDue) {
    return walk.advance(isDue).stream()
        .map(step -> (step.commits() ? "commit " : "read ") + step.stop().number())
        .toList();
  }

  @Test
  void readersFollowTheLatestCutAndCommitThereOnlyWhenDue() {
    route.add(stop(1, false, 10L));
    assertThat(advance(false)).containsExactly("read 1");
    assertThat(advance(false)).isEmpty();
    route.add(stop(2, false, 20L));
    assertThat(advance(false)).containsExactly("read 2");
    assertThat(walk.hasSentAll()).isFalse();
    assertThat(advance(true)).containsExactly("commit 2");
    assertThat(walk.hasSentAll()).isTrue();
    assertThat(advance(true)).isEmpty();
  }

  @Test
  void anIdleTableCommitsOnlyAtPinnedCutsButCountsAsCurrent() {
    route.add(stop(1, false, 10L));
    advance(true);
    route.add(stop(2, false, 10L));
    assertThat(advance(true)).isEmpty();
    assertThat(walk.through()).isZero();
    walk.landed(1);
    assertThat(walk.through()).isEqualTo(2);
    route.add(stop(3, true, 10L));
    assertThat(advance(false)).containsExactly("commit 3");
  }

  @Test
  void aSlowTableHasThreeCommitsOpenAtMost() {
    for (long number = 1; number <= 5; number++) {
      route.add(stop(number, false, number * Route.STRIDE));
    }
    assertThat(advance(false)).containsExactly("commit 1", "commit 2", "commit 3");
    assertThat(advance(true)).isEmpty();
    walk.landed(2);
    assertThat(advance(false)).containsExactly("commit 4", "read 5");
  }

  @Test
  void anotherSchemaVersionEndsTheWalkOnceItsCommitsHaveLanded() {
    route.add(stop(1, true, 10L));
    route.add(stop(2, false, feed(Mode.MIRROR, 2, List.of(20L))));
    assertThat(advance(true)).containsExactly("commit 1");
    assertThat(walk.isOver()).isFalse();
    walk.landed(1);
    assertThat(walk.isOver()).isTrue();
    assertThat(walk.next()).isEqualTo(2);
  }

  /** Cuts arrive, checkpoints come and commits land in any order. */
  @Property(tries = 200)
  void aWalkCommitsAtEachPinnedCutAndNeverClaimsAChangeThatHasNotLanded(@ForAll long seed) {
    Random random = new Random(seed);
    Route stops = new Route();
    CutWalk walker = walkOf(stops);
    List<Long> ends = new ArrayList<>(List.of(0L));
    List<Long> pinned = new ArrayList<>();
    List<Long> commits = new ArrayList<>();
    int landed = 0;
    long limit = 0;
    for (int turn = 0; turn < 200; turn++) {
      boolean isEnding = turn >= 150;
      if (!isEnding && (turn == 0 || random.nextInt(3) == 0)) {
        ends.add(ends.get(ends.size() - 1) + List.of(0, 0, 5, 900_000).get(random.nextInt(4)));
        Stop stop = stop(ends.size() - 1, random.nextInt(5) == 0, ends.get(ends.size() - 1));
        stops.add(stop);
        if (stop.isPinned()) {
          pinned.add(stop.number());
        }
      }
      for (Step step : walker.advance(isEnding || random.nextInt(8) == 0)) {
        assertThat(step.ends().get(0)).isGreaterThanOrEqualTo(limit);
        limit = step.ends().get(0);
        if (step.commits()) {
          assertThat(ends.get((int) step.changedAfter()))
              .isEqualTo(endAfter(commits.size(), commits, ends));
          commits.add(step.stop().number());
        }
      }
      if (landed < commits.size() && (isEnding || random.nextInt(6) == 0)) {
        walker.landed(commits.get(landed++));
      }
      assertThat(ends.get((int) walker.through())).isEqualTo(endAfter(landed, commits, ends));
    }
    assertThat(commits).isSorted().doesNotHaveDuplicates().containsAll(pinned);
    assertThat(walker.through()).isEqualTo(ends.size() - 1);
  }

  private static long endAfter(int count, List<Long> commits, List<Long> ends) {
    return count == 0 ? 0 : ends.get(commits.get(count - 1).intValue());
  }
}
