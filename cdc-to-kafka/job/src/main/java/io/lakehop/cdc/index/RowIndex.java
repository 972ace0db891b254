package io.lakehop.cdc.index;

import io.lakehop.model.process.Quietly;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import net.jpountz.xxhash.XXHash64;
import net.jpountz.xxhash.XXHashFactory;
import org.jspecify.annotations.Nullable;

/**
 * The latest entry of each key, which can also be found by its terms. One thread uses it at a time.
 *
 * <p>Entries are only ever appended, and a search checks each one that a hash leads to. So a write
 * reads nothing, and a hash collision costs only time. A compaction copies the live entries to a
 * new segment, once half are outdated or a week has passed, so that deleted values leave the disk.
 *
 * <p>After a crash the index is as it was at its last {@link #save}. An I/O failure is thrown as an
 * {@link UncheckedIOException}, after which the index must be closed.
 */
public final class RowIndex implements Closeable {
  private static final Duration COMPACTION_AGE = Duration.ofDays(7);
  private static final long LEAST_TO_COMPACT = 100_000;
  private static final int SAMPLE = 64;
  private static final int MOST_ON_HEAP = 250_000;
  private static final XXHash64 HASH = XXHashFactory.fastestJavaInstance().hash64();

  private final IndexFiles files;
  private final long seed;

  /** The latest first. There are two only during a compaction. */
  private final List<Segment> segments = new ArrayList<>();

  private int mostOnHeap = MOST_ON_HEAP;
  private long compactedAt;
  private long entries;
  private long outdated;
  private boolean changed = true;
  private @Nullable Scan compaction;
  private int scans;

  /**
   * What a checkpoint holds. The index only stores it.
   *
   * @param from the offsets from which the table's topic was taken in
   * @param terms names the kinds of term that the entries have
   * @param offsets how far the topic with this id was taken in
   * @param savedAt in epoch milliseconds
   */
  public record Contents(
      String generation,
      List<Long> from,
      List<String> terms,
      String topicId,
      List<Long> offsets,
      long savedAt) {}

  private RowIndex(Path folder, IndexFiles.@Nullable Manifest saved, long now) throws IOException {
    this.files = new IndexFiles(folder, saved);
    this.seed = saved == null ? new SecureRandom().nextLong() : saved.seed();
    this.compactedAt = saved == null ? now : saved.compactedAt();
    if (saved == null) {
      segments.add(Segment.create(files));
      return;
    }
    try {
      for (IndexFiles.SavedSegment segment : saved.segments()) {
        segments.add(new Segment(files, segment));
      }
    } catch (IOException e) {
      close();
      throw e;
    }
    entries = saved.entries();
    outdated = saved.outdated();
    changed = false;
  }

  /** Starts an empty index in a folder, at an epoch millisecond. */
  public static RowIndex create(Path folder, long now) throws IOException {
    return new RowIndex(folder, null, now);
  }

  /** What the folder's checkpoint holds, if it has one. */
  public static Optional<Contents> contentsOf(Path folder) {
    return IndexFiles.manifestIn(folder).map(IndexFiles.Manifest::contents);
  }

  /** Opens the folder's checkpoint. Throws if there is none, or if it is damaged. */
  public static RowIndex open(Path folder) throws IOException {
    return new RowIndex(
        folder,
        IndexFiles.manifestIn(folder).orElseThrow(() -> new DamagedIndex("it has no manifest")),
        0);
  }

  /** Deletes an index that is not open. */
  public static void delete(Path folder) throws IOException {
    IndexFiles.deleteFolder(folder);
  }

  /** Bounds the heap, of which a key or a term takes up to 100 bytes. */
  public void keepOnHeap(int postings) {
    mostOnHeap = Math.min(MOST_ON_HEAP, postings);
  }

  public long bytes() {
    return segments.stream().mapToLong(Segment::bytes).sum();
  }

  public void put(IndexEntry entry) {
    Segment latest = segments.get(0);
    long hash = hash(entry.key());
    if (hash % SAMPLE == 0 && latest.find(hash).getAsLong() != SortedRun.NONE) {
      outdated += SAMPLE;
    }
    outdated += entry.value() == null ? 1 : 0;
    entries++;
    changed = true;
    try {
      long address = latest.log().append(entry);
      latest.post(hash, address);
      for (byte[] term : entry.terms()) {
        latest.post(hash(term), address);
      }
      if (latest.postingsOnHeap() >= mostOnHeap) {
        latest.flush();
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private long hash(byte[] bytes) {
    return HASH.hash(bytes, 0, bytes.length, seed) >>> (Long.SIZE - SortedRun.HASH_BITS);
  }

  /** A key's latest entry, unless that is a delete. */
  public @Nullable IndexEntry get(byte[] key) {
    IndexEntry latest = latest(key, null, 0);
    return latest == null || latest.value() == null ? null : latest;
  }

  /** Gives null if the key has no entry, or if none is later than the given place. */
  private @Nullable IndexEntry latest(byte[] key, @Nullable Segment within, long after) {
    long hash = hash(key);
    for (Segment segment : segments) {
      LongSupplier found = segment.find(hash);
      for (long address = found.getAsLong();
          address != SortedRun.NONE;
          address = found.getAsLong()) {
        if (segment.equals(within) && address <= after) {
          return null;
        }
        IndexEntry entry = read(segment, address).entry();
        if (Arrays.equals(entry.key(), key)) {
          return entry;
        }
      }
    }
    return null;
  }

  private boolean isLive(IndexEntry entry, Segment segment, long address) {
    return entry.value() != null && latest(entry.key(), segment, address) == null;
  }

  /**
   * Visits the live entries that have a term, while the visitor returns true. It may put entries.
   */
  public void forEachWith(byte[] term, Predicate<IndexEntry> visitor) {
    visit(term, false, visitor);
  }

  /**
   * Visits the live entries that have a term, each of which the visitor must replace or give up on.
   * No later search looks at them again, however often the term comes back.
   */
  public void takeEachWith(byte[] term, Predicate<IndexEntry> visitor) {
    visit(term, true, visitor);
  }

  private void visit(byte[] term, boolean takes, Predicate<IndexEntry> visitor) {
    long hash = hash(term);
    boolean isEnded = !takes;
    for (Segment segment : segments) {
      LongSupplier found = segment.find(hash);
      for (long address = found.getAsLong();
          address != SortedRun.NONE;
          address = found.getAsLong()) {
        IndexEntry entry = read(segment, address).entry();
        if (entry.ends(term)) {
          return;
        }
        if (!isEnded) {
          isEnded = true;
          put(IndexEntry.endOf(term));
        }
        if (entry.has(term) && isLive(entry, segment, address) && !visitor.test(entry)) {
          return;
        }
      }
    }
  }

  private EntryLog.Found read(Segment segment, long address) {
    try {
      return segment.log().read(address);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private UncheckedIOException failure(IOException cause) {
    if (cause instanceof DamagedIndex) {
      Quietly.close(files::forgetCheckpoint);
    }
    return new UncheckedIOException(cause);
  }

  /** Starts a scan, which holds up compaction until it is closed. */
  public Scan scan() {
    scans++;
    return new Scan(segments);
  }

  /** Walks all entries in the order of their writing, with those that are put meanwhile. */
  public final class Scan implements AutoCloseable {
    private final List<Segment> left;
    private long address;

    private Scan(List<Segment> latestFirst) {
      this.left = new ArrayList<>(latestFirst);
    }

    /**
     * Goes on for some entries, and visits those that are wanted and live. False once at the end.
     */
    public boolean next(int count, Predicate<IndexEntry> wanted, Consumer<IndexEntry> visitor) {
      for (int i = 0; i < count; i++) {
        Segment segment = left.get(left.size() - 1);
        try {
          address = segment.log().settled(address);
        } catch (IOException e) {
          throw failure(e);
        }
        if (address < segment.log().end()) {
          EntryLog.Found found = read(segment, address);
          if (found.entry().value() != null
              && wanted.test(found.entry())
              && isLive(found.entry(), segment, address)) {
            visitor.accept(found.entry());
          }
          address = found.next();
        } else if (left.size() == 1) {
          return false;
        } else {
          left.remove(segment);
          address = 0;
        }
      }
      return true;
    }

    @Override
    public void close() {
      scans--;
    }
  }

  /** Does a little upkeep at an epoch millisecond, and says whether there is more to do. */
  public boolean maintain(long now) {
    try {
      for (Segment segment : segments) {
        segment.merge();
      }
      boolean isDue =
          (outdated > entries / 2 && entries > LEAST_TO_COMPACT)
              || now - compactedAt > COMPACTION_AGE.toMillis();
      if (scans == 0 && segments.size() == 1 && isDue) {
        segments.get(0).save();
        segments.add(0, Segment.create(files));
        compactedAt = now;
        entries = 0;
        outdated = 0;
      }
      return scans == 0 && segments.size() > 1 && compact(segments.get(1));
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private boolean compact(Segment older) throws IOException {
    if (compaction == null) {
      compaction = new Scan(List.of(older));
    }
    if (compaction.next(1000, any -> true, this::put)) {
      return true;
    }
    if (!older.isMerging()) {
      segments.remove(older);
      older.retire();
      compaction = null;
      changed = true;
    }
    return false;
  }

  /** Whether the last checkpoint has yet to reach the disk. */
  public boolean isSaving() {
    try {
      return !files.isSaved();
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** Whether anything has changed since the last checkpoint. */
  public boolean hasChanged() {
    return changed;
  }

  /** Takes a checkpoint of all that was put so far. It reaches the disk in the background. */
  public void save(Contents contents) {
    List<IndexFiles.SavedSegment> saved = new ArrayList<>();
    try {
      for (Segment segment : segments) {
        saved.add(segment.save());
      }
    } catch (IOException e) {
      throw failure(e);
    }
    files.save(
        new IndexFiles.Manifest(
            IndexFiles.FORMAT, seed, contents, saved, compactedAt, entries, outdated));
    changed = false;
  }

  @Override
  public void close() {
    files.close();
    segments.forEach(Quietly::close);
  }
}
