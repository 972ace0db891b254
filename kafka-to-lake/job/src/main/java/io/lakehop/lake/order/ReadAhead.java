package io.lakehop.lake.order;

import com.google.common.collect.Maps;
import io.lakehop.lake.format.BadRecord;
import io.lakehop.lake.format.TopicRecord;
import io.lakehop.lake.order.KeyedChanges.Keyed;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads the later records of a batch on further threads, while the caller applies the first ones.
 * One writer has all of a mirror's records, and reading them is most of its work. Not thread-safe.
 */
final class ReadAhead {
  private static final int MOST_THREADS = 4;
  private static final int FEWEST_OF_A_THREAD = 250;

  private final Supplier<KeyedChanges> readers;
  private final List<KeyedChanges> helpers = new ArrayList<>();
  private final Deque<Share> shares = new ArrayDeque<>();

  /** What a thread has read, which ends before the first bad record. */
  private record Share(long firstOffset, CompletableFuture<Map<Long, List<Keyed>>> changes) {}

  ReadAhead(Supplier<KeyedChanges> readers) {
    this.readers = readers;
  }

  /** Takes the records that {@link #changesOf} will be asked for next, in order. */
  void begin(int partition, List<TopicRecord> records) {
    shares.forEach(share -> share.changes.join());
    shares.clear();
    int threads =
        Math.min(
            Math.min(MOST_THREADS, Runtime.getRuntime().availableProcessors()),
            records.size() / FEWEST_OF_A_THREAD);
    for (int thread = 1; thread < threads; thread++) {
      if (helpers.size() < thread) {
        helpers.add(readers.get());
      }
      KeyedChanges reader = helpers.get(thread - 1);
      List<TopicRecord> own =
          records.subList(
              records.size() * thread / threads, records.size() * (thread + 1) / threads);
      // A pool's threads would outlive the job, and keep its classes loaded.
      shares.add(
          new Share(
              own.get(0).offset(),
              CompletableFuture.supplyAsync(
                  () -> read(reader, partition, own),
                  work -> new Thread(work, "lakehop-read-ahead").start())));
    }
  }

  private static Map<Long, List<Keyed>> read(
      KeyedChanges reader, int partition, List<TopicRecord> records) {
    Map<Long, List<Keyed>> changes = Maps.newHashMapWithExpectedSize(records.size());
    try {
      for (TopicRecord record : records) {
        changes.put(record.offset(), reader.changesOf(partition, record));
      }
      return changes;
    } catch (BadRecord metAgainByTheCaller) {
      return changes;
    }
  }

  /** Null if the caller must read the record itself. */
  @Nullable List<Keyed> changesOf(TopicRecord record) {
    for (Iterator<Share> latestFirst = shares.descendingIterator(); latestFirst.hasNext(); ) {
      Share share = latestFirst.next();
      if (share.firstOffset <= record.offset()) {
        return share.changes.join().remove(record.offset());
      }
    }
    return null;
  }
}
