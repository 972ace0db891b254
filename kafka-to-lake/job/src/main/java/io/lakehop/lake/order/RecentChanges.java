package io.lakehop.lake.order;

import io.lakehop.lake.format.BadRecord;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The last change of each key that has changed lately, and the last truncate. It forgets the older
 * half when it is full. Not thread-safe.
 */
final class RecentChanges {

  private final int generation;
  private Map<Object, Seen> young = new HashMap<>();
  private Map<Object, Seen> old = Map.of();
  private final Map<Integer, Seen> lastOfYoung = new HashMap<>();
  private Map<Integer, Seen> lastOfOld = Map.of();
  private final Map<Integer, Seen> forgotten = new HashMap<>();
  private @Nullable Seen truncate;

  /** A change that has no position is known again by all that its record says. */
  private record Identity(Object key, long micros, long before, long after) {}

  /**
   * It remembers at least the last {@code generation} entries, and admits nothing from before a
   * truncate.
   */
  RecentChanges(int generation, @Nullable Seen truncate) {
    this.truncate = truncate;
    this.generation = generation;
  }

  int size() {
    return young.size() + old.size();
  }

  /** Says whether to apply a change, and if so remembers it. */
  boolean admit(Object key, Seen change) throws BadRecord {
    Identity identity =
        change.stamp().position() == null && change.stamp().micros() > 0
            ? new Identity(key, change.stamp().micros(), change.before(), change.after())
            : null;
    Seen last = find(key);
    if (isTruncated(change)
        || (last != null
            && change.isOutdatedBy(last, identity != null && find(identity) != null))) {
      return false;
    }
    if (young.size() >= generation) {
      age();
    }
    young.put(key, change);
    if (identity != null) {
      young.put(identity, change);
    }
    lastOfYoung.put(change.partition(), change);
    return true;
  }

  private @Nullable Seen find(Object key) {
    Seen found = young.get(key);
    return found == null ? old.get(key) : found;
  }

  /** Whether a truncate has come that follows a change. */
  boolean isTruncated(Seen change) throws BadRecord {
    return truncate != null && !change.isAfter(truncate);
  }

  /**
   * Forgets what came before a truncate. Returns whether any change that was admitted may follow
   * it.
   */
  boolean truncate(Seen next) throws BadRecord {
    boolean mayLack = forgetsBefore(next, forgotten);
    boolean hasYoung = forgetsBefore(next, young);
    boolean hasOld = !old.isEmpty() && forgetsBefore(next, old);
    truncate = next;
    return mayLack || hasYoung || hasOld;
  }

  /** Returns whether any are left. */
  private static boolean forgetsBefore(Seen truncate, Map<?, Seen> changes) throws BadRecord {
    for (Iterator<Seen> all = changes.values().iterator(); all.hasNext(); ) {
      if (!all.next().isAfter(truncate)) {
        all.remove();
      }
    }
    return !changes.isEmpty();
  }

  /** Forgets the older half. */
  void age() {
    forgotten.putAll(lastOfOld);
    lastOfOld = Map.copyOf(lastOfYoung);
    lastOfYoung.clear();
    old = young;
    young = new HashMap<>();
  }

  /** Notes that a partition has earlier changes than this one, which are not remembered. */
  void lacksBefore(Seen change) {
    forgotten.putIfAbsent(change.partition(), change);
  }

  /** Gives up on all that is not remembered. */
  void lacksNothing() {
    forgotten.clear();
  }

  /** Whether a change that is not remembered could have outdated this one. */
  boolean mayLackSuccessorOf(Seen change) {
    for (Seen last : forgotten.values()) {
      if (change.mayPrecede(last)) {
        return true;
      }
    }
    return false;
  }

  /**
   * The partitions that have changes which are not remembered. After a truncate, those may follow
   * it.
   */
  Set<Integer> lacking() {
    return Set.copyOf(forgotten.keySet());
  }
}
