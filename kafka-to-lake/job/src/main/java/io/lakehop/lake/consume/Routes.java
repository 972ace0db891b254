package io.lakehop.lake.consume;

import static java.util.Objects.requireNonNull;

import io.lakehop.model.config.TagSchedule;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.Cut;
import io.lakehop.model.state.Mark;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Every table's {@link Route}. It follows the control topic's marks from the first that it sees,
 * and reads earlier cuts from the cuts topic when a table needs them. Thread-safe.
 */
final class Routes {
  private static final Duration SHORTEST_PAST = Duration.ofHours(1);
  private static final Duration LONGEST_PAST = Duration.ofDays(10);

  private final @Nullable TagSchedule schedule;
  private final Past past;
  private final InstantSource clock;
  private final Map<TableName, Route> routes = new HashMap<>();
  private final Object reading = new Object();
  private @Nullable Cut first;
  private @Nullable Cut last;
  private long knownSince = Long.MAX_VALUE;

  /** Does what {@link KeptCuts#read} does. */
  interface Past {
    void read(long since, Cut before, Consumer<Cut> each);
  }

  Routes(@Nullable TagSchedule schedule, Past past, InstantSource clock) {
    this.schedule = schedule;
    this.past = past;
    this.clock = clock;
  }

  /** Empty at first, and after a gap in the marks. */
  synchronized Optional<Cut> last() {
    return Optional.ofNullable(last);
  }

  /** Forgets all cuts, and begins with this one. */
  synchronized void beginAt(Cut cut) {
    routes.clear();
    first = cut;
    last = cut;
    knownSince = Long.MAX_VALUE;
    add(cut, routes);
  }

  /**
   * Takes the next mark's cut. If some before it were compacted away, the routes must begin again.
   */
  synchronized void follow(Cut cut) {
    last = last != null && cut.follows(last) ? cut : null;
    if (last != null) {
      add(cut, routes);
    }
  }

  private void add(Cut cut, Map<TableName, Route> to) {
    List<TagSchedule.Tag> tags =
        schedule == null
            ? List.of()
            : schedule.between(cut.previousTime(), cut.mark().time(), clock.millis());
    boolean isPinned = !tags.isEmpty() || cut.request().isPresent();
    for (TableName table : cut.tables().keySet()) {
      cut.of(table)
          .ifPresent(
              own -> {
                Stop stop = new Stop(own, isPinned, tags);
                to.computeIfAbsent(table, none -> new Route())
                    .add(own.isLive() ? stop : stop.unpinned());
              });
    }
  }

  /** Whether a {@code lakehop tag} may be waiting for a cut from before the first. */
  synchronized boolean hasEverBeenAsked() {
    return Optional.ofNullable(requireNonNull(first).mark().link())
        .map(Mark.Link::request)
        .isPresent();
  }

  boolean hasSchedule() {
    return schedule != null;
  }

  /**
   * Reads the cuts since an epoch millisecond, unless they are known. It reads up to twice as far
   * back, so that the tables of one start share a few reads, and clocks need not agree.
   */
  void reachBackTo(long time) {
    synchronized (reading) {
      Cut before;
      long since;
      synchronized (this) {
        before = requireNonNull(first);
        long span =
            Math.min(
                LONGEST_PAST.toMillis(),
                Math.max(0, before.writtenAt() - time) + SHORTEST_PAST.toMillis());
        if (before.writtenAt() - span >= knownSince) {
          return;
        }
        since = before.writtenAt() - 2 * span;
      }
      Map<TableName, Route> found = new HashMap<>();
      past.read(since, before, cut -> add(cut, found));
      synchronized (this) {
        if (before.equals(first)) {
          found.forEach(
              (table, route) ->
                  routes
                      .computeIfAbsent(table, none -> new Route())
                      .replaceBefore(before.number(), route));
          knownSince = since;
        }
      }
    }
  }

  /** A table's stops from a cut's number on. */
  synchronized List<Stop> from(TableName table, long number) {
    Route route = routes.get(table);
    return route == null ? List.of() : route.from(number);
  }
}
