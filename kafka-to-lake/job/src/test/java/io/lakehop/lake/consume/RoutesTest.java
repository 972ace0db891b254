package io.lakehop.lake.consume;

import static io.lakehop.lake.consume.SampleCuts.POSITION;
import static io.lakehop.lake.table.LocalLake.TABLE;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.model.config.TagSchedule;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.state.Cut;
import io.lakehop.model.state.Mark;
import io.lakehop.model.state.TableState;
import io.lakehop.model.state.TableState.Phase;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** Cut number N is made N quarter hours after the start of a day. */
class RoutesTest {
  private static final long START = Instant.parse("2025-01-05T00:00:00Z").toEpochMilli();
  private static final TagSchedule DAILY =
      new TagSchedule(TagSchedule.Period.DAY, ZoneOffset.UTC, Duration.ofDays(7));
  private static final long MIDNIGHT = 96;

  private final List<Cut> kept = new ArrayList<>();
  private final Routes routes = new Routes(DAILY, this::read, () -> Instant.ofEpochMilli(START));
  private int reads;

  private void read(long since, Cut before, Consumer<Cut> each) {
    reads++;
    kept.stream()
        .filter(cut -> cut.writtenAt() >= since && cut.number() < before.number())
        .forEach(each);
  }

  private static long timeOf(long number) {
    return START + number * Cut.QUARTER_HOUR.toMillis();
  }

  private static Cut cut(long number) {
    return cut(number, Phase.LIVE, false);
  }

  private static Cut cut(long number, Phase phase, boolean isAsked) {
    TableState state =
        new TableState(
            TABLE,
            phase,
            null,
            SampleCuts.feed(Mode.MIRROR, 1, List.of(number)),
            POSITION,
            null,
            null,
            new TableState.Counts(0, 0, 0),
            null,
            null,
            null,
            null,
            null,
            null);
    Mark.Link link = new Mark.Link(number, number - 1, timeOf(number - 1), 0, "request", isAsked);
    return new Cut(
        new Mark(POSITION, timeOf(number), 0, 0).linked(link),
        timeOf(number),
        Map.of(TABLE, state));
  }

  private List<Long> stops() {
    return routes.from(TABLE, 0).stream().map(Stop::number).toList();
  }

  @Test
  void onlyPinnedCutsAndTheLatestStay() {
    routes.beginAt(cut(90));
    for (long number = 91; number <= 100; number++) {
      routes.follow(cut(number, Phase.LIVE, number == 93));
    }
    assertThat(stops()).containsExactly(93L, MIDNIGHT, 100L);
    assertThat(routes.from(TABLE, 0))
        .extracting(stop -> stop.tags().stream().map(TagSchedule.Tag::name).toList())
        .containsExactly(List.of(), List.of("2025-01-05"), List.of());
  }

  @Test
  void aTableThatIsNotLiveIsNotPinned() {
    routes.beginAt(cut(MIDNIGHT, Phase.STALE, true));
    routes.follow(cut(MIDNIGHT + 1));
    assertThat(stops()).containsExactly(MIDNIGHT + 1);
  }

  @Test
  void aGapInTheMarksStopsTheRoutesUntilTheyBeginAgain() {
    routes.beginAt(cut(1));
    routes.follow(cut(3));
    routes.follow(cut(4));
    assertThat(routes.last()).isEmpty();
    assertThat(stops()).containsExactly(1L);
    routes.beginAt(cut(4));
    assertThat(stops()).containsExactly(4L);
  }

  @Test
  void earlierCutsAreReadOnlyAsFarBackAsIsNeededAndOnlyOnce() {
    for (long number = 1; number <= 205; number++) {
      kept.add(cut(number));
    }
    routes.beginAt(cut(200));
    routes.follow(cut(201));
    routes.reachBackTo(timeOf(190));
    routes.reachBackTo(timeOf(185));
    assertThat(reads).isOne();
    assertThat(stops()).containsExactly(2 * MIDNIGHT, 199L, 201L);
    routes.reachBackTo(0);
    assertThat(stops()).containsExactly(MIDNIGHT, 2 * MIDNIGHT, 199L, 201L);
  }

  @Test
  void stopsAreForgottenAfterEightDays() {
    routes.beginAt(cut(1));
    for (long number = 2; number <= 10 * MIDNIGHT; number++) {
      routes.follow(cut(number));
    }
    assertThat(stops()).hasSize(9).startsWith(2 * MIDNIGHT);
  }

  @Property(tries = 200)
  void aRouteHasAsFewStopsAsItsStrideAndItsPinnedCutsAllow(@ForAll long seed) {
    Random random = new Random(seed);
    Route route = new Route();
    List<Stop> all = new ArrayList<>();
    long end = 0;
    for (long number = 1; number <= 60; number++) {
      end += random.nextLong(random.nextInt(10) == 0 ? 3 * Route.STRIDE : Route.STRIDE / 3);
      all.add(SampleCuts.stop(number, random.nextInt(10) == 0, end));
      route.add(all.get(all.size() - 1));
    }
    List<Stop> stops = route.from(0);
    assertThat(stops)
        .containsAll(all.stream().filter(Stop::isPinned).toList())
        .endsWith(all.get(all.size() - 1));
    long before = 0;
    long from = 0;
    for (Stop stop : stops) {
      if (stop.number() > before + 1) {
        assertThat(endOf(stop) - from).isLessThanOrEqualTo(Route.STRIDE);
      }
      if (!stop.isPinned() && stop.number() < all.size()) {
        assertThat(endOf(all.get((int) stop.number())) - from).isGreaterThan(Route.STRIDE);
      }
      before = stop.number();
      from = endOf(stop);
    }
  }

  private static long endOf(Stop stop) {
    return stop.cut().ends().get(0);
  }
}
