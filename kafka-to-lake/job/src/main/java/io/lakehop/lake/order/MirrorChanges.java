package io.lakehop.lake.order;

import static java.util.Objects.requireNonNull;

import io.lakehop.lake.decode.StreamShape;
import io.lakehop.lake.format.BadRecord;
import io.lakehop.lake.format.Stamp;
import io.lakehop.lake.format.TopicRecord;
import io.lakehop.lake.order.KeyedChanges.Keyed;
import io.lakehop.model.config.RegistryConfig;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.position.Offsets;
import io.lakehop.model.position.Operation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Passes on the changes that a stream's mirror must apply, and drops each that a later change of
 * its key has outdated: a repeat, or a change that comes late from the key's former partition.
 *
 * <p>It stores nothing. It remembers the latest changes, and reads back in the topic at its start
 * and whenever a change may be older than those. A repeat from further back than it reads is
 * applied. The producer then repeats all later changes too, so the row ends up right. Not
 * thread-safe.
 */
public final class MirrorChanges {
  private static final Logger LOG = LoggerFactory.getLogger(MirrorChanges.class);
  private static final int FIRST_DEPTH = 1_000;
  private static final int LEAST_REMEMBERED = 20_000;
  private static final int DEEPEST = 200_000;
  private static final int BYTES_PER_CHANGE = 300;

  private final Supplier<KeyedChanges> readers;
  private final Topic topic;
  private final List<Long> first;
  private final List<Long> reached;
  private final KeyedChanges reader;
  private final @Nullable ReadAhead ahead;
  private @Nullable RecentChanges recent;
  private long latestTime = Long.MIN_VALUE;

  /** Takes each record of a range. */
  public interface Handler {
    void take(int partition, TopicRecord record);
  }

  /** Reads the stream's records between two lists of offsets, each partition's in order. */
  public interface Topic {
    void read(List<Long> from, List<Long> to, Handler handler);
  }

  /**
   * The table has the changes from the offsets {@code first} up to {@code from}, where the records
   * to come begin.
   */
  public MirrorChanges(
      StreamConfig stream,
      StreamShape shape,
      @Nullable RegistryConfig registry,
      Topic topic,
      List<Long> first,
      List<Long> from) {
    this.readers = () -> new KeyedChanges(stream, shape, registry);
    this.reader = readers.get();
    // Avro may wait for its registry, which only the caller's thread is watched for.
    this.ahead = stream.format().isAvro() ? null : new ReadAhead(readers);
    this.topic = topic;
    this.first = first;
    this.reached = new ArrayList<>(from);
  }

  public long rememberedBytes() {
    return recent == null ? 0 : (long) recent.size() * BYTES_PER_CHANGE;
  }

  /** Frees half of its memory. */
  public void rest() {
    if (recent != null) {
      recent.age();
    }
  }

  /**
   * The latest source time since the last call, in epoch milliseconds; {@code Long.MIN_VALUE} if no
   * change came.
   */
  public long takeLatestTime() {
    long time = latestTime;
    latestTime = Long.MIN_VALUE;
    return time;
  }

  /** Announces the records that {@link #accept} gets next, so that some can be read meanwhile. */
  public void expect(int partition, List<TopicRecord> records) {
    if (ahead != null) {
      ahead.begin(partition, records);
    }
  }

  /**
   * A partition's records must come in order, and all partitions' about in the order of their
   * timestamps.
   */
  public void accept(int partition, TopicRecord record, Consumer<RowChange> out) throws BadRecord {
    if (recent == null) {
      recent = recall(FIRST_DEPTH, reader, null, change -> {});
    }
    List<Keyed> changes =
        reader.read(partition, record, ahead == null ? null : ahead.changesOf(record));
    if (!changes.isEmpty()) {
      Seen seen = changes.get(0).seen();
      latestTime =
          Math.max(
              latestTime,
              Math.min(
                  record.timestamp(),
                  seen.stamp().micros() > 0 ? seen.stamp().micros() / 1000 : Long.MAX_VALUE));
      if (seen.operation() == Operation.TRUNCATE) {
        truncate(requireNonNull(recent), changes.get(0), out);
      } else {
        RecentChanges known = recent.mayLackSuccessorOf(seen) ? recallBackTo(seen) : recent;
        recent = known;
        for (Keyed change : changes) {
          if (known.admit(requireNonNull(change.key()), change.seen())) {
            out.accept(change.change());
          }
        }
      }
    }
    reached.set(partition, record.offset() + 1);
  }

  private RecentChanges recallBackTo(Seen change) {
    for (int depth = 2 * LEAST_REMEMBERED; ; depth *= 5) {
      RecentChanges known = recall(depth, readers.get(), null, none -> {});
      if (depth >= DEEPEST && known.mayLackSuccessorOf(change)) {
        known.lacksNothing();
      }
      if (!known.mayLackSuccessorOf(change)) {
        return known;
      }
    }
  }

  /**
   * Changes that follow the truncate may have been applied already, from other partitions. They are
   * then applied again.
   */
  private void truncate(RecentChanges known, Keyed truncate, Consumer<RowChange> out)
      throws BadRecord {
    Seen seen = truncate.seen();
    if (known.isTruncated(seen)) {
      return;
    }
    if (!known.truncate(seen)) {
      out.accept(truncate.change());
      return;
    }
    RecentChanges deep = recall(DEEPEST, readers.get(), null, none -> {});
    if (deep.isTruncated(seen)) {
      recent = deep;
      return;
    }
    deep.truncate(seen);
    if (deep.lacking().stream().anyMatch(partition -> partition != seen.partition())) {
      throw new BadRecord(
          "it is a TRUNCATE that came over "
              + DEEPEST
              + " records after the changes that follow it in another partition");
    }
    out.accept(truncate.change());
    recent = recall(DEEPEST, readers.get(), seen, out);
  }

  /**
   * Reads about so many of the last offsets again. {@code out} gets the changes after the truncate,
   * if one is given.
   */
  private RecentChanges recall(
      int depth, KeyedChanges own, @Nullable Seen truncate, Consumer<RowChange> out) {
    RecentChanges known = new RecentChanges(Math.max(LEAST_REMEMBERED, depth), truncate);
    Set<Integer> begun = new HashSet<>();
    Map<Integer, TopicRecord> firstRecords = new HashMap<>();
    long each = Math.max(FIRST_DEPTH, depth / reached.size());
    List<Long> from =
        IntStream.range(0, reached.size())
            .mapToObj(
                partition -> Math.max(Offsets.of(first, partition), reached.get(partition) - each))
            .toList();
    if (Offsets.between(from, reached) > 0) {
      topic.read(
          from,
          List.copyOf(reached),
          (partition, record) -> {
            firstRecords.putIfAbsent(partition, record);
            try {
              for (Keyed change : own.read(partition, record, null)) {
                if (begun.add(partition) && from.get(partition) > Offsets.of(first, partition)) {
                  known.lacksBefore(change.seen());
                }
                if (change.key() == null && truncate == null && !known.isTruncated(change.seen())) {
                  known.truncate(change.seen());
                } else if (change.key() != null && known.admit(change.key(), change.seen())) {
                  out.accept(change.change());
                }
              }
            } catch (BadRecord setAside) {
              // The table has gone past it, so it is a dead letter or has columns that are gone.
              LOG.debug(
                  "Offset {} of partition {} is left out: {}",
                  record.offset(),
                  partition,
                  setAside.reason());
            }
          });
    }
    // In a shared topic, those records may all be of other tables. Earlier changes were made before
    // they were sent.
    firstRecords.forEach(
        (partition, record) -> {
          if (!begun.contains(partition)
              && from.get(partition) > Offsets.of(first, partition)
              && truncate == null) {
            known.lacksBefore(
                new Seen(
                    partition,
                    record.offset(),
                    record.timestamp(),
                    new Stamp("", null, record.timestamp() * 1000, 0),
                    Operation.READ,
                    0,
                    0,
                    false));
          }
        });
    return known;
  }
}
