package io.lakehop.iceberg.maintenance;

import com.google.common.collect.Lists;
import io.lakehop.iceberg.table.Rebuild;
import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.model.config.UpkeepOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.HistoryEntry;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * Chooses the snapshots to expire, and expires them.
 *
 * <p>A snapshot's age counts from when it was replaced, since a query can start on it until then.
 * (Iceberg counts from its creation.) Tags and other branches keep their snapshots. A snapshot that
 * another engine has staged stays for the longest history allowed.
 *
 * @param now the epoch millisecond to count ages back from
 * @param heldSince snapshots replaced after this time stay, unless their values must be erased
 */
record SnapshotExpiry(Table table, UpkeepOptions options, long now, long heldSince) {
  private static final int SNAPSHOTS = 100;
  private static final Duration GRACE = Duration.ofHours(2);
  private static final Duration HISTORY = Duration.ofMinutes(15);
  private static final Duration HISTORY_PER_GIGABYTE = Duration.ofMinutes(3);
  private static final Duration LONGEST_DEFAULT_HISTORY = Duration.ofHours(2);

  /** An expiry reads all remaining manifests, so it waits until 1 in so many snapshots can go. */
  private static final int SHARE_AT_ONCE = 10;

  SnapshotExpiry(Table table, UpkeepOptions options, long now) {
    this(table, options, now, SnapshotsInUse.NONE);
  }

  boolean isDue() {
    return !expired().isEmpty() || hasLapsedTag();
  }

  /**
   * Expires the snapshots, and the tags whose time is up, and passes their files on for deletion.
   * The files get a grace period if the table {@code hasReaders} in other engines.
   */
  void run(ExpiredFiles expiredFiles, boolean hasReaders) {
    long dueAt = now + (hasReaders ? grace().toMillis() : 0);
    Map<Long, Long> replacedAt = replacedAt();
    // Snapshots that can't wait out the grace period expire first, so that the rest still get it.
    List<Long> first = new ArrayList<>();
    List<Long> rest = new ArrayList<>();
    long firstErasure = Long.MAX_VALUE;
    for (long id : expired()) {
      long erasure =
          replacedAt.getOrDefault(id, table.snapshot(id).timestampMillis())
              + options.longestHistory().toMillis();
      (dueAt > now && erasure < dueAt ? first : rest).add(id);
      firstErasure = Math.min(firstErasure, erasure);
    }
    boolean hasLapsedTag = hasLapsedTag();
    if (hasLapsedTag || !first.isEmpty()) {
      expiredFiles.add(table, expire(first), hasLapsedTag ? now : firstErasure, now);
    }
    if (!rest.isEmpty()) {
      expiredFiles.add(table, expire(rest), dueAt, now);
    }
  }

  /** Returns the files that only these snapshots used. */
  private Set<String> expire(List<Long> snapshots) {
    Set<String> files = ConcurrentHashMap.newKeySet();
    ExpireSnapshots expiry = table.expireSnapshots().expireOlderThan(0).deleteWith(files::add);
    snapshots.forEach(expiry::expireSnapshotId);
    expiry.commit();
    return files;
  }

  /** How long files outlive their snapshot. A configured history already allows for queries. */
  private Duration grace() {
    return options.keepHistory() == null ? GRACE : Duration.ZERO;
  }

  /** How long a metadata file stays after the next version has replaced it. */
  Duration metadataLife() {
    return Collections.min(List.of(history().plus(grace()), options.longestHistory()));
  }

  private boolean hasLapsedTag() {
    return table.refs().values().stream()
        .filter(ref -> ref.isTag() && ref.maxRefAgeMs() != null)
        .anyMatch(
            ref -> now - table.snapshot(ref.snapshotId()).timestampMillis() > ref.maxRefAgeMs());
  }

  List<Long> expired() {
    Set<Long> main = new HashSet<>(SnapshotUtil.currentAncestorIds(table));
    Set<Long> pinned = pinned(main);
    Map<Long, Long> replacedAt = replacedAt();
    List<Snapshot> all = Lists.newArrayList(table.snapshots());
    all.sort(
        Comparator.comparingLong(Snapshot::sequenceNumber)
            .thenComparingLong(Snapshot::timestampMillis)
            .reversed());
    long history = history().toMillis();
    long longest =
        Math.max(
            options.longestHistory().toMillis(),
            options.eraseDeletedWithin() == null ? history : 0);
    int places = snapshots();
    boolean anyOverdue = false;
    List<Long> expired = new ArrayList<>();
    for (Snapshot snapshot : all) {
      long id = snapshot.snapshotId();
      long age = now - replacedAt.getOrDefault(id, snapshot.timestampMillis());
      boolean isOurs = main.contains(id) || StoredOffsets.areIn(snapshot);
      boolean isSurplus = isOurs && --places < 0 && age > history && now - age < heldSince;
      boolean isOverdue = age > longest || Rebuild.isPointer(snapshot);
      if (!pinned.contains(id) && (isSurplus || isOverdue)) {
        expired.add(id);
        anyOverdue |= isOverdue;
      }
    }
    return anyOverdue || expired.size() * SHARE_AT_ONCE >= all.size() ? expired : List.of();
  }

  /**
   * The snapshots that must stay: those of tags and branch heads, those that only another branch
   * has or that a branch's retention keeps, and all back to the last one that carries offsets.
   */
  private Set<Long> pinned(Set<Long> main) {
    Set<Long> pinned = new HashSet<>();
    for (SnapshotRef ref : table.refs().values()) {
      pinned.add(ref.snapshotId());
      if (ref.isBranch()) {
        int asked = Objects.requireNonNullElse(ref.minSnapshotsToKeep(), 0);
        long since = ref.maxSnapshotAgeMs() == null ? Long.MAX_VALUE : now - ref.maxSnapshotAgeMs();
        for (Snapshot snapshot : SnapshotUtil.ancestorsOf(ref.snapshotId(), table::snapshot)) {
          if (asked-- > 0
              || snapshot.timestampMillis() >= since
              || !main.contains(snapshot.snapshotId())) {
            pinned.add(snapshot.snapshotId());
          }
        }
      }
    }
    StoredOffsets.lastWithOffsets(table)
        .ifPresent(
            lastWithOffsets ->
                main.stream()
                    .filter(
                        id ->
                            table.snapshot(id).sequenceNumber() >= lastWithOffsets.sequenceNumber())
                    .forEach(pinned::add));
    return pinned;
  }

  /** Uses parents and the snapshot log, which knows of rollbacks but is cut at each expiry. */
  private Map<Long, Long> replacedAt() {
    Map<Long, Long> times = new HashMap<>();
    for (Snapshot snapshot : table.snapshots()) {
      if (snapshot.parentId() != null) {
        times.merge(snapshot.parentId(), snapshot.timestampMillis(), Math::max);
      }
    }
    List<HistoryEntry> log = table.history();
    for (int i = 1; i < log.size(); i++) {
      times.merge(log.get(i - 1).snapshotId(), log.get(i).timestampMillis(), Math::max);
    }
    return times;
  }

  /** The default history grows with the table's size, as the time to query the table does. */
  private Duration history() {
    if (options.keepHistory() != null) {
      return options.keepHistory();
    }
    Snapshot current = table.currentSnapshot();
    long gigabytes = current == null ? 0 : Compaction.total(current, "total-files-size") >> 30;
    long fitting =
        Math.min(
            HISTORY.plus(HISTORY_PER_GIGABYTE.multipliedBy(gigabytes)).toMillis(),
            LONGEST_DEFAULT_HISTORY.toMillis());
    return Duration.ofMillis(
        PropertyUtil.propertyAsLong(
            table.properties(), TableProperties.MAX_SNAPSHOT_AGE_MS, fitting));
  }

  private int snapshots() {
    return options.keepSnapshots() != null
        ? options.keepSnapshots()
        : PropertyUtil.propertyAsInt(
            table.properties(), TableProperties.MIN_SNAPSHOTS_TO_KEEP, SNAPSHOTS);
  }
}
