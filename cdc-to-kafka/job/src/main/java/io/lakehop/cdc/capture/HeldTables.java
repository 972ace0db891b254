package io.lakehop.cdc.capture;

import io.lakehop.cdc.progress.RecordTimes;
import io.lakehop.cdc.table.CapturedTable;
import io.lakehop.cdc.unlogged.BinlogReader;
import io.lakehop.cdc.unlogged.RelatedTables;
import io.lakehop.cdc.unlogged.RowIndexes;
import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.OwedWork.Held;
import io.lakehop.model.state.OwedWork.Moment;
import io.lakehop.model.state.ResumePoint;
import io.lakehop.mysql.binlog.BinlogDecoder;
import io.lakehop.mysql.binlog.BinlogListener;
import io.lakehop.mysql.binlog.BinlogScan;
import io.lakehop.mysql.binlog.LoggedStatement;
import io.lakehop.mysql.binlog.RowsEvent;
import io.lakehop.mysql.binlog.TableMap;
import io.lakehop.mysql.ddl.StatementEffect;
import io.lakehop.mysql.schema.CascadeGraph;
import io.lakehop.mysql.server.ResumePlan;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets tables wait for a row index while all others flow. Their changes stay in the binlog, and the
 * table's state stores from where on. Once the indexes are ready, a second reader sends those
 * changes, until it has caught up with the first.
 *
 * <p>All tables that an event's cascade can reach are held together, so one reader follows it
 * whole. The second reader meets no DDL that concerns it, since the first ends the wait before such
 * DDL.
 */
final class HeldTables {
  private static final Logger LOG = LoggerFactory.getLogger(HeldTables.class);
  private static final Duration SLICE = Duration.ofSeconds(1);

  /** How long all tables wait for an index where its own table can't be held back. */
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private final RowPublisher publisher;
  private final RelatedTables related;
  private final RowIndexes indexes;
  private final RecordTimes times;
  private final @Nullable BinlogPosition repeatsUntil;
  private final Set<CapturedTable> held = new LinkedHashSet<>();
  private @Nullable SecondReader second;

  HeldTables(RowPublisher publisher, RowIndexes indexes, RecordTimes times, ResumePlan resumption) {
    this.publisher = publisher;
    this.related = publisher.tables().related();
    this.indexes = indexes;
    this.times = times;
    this.repeatsUntil = resumption.start().repeatsUntil();
    publisher.tables().all().stream()
        .filter(table -> table.pending().held() != null)
        .forEach(held::add);
    if (resumption.kind() != ResumePlan.Kind.SAME_PLACE) {
      giveUp(resumption.start().position(), "the binlog in which its changes were waiting is gone");
    }
  }

  /**
   * Holds all of these tables from an event on, if any of them is held or lacks its index for long.
   */
  void admit(RowsEvent event, List<CapturedTable> tables, BinlogReader first) {
    boolean waits = false;
    for (CapturedTable table : tables) {
      waits |= !indexes.awaitBriefly(table) || table.pending().held() != null;
    }
    if (!waits) {
      return;
    }
    // After a failover, only the first reader knows which transactions are repeats.
    if (repeatsUntil != null && !first.position().hasReached(repeatsUntil)) {
      awaitIndexes(tables);
      return;
    }
    for (CapturedTable table : tables) {
      if (table.pending().held() == null && table.phase().isFlowing()) {
        LOG.info("{} waits for a row index, from {} on", table.name(), first.position());
        table.pending().hold(new Held(first.moment(), event.number()));
        table.pauseSnapshot();
        held.add(table);
      }
    }
  }

  private boolean awaitIndexes(Collection<CapturedTable> tables) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    return tables.stream()
        .allMatch(table -> indexes.await(table, Math.max(0, deadline - System.nanoTime())));
  }

  /** Ends the wait before DDL on a held table or on one of its ancestors. */
  void endBefore(StatementEffect ddl, BinlogPosition position) {
    if (!isHolding()) {
      return;
    }
    CascadeGraph graph = publisher.tables().foreignKeys().cascades();
    boolean concerns =
        held.stream().map(CapturedTable::name).anyMatch(ddl.touches())
            || graph.parents().stream()
                .filter(ddl.touches())
                .anyMatch(
                    parent ->
                        !Collections.disjoint(
                            related.flowing(graph.from(parent).onAnyChange()), held));
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    if (concerns && awaitIndexes(held)) {
      while (catchUp(position) && System.nanoTime() - deadline < 0) {
        LOG.debug("DDL at {} waits for the held tables", position);
      }
    }
    if (concerns) {
      giveUp(position, "DDL came while its changes were waiting for a row index");
    }
  }

  private boolean isHolding() {
    held.removeIf(table -> table.pending().held() == null);
    second = held.isEmpty() ? null : second;
    return !held.isEmpty();
  }

  /**
   * Sends held changes from before a position for a moment, and says whether there were any to
   * send.
   */
  boolean catchUp(BinlogPosition position) {
    if (!isHolding() || !held.stream().allMatch(table -> indexes.await(table, 0))) {
      return false;
    }
    SecondReader reader = second == null ? new SecondReader() : second;
    second = reader;
    try {
      BinlogScan.advance(publisher.config(), reader.decoder, position, SLICE);
    } catch (LakehopException e) {
      if (e.fault() == LakehopException.Fault.OUTAGE) {
        throw e;
      }
      giveUp(
          position,
          "the binlog in which its changes were waiting can't be read (" + Causes.summary(e) + ")");
      return true;
    }
    times.raiseTo(reader.last);
    boolean hasCaughtUp = reader.position().hasReached(position);
    for (CapturedTable table : held) {
      Held from = table.pending().held();
      if (hasCaughtUp) {
        LOG.info("{} has caught up", table.name());
        table.pending().hold(null);
      } else if (from != null && !from.from().position().hasReached(reader.position())) {
        table
            .pending()
            .hold(
                new Held(
                    new Moment(reader.position(), Math.max(reader.last + 1, from.from().micros())),
                    0));
      }
    }
    return true;
  }

  private void giveUp(BinlogPosition position, String reason) {
    isHolding();
    held.forEach(table -> table.pending().hold(null));
    held.forEach(table -> related.rowsUnknownFrom(table, position, reason));
  }

  /** Reads the binlog for the held tables. The first reader has dealt with all but their rows. */
  private final class SecondReader implements BinlogListener, BinlogReader {
    final BinlogDecoder decoder;
    long last;
    private long committedAt;
    private @Nullable Moment moment;
    private int event;

    SecondReader() {
      BinlogPosition from =
          places()
              .map(place -> place.from().position())
              .min(Comparator.naturalOrder())
              .orElseThrow();
      this.decoder = new BinlogDecoder(ResumePoint.at("", from, null), this);
    }

    private Stream<Held> places() {
      return held.stream().map(table -> table.pending().held()).filter(Objects::nonNull);
    }

    @Override
    public BinlogPosition position() {
      return decoder.position();
    }

    /**
     * A table's times go on from where the first reader left them, and never pass that reader's.
     */
    @Override
    public Moment moment() {
      if (moment == null) {
        long least =
            places()
                .map(Held::from)
                .filter(from -> position().hasReached(from.position()))
                .mapToLong(Moment::micros)
                .max()
                .orElse(0);
        last = Math.max(Math.max(least, last + 1), Math.min(committedAt, times.reached()));
        moment = new Moment(position(), last);
      }
      return moment;
    }

    @Override
    public boolean sendsTo(CapturedTable table) {
      Held from = table.pending().held();
      return from != null && from.covers(position(), event);
    }

    @Override
    public void begin(Commit commit) {
      committedAt = commit.micros();
      moment = null;
    }

    @Override
    public boolean wants(TableName table) {
      return publisher.wants(table);
    }

    @Override
    public void rows(RowsEvent rows) {
      event = rows.number();
      publisher.send(rows, publisher.unlogged().reachedBy(rows), this);
    }

    /** This reader lacks the rows of an XA transaction that was prepared before it began. */
    @Override
    public void allRowsUnknown(String reason) {
      held.forEach(table -> related.rowsUnknownFrom(table, position(), reason));
    }

    @Override
    public void rowsUnknown(TableName table, String reason) {}

    @Override
    public void openedTogether(List<TableMap> tables) {}

    @Override
    public void statement(LoggedStatement statement) {}

    @Override
    public void serverCrashed() {}
  }
}
