package io.lakehop.lake.consume;

import io.lakehop.iceberg.table.Rebuild;
import io.lakehop.iceberg.table.StoredCut;
import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.lake.table.SourceTopic;
import io.lakehop.model.config.Store;
import io.lakehop.model.position.Feed;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.iceberg.Table;

/**
 * The stops of a table's route that one of its lake tables takes.
 *
 * @param source the table's topic as it is now
 * @param notBefore earlier attempts have dealt with the cuts before this number
 * @param isDirect whether to skip every earlier generation and schema version
 */
record Itinerary(Routes routes, SourceTopic source, Store store, long notBefore, boolean isDirect) {

  /**
   * Where a lake table stands.
   *
   * @param cut the number of the cut that it last committed at, or 0
   * @param shownCut the same for what its readers see, which differs during a rebuild
   * @param time an epoch millisecond at or before that cut, or 0
   */
  record Position(
      String generation, int version, List<Long> offsets, long cut, long shownCut, long time) {
    static final Position NONE = new Position("", 0, List.of(), 0, 0, 0);

    static Position of(Table table, Feed feed) {
      String generation = StoredOffsets.generation(table).orElse("");
      Optional<StoredCut> cut = StoredCut.of(table);
      return new Position(
          generation,
          StoredOffsets.schemaVersion(table),
          StoredOffsets.read(table, feed.withGeneration(generation)).orElse(List.of()),
          cut.map(StoredCut::number).orElse(0L),
          StoredCut.of(Rebuild.shown(table)).map(StoredCut::number).orElse(0L),
          Math.min(
              StoredOffsets.committedAt(table), cut.map(StoredCut::time).orElse(Long.MAX_VALUE)));
    }

    /**
     * The table's own cut counts, since a crash may have come before its tags. Format 1 stored no
     * cut, and its offsets may lie past a feed's end.
     */
    boolean leadsTo(Stop stop) {
      Feed feed = stop.feed();
      return feed.generation().equals(generation)
          ? stop.number() >= cut
              && feed.schemaVersion() >= version
              && ((cut > 0 && feed.inputs() == null) || !feed.endsBefore(offsets))
          : stop.number() > Math.max(cut, shownCut);
    }
  }

  /** The first stop for a table at this position. It may read the cuts topic. */
  Stop first(Position position, Predicate<Feed> fits) {
    Feed now = source.feed();
    boolean isNear =
        now.generation().equals(position.generation)
            ? now.remainingAfter(position.offsets) <= Route.STRIDE
            : now.remainingAfter(now.firstOffsets()) <= Route.STRIDE;
    if (!isNear || routes.hasSchedule()) {
      routes.reachBackTo(position.time);
    } else if (routes.hasEverBeenAsked()) {
      routes.reachBackTo(Long.MAX_VALUE);
    }
    List<Stop> stops = from(0);
    return stops.stream()
        .filter(
            stop -> stop.number() >= notBefore && fits.test(stop.feed()) && position.leadsTo(stop))
        .findFirst()
        .orElse(stops.get(stops.size() - 1));
  }

  /** The stops from a cut's number on. Of earlier generations, only those to be tagged are left. */
  List<Stop> from(long number) {
    List<Stop> stops = routes.from(source.table(), number);
    if (stops.isEmpty()) {
      return stops;
    }
    Feed latest = stops.get(stops.size() - 1).feed();
    return stops.stream()
        .map(stop -> store == Store.ICEBERG ? stop : stop.unpinned())
        .filter(stop -> stop.feed().hasShapeOf(latest) || mayStopAt(stop, latest))
        .toList();
  }

  /** Like {@link #from}, for a table that can commit only once it has every row. */
  List<Stop> loadedFrom(long number) {
    return from(number).stream().filter(stop -> stop.feed().loaded()).toList();
  }

  /**
   * Hop 1 removes the records of a column that is now concealed, and no new snapshot may show it.
   */
  private boolean mayStopAt(Stop earlier, Feed latest) {
    Feed feed = earlier.feed();
    if (!(source instanceof SourceTopic.Captured captured)) {
      return true;
    }
    return (!isDirect || feed.hasShapeOf(source.feed()))
        && (earlier.isPinned() || feed.generation().equals(latest.generation()))
        && feed.topicId().equals(latest.topicId())
        && feed.mode() == latest.mode()
        && captured.concealsAsIn(feed.schemaVersion());
  }
}
