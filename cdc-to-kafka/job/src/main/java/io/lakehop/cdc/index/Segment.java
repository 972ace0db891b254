package io.lakehop.cdc.index;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A log of entries, with postings that lead from each hash to the entries' addresses. Recent
 * postings are on the heap, and the others in sorted runs, which are merged in the background.
 */
final class Segment implements Closeable {
  private static final int LEAST_RUNS_TO_MERGE = 4;

  private final IndexFiles files;
  private final String name;
  private final EntryLog log;
  private final List<SortedRun> runs = new ArrayList<>();
  private RecentPostings recent = new RecentPostings();
  private List<SortedRun> merging = List.of();
  private @Nullable CompletableFuture<SortedRun> merged;

  Segment(IndexFiles files, IndexFiles.SavedSegment saved) throws IOException {
    this.files = files;
    this.name = saved.log();
    for (IndexFiles.SavedRun run : saved.runs()) {
      runs.add(new SortedRun(files.path(run.name()), run.size()));
    }
    this.log = new EntryLog(files.path(name), saved.length());
  }

  static Segment create(IndexFiles files) throws IOException {
    return new Segment(files, new IndexFiles.SavedSegment(files.newName("log"), 0, List.of()));
  }

  EntryLog log() {
    return log;
  }

  void post(long hash, long address) {
    recent.add(hash, address);
  }

  int postingsOnHeap() {
    return recent.size();
  }

  long bytes() {
    return log.length() + runs.stream().mapToLong(SortedRun::bytes).sum();
  }

  /**
   * Gives the addresses that have a hash, the latest first, and then {@link SortedRun#NONE}.
   * Entries may be added meanwhile, and are left out.
   */
  LongSupplier find(long hash) {
    LongSupplier onHeap = recent.find(hash);
    long[] bound = {log.end()};
    return () -> {
      long address = onHeap.getAsLong();
      for (int run = runs.size() - 1; address == SortedRun.NONE && run >= 0; run--) {
        address = runs.get(run).before(hash, bound[0]);
      }
      bound[0] = address;
      return address;
    };
  }

  /** Moves the recent postings to a run. */
  void flush() throws IOException {
    if (recent.size() > 0) {
      runs.add(SortedRun.write(files.path(files.newName("run")), recent.size(), recent::writeTo));
      recent = new RecentPostings();
    }
    merge();
  }

  /**
   * Takes up a finished merge, and starts the next: from the first run that is at most half as
   * large as those after it.
   */
  void merge() throws IOException {
    if (merged != null) {
      if (!merged.isDone()) {
        return;
      }
      SortedRun run = IndexFiles.result(merged);
      runs.add(runs.indexOf(merging.get(0)), run);
      runs.removeAll(merging);
      merged = null;
      for (SortedRun input : merging) {
        files.retire(input.path());
      }
    }
    int first = runs.size();
    long later = 0;
    for (int run = runs.size() - 1; run >= 0; run--) {
      first = runs.get(run).size() <= later / 2 ? run : first;
      later += runs.get(run).size();
    }
    if (runs.size() - first >= LEAST_RUNS_TO_MERGE) {
      List<SortedRun> inputs = List.copyOf(runs.subList(first, runs.size()));
      Path output = files.path(files.newName("run"));
      merging = inputs;
      merged = files.inBackground(() -> SortedRun.merge(output, inputs, files::isClosing));
    }
  }

  IndexFiles.SavedSegment save() throws IOException {
    log.closeBlock();
    flush();
    return new IndexFiles.SavedSegment(
        name,
        log.length(),
        runs.stream()
            .map(run -> new IndexFiles.SavedRun(run.path().getFileName().toString(), run.size()))
            .toList());
  }

  boolean isMerging() {
    return merged != null;
  }

  /** Gives up the files. No merge may be under way. */
  void retire() throws IOException {
    close();
    files.retire(files.path(name));
    for (SortedRun run : runs) {
      files.retire(run.path());
    }
  }

  @Override
  public void close() throws IOException {
    log.close();
  }
}
