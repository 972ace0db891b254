package io.lakehop.model.config;

import java.io.Serializable;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The {@code upkeep} options, for table maintenance. A null component is not set.
 *
 * @param keepHistory the least time for which a replaced Iceberg snapshot is kept
 * @param keepSnapshots how many of the latest snapshots are kept beyond that time
 */
public record UpkeepOptions(
    @Nullable Boolean enabled,
    @Nullable Duration keepHistory,
    @Nullable Integer keepSnapshots,
    @Nullable Duration eraseDeletedWithin)
    implements Serializable {
  public static final UpkeepOptions NONE = new UpkeepOptions(null, null, null, null);

  private static final Duration DEFAULT_ERASURE = Duration.ofDays(30);
  private static final int LEAST_COMMITS_TO_ERASE = 8;

  public boolean isOn() {
    return !Boolean.FALSE.equals(enabled);
  }

  /** How soon deleted values must leave the files. The default grows with a long history. */
  public Duration erasure() {
    if (eraseDeletedWithin != null) {
      return eraseDeletedWithin;
    }
    return keepHistory == null
        ? DEFAULT_ERASURE
        : Collections.max(List.of(DEFAULT_ERASURE, keepHistory.multipliedBy(2)));
  }

  /** The longest time for which a replaced snapshot is kept. */
  public Duration longestHistory() {
    return erasure().dividedBy(2);
  }

  /** Says why these times contradict each other or the commit interval, if they do. */
  public Optional<String> conflict(Duration commitInterval) {
    if (keepHistory != null && keepHistory.compareTo(longestHistory()) > 0) {
      return Optional.of(
          "old snapshots hold deleted values, so erase-deleted-within must be at least twice keep-history. Change one of them.");
    }
    if (eraseDeletedWithin != null
        && eraseDeletedWithin.compareTo(commitInterval.multipliedBy(LEAST_COMMITS_TO_ERASE)) < 0) {
      return Optional.of(
          "erasing takes several commits, so erase-deleted-within must be at least %d times lake.commit-interval. Change one of them."
              .formatted(LEAST_COMMITS_TO_ERASE));
    }
    return Optional.empty();
  }

  public UpkeepOptions overriddenBy(UpkeepOptions other) {
    return new UpkeepOptions(
        other.enabled == null ? enabled : other.enabled,
        other.keepHistory == null ? keepHistory : other.keepHistory,
        other.keepSnapshots == null ? keepSnapshots : other.keepSnapshots,
        other.eraseDeletedWithin == null ? eraseDeletedWithin : other.eraseDeletedWithin);
  }

  /** Reads the options. A plain true or false is short for {@code enabled}. */
  static UpkeepOptions read(Section upkeep) {
    if (!upkeep.isMapping()) {
      return new UpkeepOptions(upkeep.valueOrNull(ValueParsers::flag), null, null, null);
    }
    upkeep.allowing("enabled", "keep-history", "keep-snapshots", "erase-deleted-within");
    Boolean enabled = upkeep.get("enabled").valueOrNull(ValueParsers::flag);
    if (Boolean.FALSE.equals(enabled) && upkeep.get("erase-deleted-within").isPresent()) {
      throw upkeep
          .get("erase-deleted-within")
          .error("nothing is erased while upkeep is off. Remove this, or `enabled`.");
    }
    return new UpkeepOptions(
        enabled,
        upkeep.get("keep-history").valueOrNull(Durations::parseOrZero),
        upkeep.get("keep-snapshots").valueOrNull(ValueParsers.upTo(100_000)),
        upkeep.get("erase-deleted-within").valueOrNull(Durations::parse));
  }
}
