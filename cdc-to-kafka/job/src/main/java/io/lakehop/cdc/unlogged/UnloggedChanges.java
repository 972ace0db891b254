package io.lakehop.cdc.unlogged;

import io.lakehop.cdc.progress.RecordTimes;
import io.lakehop.cdc.table.CapturedTable;
import io.lakehop.cdc.table.ChangeWriter;
import io.lakehop.cdc.table.SnapshotScheduler;
import io.lakehop.cdc.table.TableTopics;
import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.position.Operation;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.OwedWork.Moment;
import io.lakehop.mysql.binlog.BinlogDecoder;
import io.lakehop.mysql.binlog.RowImage;
import io.lakehop.mysql.binlog.RowsEvent;
import io.lakehop.mysql.encode.BinlogEncoder;
import io.lakehop.mysql.encode.ServerText;
import io.lakehop.mysql.schema.CascadeGraph;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** What hop 1's main loop and its binlog readers use of this package. */
public final class UnloggedChanges {
  private static final long SLICE = Duration.ofMillis(20).toNanos();

  private final RelatedTables tables;
  private final RowIndexes indexes;
  private final OrphanSearch orphans;
  private final MinimalRows minimalRows;
  private final RowLookups lookups;
  private final TopicFill fills;

  public UnloggedChanges(
      RelatedTables tables,
      RowIndexes indexes,
      TableTopics topics,
      SnapshotScheduler workers,
      RecordTimes times) {
    this.tables = tables;
    this.indexes = indexes;
    this.orphans = new OrphanSearch(tables, indexes);
    this.minimalRows = new MinimalRows(indexes);
    this.lookups = new RowLookups(tables, indexes, orphans, workers, times);
    this.fills = new TopicFill(tables, indexes, topics, times);
  }

  /** The flowing tables that an event's hidden cascades may reach. */
  public List<CapturedTable> reachedBy(RowsEvent event) {
    CascadeGraph.Reach reach = tables.graph().from(event.map().table());
    if (!event.hidesCascades() || !reach.isSomething()) {
      return List.of();
    }
    indexes.expectCascades();
    if (event.operation() == Operation.DELETE) {
      return tables.flowing(reach.onDelete());
    }
    Set<TableName> reached = new HashSet<>();
    reach
        .onUpdate()
        .forEach(
            (column, children) -> {
              if (column < 0 || column >= event.map().columns().size() || !event.isReadable()) {
                reached.addAll(children);
              } else {
                event.forEachRow(
                    (before, after) -> {
                      if (after.mayDiffer(before, column)) {
                        reached.addAll(children);
                      }
                    });
              }
            });
    return tables.flowing(reached);
  }

  /** The tables whose row indexes it takes to send an event's own rows. */
  public List<CapturedTable> indexesFor(RowsEvent event, CapturedTable table) {
    boolean isMinimal = MinimalRows.needsRowsBefore(event, table);
    if (isMinimal) {
      indexes.need(table);
    }
    if (orphans.watches(table)) {
      return Stream.concat(Stream.of(table), tables.beneath(table).stream()).toList();
    }
    return isMinimal ? List.of(table) : List.of();
  }

  /** Gives what follows each row of an event to the tables that it reaches. */
  public BiConsumer<RowImage, RowImage> cascade(
      RowsEvent event,
      List<CapturedTable> reached,
      BinlogReader reader,
      ServerText server,
      MySqlConfig config) {
    TableName parent = event.map().table();
    if (!event.isReadable() || tables.graph().isVersioned(parent)) {
      tables.rowsUnknown(
          reached.stream().map(CapturedTable::name).toList(),
          reader.position(),
          RelatedTables.reason(parent));
      return (before, after) -> {};
    }
    Cascade cascade = new Cascade(tables, indexes, orphans, reader);
    return (before, after) ->
        cascade.follow(event, before, after, via -> via.encoder(event.map(), server, config));
  }

  public ChangeWriter writer(CapturedTable table, Moment at) {
    return orphans.writer(table, at);
  }

  /**
   * Gives what sends each row of an event that lacks some columns. That may throw an {@link
   * UnreadableRow}.
   */
  public BiConsumer<RowImage, RowImage> completing(
      RowsEvent event, CapturedTable table, BinlogEncoder encoder, Moment at) {
    ChangeWriter writer = writer(table, at);
    return (before, after) ->
        minimalRows.send(table, event.operation(), encoder, before, after, writer, at);
  }

  /** Works for a moment between transactions, and says whether there is more to do at once. */
  public boolean step(BinlogDecoder binlog, boolean isNearEnd) {
    BinlogPosition position = binlog.position();
    tables.passOnStaleness();
    indexes.review();
    fills.review(position);
    long start = System.nanoTime();
    boolean hasMore;
    do {
      hasMore = fills.step(position);
      hasMore |= indexes.maintain();
    } while (hasMore && System.nanoTime() - start < SLICE);
    boolean searches;
    do {
      searches = orphans.step(position);
    } while (searches && System.nanoTime() - start < 2 * SLICE);
    return lookups.step(binlog, isNearEnd) || hasMore || searches;
  }

  /** Whether an index is being built, or a topic filled. */
  public boolean isBusy() {
    return indexes.isBuilding() || fills.isBusy();
  }
}
