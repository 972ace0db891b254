package io.lakehop.cdc.progress;

import io.lakehop.mysql.server.Replication;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Works out up to which time a replica has applied all that its sources committed.
 *
 * <p>A replica that has applied all it received says that it is 0 seconds behind, also while it is
 * still fetching a backlog. So once a channel has been behind, its 0 is believed again only when a
 * recent transaction has come, or when nothing has shown the channel to be behind for a good while.
 * A <em>look</em> is one reading of the replica's status.
 */
final class AppliedTime {
  /** Servers count how far they are behind in whole seconds. */
  private static final long ROUNDING_MILLIS = 1_000;

  private static final long RECENT_MILLIS = 5_000;
  private static final long SILENCE_MILLIS = 10_000;

  /** The longest wait for a channel that receives only what it filters out, and so logs nothing. */
  private static final long UNLOGGED_MILLIS = 60_000;

  private final boolean wasBehind;
  private final Map<String, Progress> channels = new HashMap<>();

  /** The latest commit time of each server whose transactions were read since the last look. */
  private final Map<Long, Long> latestCommits = new HashMap<>();

  private long lastLookedAt;
  private boolean isUndecided;

  /** What the earlier looks showed of one channel. */
  private static final class Progress {
    Replication.@Nullable Channel last;
    long receivedAt;

    /** When the channel was last seen behind; null if it has caught up since. */
    @Nullable Long behindAt;
  }

  /** {@code wasBehind} says whether the last run left the replica behind. */
  AppliedTime(boolean wasBehind) {
    this.wasBehind = wasBehind;
  }

  static boolean isBehind(long sourceMillis, long clockMillis) {
    return clockMillis - sourceMillis > RECENT_MILLIS;
  }

  void replicated(long origin, long commitMillis) {
    latestCommits.put(origin, commitMillis);
  }

  /** Whether a channel that was behind seems caught up, and only more time can tell. */
  boolean isUndecided() {
    return isUndecided;
  }

  /**
   * The applied time that a look proves, once the binlog has been read up to its end at that look.
   *
   * @param lookedAt the server's clock just before the look, in epoch milliseconds
   */
  OptionalLong after(Replication look, long lookedAt) {
    OptionalLong lastCommit = latestCommits.values().stream().mapToLong(time -> time).min();
    isUndecided = false;
    List<OptionalLong> times =
        look.channels().stream()
            .map(channel -> of(channel, lookedAt, lastCommit, look.channels()))
            .toList();
    latestCommits.clear();
    lastLookedAt = lookedAt;
    return look.missingGrant() != null || times.stream().anyMatch(OptionalLong::isEmpty)
        ? OptionalLong.empty()
        : OptionalLong.of(
            times.stream()
                .mapToLong(OptionalLong::getAsLong)
                .reduce(Math.min(lookedAt, lastCommit.orElse(lookedAt)), Math::min));
  }

  /**
   * One channel's applied time. Commits can be ascribed to a channel only if it is the only one.
   */
  private OptionalLong of(
      Replication.Channel now,
      long lookedAt,
      OptionalLong lastCommit,
      List<Replication.Channel> all) {
    boolean isAlone = all.size() == 1;
    Progress progress = channels.computeIfAbsent(now.name(), none -> new Progress());
    Replication.Channel last = progress.last;
    progress.last = now;
    if (last == null || !now.received().equals(last.received())) {
      progress.receivedAt = lookedAt;
    }
    long applying = lookedAt - now.secondsBehind() * 1000;
    // A commit is no sign against this channel if another says that it is about as far behind.
    long slowest =
        lookedAt
            - all.stream().mapToLong(Replication.Channel::secondsBehind).max().orElse(0) * 1000;
    boolean showsBehind =
        now.trouble() != null
            || isBehind(applying, lookedAt)
            || isBehind(lastCommit.orElse(slowest), slowest);
    if (showsBehind || (last == null && wasBehind)) {
      progress.behindAt = lookedAt;
    } else if (progress.behindAt != null
        && ((isAlone && lastCommit.isPresent())
            || lookedAt - Math.max(progress.behindAt, progress.receivedAt) >= SILENCE_MILLIS
            || lookedAt - progress.behindAt >= UNLOGGED_MILLIS)) {
      progress.behindAt = null;
    }
    if (now.trouble() != null) {
      return OptionalLong.empty();
    }
    if (now.secondsBehind() > 0) {
      return OptionalLong.of(applying - ROUNDING_MILLIS);
    }
    if (progress.behindAt != null) {
      isUndecided |= lastCommit.isEmpty() || !showsBehind;
      return isAlone ? lastCommit : OptionalLong.empty();
    }
    return last != null && hasAppliedAllItHad(last, now)
        ? OptionalLong.of(lastLookedAt)
        : OptionalLong.empty();
  }

  private static boolean hasAppliedAllItHad(Replication.Channel last, Replication.Channel now) {
    return last.trouble() == null
        && (now.applied().hasReached(last.received())
            || (now.isWaiting() && last.isWaiting() && now.received().equals(last.received())));
  }
}
