package io.lakehop.cdc.unlogged;

import static java.util.Objects.requireNonNull;

import io.lakehop.cdc.index.RowIndex;
import io.lakehop.cdc.index.RowIndex.Contents;
import io.lakehop.cdc.table.CapturedTable;
import io.lakehop.cdc.table.IndexedKey;
import io.lakehop.cdc.table.IndexedRows;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.publish.KafkaTransaction;
import io.lakehop.kafka.publish.TableProducer;
import io.lakehop.model.error.Causes;
import io.lakehop.model.position.Feed;
import io.lakehop.model.position.Offsets;
import io.lakehop.model.process.Quietly;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a row index for each table that needs one: always for a table that cascades can reach, and
 * for any other once a minimal row or a fill calls for it.
 *
 * <p>An index gets each row as it is sent, but its checkpoints are taken only just after Kafka has
 * committed. So a restart finds no trace of an aborted transaction, and takes the rest from the
 * topic.
 */
public final class RowIndexes implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RowIndexes.class);
  private static final Duration KEPT_UNUSED = Duration.ofDays(1);
  private static final Duration KEPT_AFTER_START = Duration.ofHours(6);
  private static final Duration CHECKPOINTS = Duration.ofSeconds(30);
  private static final long MOST_UNSAVED_RECORDS = 2_000_000;
  private static final int POSTINGS_ON_HEAP = 1_000_000;
  private static final int LEAST_POSTINGS_ON_HEAP = 1_000;
  private static final long SMALL_TOPIC = 500_000;

  /**
   * How long all tables may wait for indexes, in all, before those that need them are held back.
   */
  private static final long GRACE = Duration.ofSeconds(3).toNanos();

  /** Kafka keeps a tombstone at least this long, so a younger checkpoint misses none. */
  private static final Duration TOMBSTONE_LIFE = Duration.ofHours(23);

  private final RelatedTables tables;
  private final IndexFolder folder;
  private final KafkaClients clients;
  private final KafkaTransaction transaction;
  private final Runnable wake;
  private final Map<CapturedTable, Entry> entries = new LinkedHashMap<>();
  private final Map<CapturedTable, Long> neededUntil = new HashMap<>();

  // Small topics have turns of their own, so that they need not wait for large ones.
  private final Semaphore smallBuilds = new Semaphore(2, true);
  private final Semaphore largeBuilds = new Semaphore(2, true);
  private boolean serverHidesCascades;
  private long grace = GRACE;

  /** A table's index, which is being built while it has a {@code build}. */
  private static final class Entry {
    final Path folder;
    final IndexedRows rows;
    final List<IndexedKey> keys;
    Contents saved;
    @Nullable IndexBuild build;

    /**
     * What the index held at the last commit, and how many rows the table had been sent by then.
     */
    @Nullable Contents committed;

    long putsAtCommit;

    Entry(Path folder, IndexedRows rows, List<IndexedKey> keys, Contents saved) {
      this.folder = folder;
      this.rows = rows;
      this.keys = keys;
      this.saved = saved;
    }
  }

  public RowIndexes(
      RelatedTables tables,
      IndexFolder folder,
      KafkaClients clients,
      KafkaTransaction transaction,
      boolean serverHidesCascades,
      Runnable wake) {
    this.tables = tables;
    this.folder = folder;
    this.clients = clients;
    this.transaction = transaction;
    this.serverHidesCascades = serverHidesCascades;
    this.wake = wake;
  }

  /** Opens the indexes of the last run that still fit their tables, and deletes the others. */
  public void start() {
    try {
      List<Path> left = folder.left();
      for (CapturedTable table : tables.all()) {
        boolean hadOne =
            !left.isEmpty() && table.trustedFrom() != null && left.contains(folderOf(table));
        if (table.pending().held() != null) {
          need(table);
        } else if (hadOne) {
          neededUntil.put(table, System.nanoTime() + KEPT_AFTER_START.toNanos());
        }
      }
      review();
      for (Path index : left) {
        if (entries.values().stream().noneMatch(entry -> entry.folder.equals(index))) {
          RowIndex.delete(index);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Path folderOf(CapturedTable table) throws IOException {
    return folder.of(table.topic().feed().topic());
  }

  /** A table needs an index, and is likely to need it again. */
  void need(CapturedTable table) {
    neededUntil.put(table, System.nanoTime() + KEPT_UNUSED.toNanos());
  }

  void needForNow(CapturedTable table) {
    neededUntil.merge(table, System.nanoTime() + CHECKPOINTS.toNanos(), Math::max);
  }

  /** The binlog has a cascade that it leaves out, whatever the server's present setting. */
  void expectCascades() {
    serverHidesCascades = true;
  }

  /** A table's index, if it has every row that the table was sent, and all of those are true. */
  @Nullable IndexedRows usable(CapturedTable table) {
    Entry entry = entries.get(table);
    return entry != null && entry.build == null && serves(entry, table) ? entry.rows : null;
  }

  private boolean serves(Entry entry, CapturedTable table) {
    return fits(entry.saved, table) && entry.keys.containsAll(tables.indexedKeys(table));
  }

  private static boolean fits(Contents contents, CapturedTable table) {
    List<Long> from = table.trustedFrom();
    return from != null
        && contents.generation().equals(table.topic().generation())
        && Offsets.between(contents.from(), from) == 0;
  }

  /** Starts, finishes and drops indexes. No index may be in use. */
  void review() {
    tables.graph();
    for (CapturedTable table : tables.all()) {
      if (isWanted(table) || entries.containsKey(table)) {
        await(table, 0);
      }
    }
    grace = isBuilding() ? grace : GRACE;
  }

  private boolean isWanted(CapturedTable table) {
    Long until = neededUntil.get(table);
    return (table.pending().fillVersion() > 0 && !table.hasSnapshot())
        || (serverHidesCascades && tables.hasIndexedKeys(table))
        || (until != null && until - System.nanoTime() > 0);
  }

  boolean isBuilding() {
    return entries.values().stream().anyMatch(entry -> entry.build != null);
  }

  /** Like {@link #await}, for as long as is left of the time that all tables may wait. */
  public boolean awaitBriefly(CapturedTable table) {
    long start = System.nanoTime();
    boolean wasReady = await(table, 0);
    boolean isReady = wasReady || await(table, grace);
    grace -= wasReady ? 0 : Math.min(grace, System.nanoTime() - start);
    return isReady;
  }

  /**
   * Waits for the index that a table should have, and says whether none is being built any more. No
   * index may be in use.
   */
  public boolean await(CapturedTable table, long nanos) {
    try {
      tables.graph();
      Entry entry = entries.get(table);
      boolean isWanted =
          isWanted(table)
              && table.trustedFrom() != null
              && !requireNonNull(table.schema()).key().isEmpty();
      if (entry != null && !(isWanted && serves(entry, table))) {
        drop(table);
        entry = null;
      }
      if (entry == null && isWanted) {
        entry = open(table);
      }
      if (entry != null && entry.build != null && entry.build.await(nanos)) {
        finish(table, entry, entry.build);
      }
      return !table.rows().isBeingIndexed();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * The topic that has a table's rows, from its first offsets on. The transaction must have been
   * flushed.
   */
  private static Feed source(CapturedTable table) {
    TableProducer copy = table.rows().copy();
    return copy != null && copy.isLoaded()
        ? copy.feed()
        : table.topic().feed().startingAt(requireNonNull(table.trustedFrom()), false);
  }

  private Entry open(CapturedTable table) throws IOException {
    transaction.flush();
    Feed source = source(table);
    Path path = folderOf(table);
    List<IndexedKey> keys = tables.indexedKeys(table);
    List<String> terms = keys.stream().map(IndexedKey::name).toList();
    long now = System.currentTimeMillis();
    Contents contents =
        RowIndex.contentsOf(path)
            .filter(
                saved ->
                    fits(saved, table)
                        && saved.terms().containsAll(terms)
                        && saved.topicId().equals(source.topicId()))
            .filter(
                saved ->
                    Offsets.between(source.endOffsets(), saved.offsets()) == 0
                        && Offsets.between(saved.offsets(), source.firstOffsets()) == 0)
            .filter(
                saved ->
                    source.remainingAfter(saved.offsets()) == 0
                        || now - saved.savedAt() < TOMBSTONE_LIFE.toMillis())
            .orElse(null);
    RowIndex index = contents == null ? null : reopen(path);
    if (contents == null || index == null) {
      contents =
          new Contents(
              table.topic().generation(),
              requireNonNull(table.trustedFrom()),
              terms,
              source.topicId(),
              source.firstOffsets(),
              0);
      index = RowIndex.create(path, now);
    }
    Entry entry = new Entry(path, new IndexedRows(index, keys, table), keys, contents);
    entries.put(table, entry);
    long behind = source.remainingAfter(contents.offsets());
    if (behind == 0) {
      attach(table, entry);
    } else {
      LOG.info(
          "Taking {} records of topic {} into the row index of {}",
          behind,
          source.topic(),
          table.name());
      table.pauseSnapshot();
      table.rows().attach(null, true);
      entry.build =
          new IndexBuild(
              clients,
              entry.rows,
              source,
              contents.offsets(),
              behind < SMALL_TOPIC ? smallBuilds : largeBuilds,
              wake);
    }
    return entry;
  }

  private static @Nullable RowIndex reopen(Path path) {
    try {
      return RowIndex.open(path);
    } catch (IOException e) {
      LOG.warn(
          "The row index in {} can't be opened, and is built again: {}", path, Causes.summary(e));
      return null;
    }
  }

  private void finish(CapturedTable table, Entry entry, IndexBuild build) throws IOException {
    transaction.flush();
    if (build.finish(source(table).endOffsets())) {
      LOG.info(
          "The row index of {} is ready, and takes {} bytes",
          table.name(),
          entry.rows.index().bytes());
      entry.build = null;
      attach(table, entry);
    } else {
      LOG.warn(
          "{} can have no row index, since its first changes have expired. A resync gives it one",
          table.name());
      drop(table);
      table.rows().forget();
    }
  }

  private void attach(CapturedTable table, Entry entry) {
    table.rows().attach(entry.rows, false);
    int share = Math.max(LEAST_POSTINGS_ON_HEAP, POSTINGS_ON_HEAP / entries.size());
    entries.values().stream()
        .filter(each -> each.build == null)
        .forEach(each -> each.rows.index().keepOnHeap(share));
  }

  private void drop(CapturedTable table) throws IOException {
    Entry entry = requireNonNull(entries.remove(table));
    // Without the index, nothing tells which rows of a task a cascade has changed.
    table.pauseSnapshot();
    table.rows().attach(null, false);
    close(entry);
    RowIndex.delete(entry.folder);
  }

  private static void close(Entry entry) {
    if (entry.build != null) {
      entry.build.cancel();
    }
    entry.rows.index().close();
  }

  /** Does a little of the indexes' upkeep, and says whether there is more. */
  boolean maintain() {
    long now = System.currentTimeMillis();
    boolean hasMore = false;
    for (Entry entry : entries.values()) {
      hasMore |= entry.build == null && entry.rows.index().maintain(now);
    }
    return hasMore;
  }

  /** Kafka has just committed all that was sent. */
  public void committed() {
    long now = System.currentTimeMillis();
    entries.forEach(
        (table, entry) -> {
          entry.committed = null;
          if (usable(table) != null) {
            Feed source = source(table);
            entry.committed =
                new Contents(
                    entry.saved.generation(),
                    entry.saved.from(),
                    entry.keys.stream().map(IndexedKey::name).toList(),
                    source.topicId(),
                    source.endOffsets(),
                    now);
            entry.putsAtCommit = table.rows().puts();
            boolean isDue =
                now - entry.saved.savedAt() > CHECKPOINTS.toMillis()
                    || !source.topicId().equals(entry.saved.topicId())
                    || source.remainingAfter(entry.saved.offsets()) > MOST_UNSAVED_RECORDS;
            if (isDue && !entry.rows.index().isSaving()) {
              save(entry, entry.committed);
            }
          }
        });
  }

  private static void save(Entry entry, Contents now) {
    if (entry.rows.index().hasChanged()
        || !now.offsets().equals(entry.saved.offsets())
        || !now.topicId().equals(entry.saved.topicId())) {
      entry.rows.index().save(now);
      entry.saved = now;
    }
  }

  /** Takes a last checkpoint of each index that holds nothing uncommitted. */
  @Override
  public void close() throws IOException {
    boolean interrupted = Thread.interrupted();
    entries.forEach(
        (table, entry) -> {
          Contents last = entry.committed;
          if (last != null && entry.putsAtCommit == table.rows().puts()) {
            Quietly.close(() -> save(entry, last));
          }
        });
    entries.values().forEach(RowIndexes::close);
    folder.close();
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
