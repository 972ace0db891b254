package io.lakehop.model.config;

import java.io.Serializable;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the config says about a table's upkeep. Null means that it says nothing.
 *
 * @param keepHistory how long a snapshot stays at least, once another has replaced it
 * @param keepSnapshots how many of the latest snapshots stay beyond that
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

  /** The time in which deleted values leave the files. The default gives way to a long history. */
  public Duration erasure() {
    if (eraseDeletedWithin != null) {
      return eraseDeletedWithin;
    }
    return keepHistory == null
        ? DEFAULT_ERASURE
        : Collections.max(List.of(DEFAULT_ERASURE, keepHistory.multipliedBy(2)));
  }

  /** How long a snapshot stays at most, once another has replaced it. */
  public Duration longestHistory() {
    return erasure().dividedBy(2);
  }

  /** Why the times can't all be kept at this commit interval, and the fix. */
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
}
