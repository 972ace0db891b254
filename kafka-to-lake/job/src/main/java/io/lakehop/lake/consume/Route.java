package io.lakehop.lake.consume;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The cuts worth stopping at for one table: those to be tagged, the latest, and enough others that
 * a backlog shows progress. Not thread-safe.
 */
final class Route {
  /**
   * The most offsets between two stops, if there is a cut between them. That is about ten seconds
   * of work.
   */
  static final long STRIDE = 2_500_000;

  /** Older cuts have left the cuts topic too. */
  private static final long LONGEST_MILLIS = Duration.ofDays(8).toMillis();

  private final NavigableMap<Long, Stop> stops = new TreeMap<>();

  /** Adds a stop after all others. */
  void add(Stop next) {
    Map.Entry<Long, Stop> last = stops.lastEntry();
    if (last != null
        && !last.getValue().isPinned()
        // A merged table commits what it has read before it takes up a shard, or it might never
        // commit.
        && (next.feed().inputs() == null || next.feed().hasShapeOf(last.getValue().feed()))
        && isWithinStride(stops.lowerEntry(last.getKey()), next)) {
      stops.remove(last.getKey());
    }
    stops.put(next.number(), next);
    while (stops.firstEntry().getValue().cut().writtenAt()
        < next.cut().writtenAt() - LONGEST_MILLIS) {
      stops.pollFirstEntry();
    }
  }

  private static boolean isWithinStride(Map.@Nullable Entry<Long, Stop> earlier, Stop next) {
    List<Long> from =
        earlier == null || !earlier.getValue().feed().generation().equals(next.feed().generation())
            ? next.feed().firstOffsets()
            : earlier.getValue().cut().ends();
    return next.feed().remainingAfter(from) <= STRIDE;
  }

  /** Replaces the stops before a cut's number with those of another route. */
  void replaceBefore(long number, Route past) {
    stops.headMap(number).clear();
    stops.putAll(past.stops);
  }

  List<Stop> from(long number) {
    return List.copyOf(stops.tailMap(number).values());
  }
}
