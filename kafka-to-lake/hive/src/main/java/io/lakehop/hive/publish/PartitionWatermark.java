package io.lakehop.hive.publish;

import io.lakehop.iceberg.owner.EventTimes;
import io.lakehop.iceberg.write.OffsetRange;
import io.lakehop.model.position.Offsets;
import io.lakehop.model.state.SourceSample;
import io.lakehop.model.state.TableState;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * The watermark for partition commit: the time up to which a ledger holds all of its source's rows.
 * A source sample counts once the ledger has reached the sample's end offsets, and only while the
 * sample is recent, so no partition completes while hop 2 lags.
 *
 * <p>For a MySQL table, the time comes from hop 1's marks. For a stream, it is the latest event
 * time of the slowest Kafka partition that is still advancing, capped by the wall clock; once the
 * whole stream is idle it follows the wall clock. An event time counts only with a sample taken
 * after it was seen, so that the ledger has all records that were in Kafka at that moment.
 */
public final class PartitionWatermark {
  private static final int MOST_SAMPLES = 1_000;
  private static final Duration RECENT = Duration.ofSeconds(30);
  private static final Duration MOVING = Duration.ofSeconds(10);

  private final @Nullable Duration idleTimeout;
  private final Duration pace;
  private final Deque<Sampled> ahead = new ArrayDeque<>();
  private final Map<Integer, LastAdvance> advances = new HashMap<>();
  private @Nullable Sampled reached;
  private long eventTime = OffsetRange.NO_TIME;

  /**
   * The watermark at one moment. Times are in epoch milliseconds.
   *
   * @param phase the source's phase, as of what the ledger holds
   * @param takenAt all records that Kafka had at this time are in the ledger
   * @param time the watermark itself, which is valid only if {@code caughtUp}
   */
  record Reading(
      TableState.Phase phase,
      boolean loaded,
      boolean caughtUp,
      long readAt,
      long takenAt,
      long time) {
    /** For a table that has all its rows, and no partition that ever completes. */
    static final Reading TIMELESS = new Reading(TableState.Phase.LIVE, true, false, 0, 0, 0);
  }

  private record Sampled(SourceSample sample, long eventTime) {}

  private record LastAdvance(long eventTime, long at) {}

  /** {@code idleTimeout} is null for a MySQL table. {@code pace} is the time between samples. */
  public PartitionWatermark(SourceSample first, @Nullable Duration idleTimeout, Duration pace) {
    this.idleTimeout = idleTimeout;
    this.pace = pace;
    ahead.add(new Sampled(first, eventTime));
  }

  synchronized void add(SourceSample sample) {
    if (ahead.size() == MOST_SAMPLES) {
      ahead.removeLast();
    }
    ahead.add(new Sampled(sample, eventTime));
  }

  /** At the end of a bounded run ({@code atEnd}), no more records are waited for. */
  synchronized Reading read(Table ledger, List<Long> offsets, boolean atEnd, long now) {
    while (!ahead.isEmpty() && Offsets.between(offsets, ahead.getFirst().sample.ends()) == 0) {
      reached = ahead.removeFirst();
    }

    eventTime = eventTime(EventTimes.of(ledger), now, atEnd);
    if (reached == null) {
      return new Reading(TableState.Phase.LOADING, false, false, now, 0, 0);
    }
    SourceSample sample = reached.sample;
    boolean recent =
        atEnd || now - sample.takenAt() <= RECENT.plus(pace.multipliedBy(2)).toMillis();
    long time = sample.sourceTime();
    if (idleTimeout != null
        && sample.takenAt() - idleTimeout.toMillis() < EventTimes.committedAt(ledger)) {
      time = Math.min(time, atEnd ? eventTime : reached.eventTime);
    }
    return new Reading(
        sample.phase(),
        sample.loaded(),
        recent && sample.phase() == TableState.Phase.LIVE,
        now,
        atEnd ? now : sample.takenAt(),
        time);
  }

  private long eventTime(List<Long> times, long now, boolean atEnd) {
    long time = times.stream().max(Long::compare).orElse(OffsetRange.NO_TIME);
    for (int partition = 0; partition < times.size(); partition++) {
      long latest = times.get(partition);
      LastAdvance advance =
          advances.compute(
              partition,
              (same, last) ->
                  last != null && last.eventTime == latest ? last : new LastAdvance(latest, now));
      if (!atEnd
          && latest != OffsetRange.NO_TIME
          && now - advance.at < MOVING.plus(pace).toMillis()) {
        time = Math.min(time, latest);
      }
    }
    return time;
  }
}
