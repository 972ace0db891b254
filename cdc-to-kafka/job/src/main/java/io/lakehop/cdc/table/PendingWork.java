package io.lakehop.cdc.table;

import static java.util.Objects.requireNonNull;

import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.state.OwedWork;
import io.lakehop.model.state.OwedWork.Held;
import io.lakehop.model.state.OwedWork.Lookup;
import io.lakehop.model.state.OwedWork.Moment;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The changing form of a table's {@link OwedWork}. The package {@code cdc.unlogged} does the work.
 */
public final class PendingWork {
  /** The lookups are part of the table's state, which must fit one record of the control topic. */
  private static final int MOST_LOOKUP_BYTES = 300_000;

  private static final int BYTES_PER_VALUE = 40;

  private final Map<Lookup, Moment> due = new LinkedHashMap<>();
  private final Map<Lookup, Moment> underWay = new LinkedHashMap<>();
  private final Set<String> doubtedKeys = new TreeSet<>();
  private long lookupBytes;
  private boolean missedCascade;
  private @Nullable Moment doubtedSince;
  private long doubts;
  private @Nullable Moment inherited;
  private @Nullable Moment fillSince;
  private int fillVersion;
  private @Nullable Held held;

  PendingWork(@Nullable OwedWork stored) {
    if (stored != null) {
      held = stored.held();
      stored.lookups().forEach(lookup -> lookUp(lookup, stored.since()));
      missedCascade = stored.missedCascade();
      stored.doubtedKeys().forEach(key -> doubt(key, stored.since()));
      fill(stored.fillVersion(), stored.since());
    }
  }

  @Nullable OwedWork stored() {
    if (!isStale(false) && fillSince == null) {
      return null;
    }
    Moment since =
        Stream.concat(
                lookupMoments(),
                Stream.of(held == null ? null : held.from(), doubtedSince, inherited, fillSince))
            .filter(Objects::nonNull)
            .reduce(Moment::earlier)
            .orElseThrow();
    return new OwedWork(
        since,
        held,
        Stream.concat(underWay.keySet().stream(), due.keySet().stream()).distinct().toList(),
        missedCascade,
        List.copyOf(doubtedKeys),
        fillVersion);
  }

  private Stream<Moment> lookupMoments() {
    return Stream.concat(underWay.values().stream(), due.values().stream());
  }

  /** Whether the topic may differ from MySQL. A fill counts only if it brings new values. */
  boolean isStale(boolean isBackfilling) {
    return held != null
        || hasLookups()
        || doubtedSince != null
        || inherited != null
        || (fillSince != null && isBackfilling);
  }

  /** Why the table is stale, if it is. */
  String note() {
    if (held != null) {
      return "its changes wait in the binlog while a row index is built from Kafka";
    }
    if (fillSince != null) {
      return "its new columns are being filled from its topic";
    }
    return doubtedSince == null && inherited == null
        ? "some of its rows are being read again by key"
        : "a cascade came while rows were still being read, and the children that it left are being looked for";
  }

  /** For a table that no longer flows. */
  void clear() {
    dropLookups();
    dropDoubts();
    fill(0, null);
    held = null;
  }

  /** Replaces all positions by one in another binlog. */
  void moveTo(BinlogPosition position) {
    UnaryOperator<Moment> move = moment -> new Moment(position, moment.micros());
    due.replaceAll((lookup, since) -> move.apply(since));
    doubtedSince = doubtedSince == null ? null : move.apply(doubtedSince);
    fillSince = fillSince == null ? null : move.apply(fillSince);
  }

  public @Nullable Held held() {
    return held;
  }

  public void hold(@Nullable Held from) {
    held = from;
  }

  public int fillVersion() {
    return fillVersion;
  }

  /** Has the rows of versions before this one sent again. 0 calls that off. */
  void fill(int version, @Nullable Moment since) {
    fillVersion = version;
    fillSince = version == 0 ? null : Moment.earlier(fillSince, requireNonNull(since));
  }

  /** Has rows read from MySQL, even if a read of them is under way. */
  public void lookUp(Lookup rows, Moment since) {
    if (!hasTooManyLookups() && due.putIfAbsent(rows, since) == null) {
      lookupBytes += bytes(rows);
    }
  }

  /**
   * Like {@link #lookUp}, for rows that a cascade may have changed, and their children with them.
   */
  public void suspect(Lookup rows, Moment since) {
    lookUp(rows, since);
    missedCascade = true;
  }

  private static long bytes(Lookup rows) {
    return rows.values().stream().mapToLong(value -> BYTES_PER_VALUE + 3L * value.length()).sum();
  }

  public boolean hasLookups() {
    return !due.isEmpty() || !underWay.isEmpty();
  }

  public boolean isLookedUp(Lookup rows) {
    return due.containsKey(rows) || underWay.containsKey(rows);
  }

  public boolean hasLookup(Predicate<Lookup> wanted) {
    return hasLookups()
        && Stream.concat(underWay.keySet().stream(), due.keySet().stream()).anyMatch(wanted);
  }

  /** Whether lookups were left out, so that only a snapshot can make the table whole. */
  public boolean hasTooManyLookups() {
    return lookupBytes > MOST_LOOKUP_BYTES;
  }

  public boolean hasRoomForLookups() {
    return lookupBytes < MOST_LOOKUP_BYTES / 4;
  }

  /** Starts on some lookups, all of the same columns. */
  public Map<Lookup, Moment> beginLookups(int most) {
    List<Integer> columns = due.keySet().iterator().next().columns();
    due.entrySet().stream()
        .filter(each -> each.getKey().columns().equals(columns))
        .limit(most)
        .forEach(each -> underWay.put(each.getKey(), each.getValue()));
    underWay.keySet().forEach(due::remove);
    return new LinkedHashMap<>(underWay);
  }

  /** Ends the lookups that are under way. Unless they are done, they are due again. */
  public void endLookups(boolean areDone) {
    underWay.forEach(
        (rows, since) -> {
          if (areDone || due.put(rows, since) != null) {
            lookupBytes -= bytes(rows);
          }
        });
    underWay.clear();
    missedCascade &= hasLookups();
  }

  public void dropLookups() {
    due.clear();
    underWay.clear();
    lookupBytes = 0;
    missedCascade = false;
  }

  /** For a new generation, whose key may spell values otherwise. Its load reads all rows. */
  void outdateLookups() {
    if (missedCascade) {
      // As with too many lookups, the table's children are then read again too.
      lookupBytes += MOST_LOOKUP_BYTES + 1;
    } else {
      dropLookups();
    }
  }

  /** A cascade came that may have changed the rows that are being looked up. */
  public void missCascade() {
    missedCascade |= hasLookups();
  }

  public boolean missedCascade() {
    return missedCascade;
  }

  /** A foreign key's parent rows may have been deleted unseen. */
  public void doubt(String key, Moment since) {
    doubtedKeys.add(key);
    doubtedSince = Moment.earlier(doubtedSince, since);
    doubts++;
  }

  public Set<String> doubtedKeys() {
    return doubtedKeys;
  }

  public @Nullable Moment doubtedSince() {
    return doubtedSince;
  }

  /** Counts the calls of {@link #doubt}. */
  public long doubts() {
    return doubts;
  }

  public void dropDoubts() {
    doubtedKeys.clear();
    doubtedSince = null;
  }

  /** Since when the table's work may still turn up changes to its children; null if it can't. */
  public @Nullable Moment mayReachChildrenSince() {
    return missedCascade
        ? Stream.concat(lookupMoments(), Stream.ofNullable(doubtedSince))
            .reduce(Moment::earlier)
            .orElse(null)
        : doubtedSince;
  }

  /** Whether the topic may have rows that a cascade has deleted. */
  public boolean mayHaveOrphans() {
    return missedCascade || doubtedSince != null || inherited != null;
  }

  /**
   * Notes since when an ancestor's work may turn up changes to this table. Null says that none can.
   */
  public void inherit(@Nullable Moment since) {
    inherited = since == null ? null : Moment.earlier(inherited, since);
  }
}
