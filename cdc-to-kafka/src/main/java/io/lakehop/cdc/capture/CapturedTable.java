package io.lakehop.cdc.capture;

import static java.util.Objects.requireNonNull;

import io.lakehop.cdc.binlog.TableMap;
import io.lakehop.cdc.conceal.HashKey;
import io.lakehop.cdc.encode.BinlogEncoder;
import io.lakehop.cdc.encode.EncodedRow;
import io.lakehop.cdc.encode.ServerText;
import io.lakehop.cdc.publish.TableTopic;
import io.lakehop.cdc.publish.Transaction;
import io.lakehop.cdc.snapshot.KeylessRead;
import io.lakehop.contract.config.MySqlConfig;
import io.lakehop.contract.error.TableProblem;
import io.lakehop.contract.wire.BinlogPosition;
import io.lakehop.contract.wire.Feed;
import io.lakehop.contract.wire.ResyncRequest;
import io.lakehop.contract.wire.RowHeaders;
import io.lakehop.contract.wire.TableName;
import io.lakehop.contract.wire.TableSchema;
import io.lakehop.contract.wire.TableState;
import io.lakehop.contract.wire.TableState.Phase;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.LongSupplier;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One table's state in hop 1. Every change to it reaches Kafka with the next commit. */
final class CapturedTable {
  private static final Logger LOG = LoggerFactory.getLogger(CapturedTable.class);
  private static final long LEAST_PAUSE = Duration.ofSeconds(2).toNanos();
  private static final int PAUSE_PER_READ_TIME = 10;

  private final TableName name;
  private Phase phase;
  private @Nullable String note;
  private @Nullable Feed lastFeed;
  private @Nullable TableSchema schema;
  private @Nullable TableTopic topic;
  private @Nullable TableRead read;
  private BinlogPosition since;
  private @Nullable String servedRequest;
  private long rowsRead;
  private long rowsChanged;
  private long zeroDates;
  private long restsUntil = System.nanoTime();
  private @Nullable TableState published;
  private @Nullable BinlogEncoder encoder;
  private @Nullable TableMap encodedLayout;

  /** Restores a table. A flowing one is unusable until it is {@link #attach}ed. */
  CapturedTable(TableState state, @Nullable TableSchema schema) {
    this.name = state.table();
    this.phase = state.phase();
    this.note = state.note();
    this.lastFeed = state.feed();
    this.schema = schema;
    this.read = state.read() == null ? null : new TableRead(state.read());
    this.since = state.since();
    this.servedRequest = state.servedRequest();
    this.rowsRead = state.counts().read();
    this.rowsChanged = state.counts().changed();
    this.zeroDates = state.counts().zeroDates();
  }

  static CapturedTable unknown(TableName name, BinlogPosition now) {
    return new CapturedTable(
        new TableState(
            name, Phase.RETIRED, null, null, now, null, new TableState.Counts(0, 0, 0), null),
        null);
  }

  TableName name() {
    return name;
  }

  Phase phase() {
    return phase;
  }

  String note() {
    return Objects.requireNonNullElse(note, "");
  }

  @Nullable TableSchema schema() {
    return schema;
  }

  @Nullable Feed feed() {
    return topic == null ? lastFeed : topic.feed();
  }

  TableTopic topic() {
    return requireNonNull(topic);
  }

  @Nullable TableRead read() {
    return read;
  }

  /** Whether what happens at this position is newer than the definition that we hold. */
  boolean isCurrentAt(BinlogPosition position) {
    return position.hasReached(since);
  }

  boolean followsAt(BinlogPosition position) {
    return phase.isFlowing() && isCurrentAt(position);
  }

  /**
   * Whether to send a change. The changelog of a table with no key begins at the place where its
   * rows were read, since they hold all before it.
   */
  boolean takesChangeAt(BinlogPosition position) {
    boolean newer = false;
    if (read != null) {
      for (TableRead.Running work : read.running) {
        newer |= work.task() instanceof KeylessRead keyless && keyless.isFollowedBy(position);
      }
    }
    return newer || !topic().isDraft();
  }

  void attach(TableSchema newSchema, TableTopic newTopic) {
    schema = newSchema;
    topic = newTopic;
    encoder = null;
  }

  /** Skips the binlog up to where the table's definition is about to be taken. */
  void redefineAt(BinlogPosition position) {
    since = position;
  }

  void restart(TableRead newRead, Phase newPhase, @Nullable String reason) {
    enter(newPhase, reason);
    read = newRead;
  }

  /** Ends the tasks that are reading it. Their ranges are taken up again later. */
  void pauseRead() {
    if (read != null) {
      read.cancel();
    }
  }

  /** A read that has not started covers the new cause too. One that has is followed by another. */
  void readAgain(BinlogPosition cause, String reason, LongSupplier rowsEstimated) {
    if (read == null) {
      long rows = rowsEstimated.getAsLong();
      enter(Phase.STALE, reason);
      read = TableRead.due(cause, rows);
      read.notBefore = restsUntil;
    } else if (read.isUntouched()) {
      read.startOffsets = List.of();
    } else if (read.again == null) {
      read.again = cause;
      note = reason;
    }
  }

  /** Rests ten times as long as the read took, so that repeated causes can't swamp MySQL. */
  void finishRead() {
    TableRead finished = requireNonNull(read);
    String reason = note;
    long now = System.nanoTime();
    restsUntil = now + Math.max(LEAST_PAUSE, PAUSE_PER_READ_TIME * (now - finished.startedAt));
    topic().finishDraft();
    enter(Phase.LIVE, null);
    if (finished.again != null) {
      readAgain(finished.again, String.valueOf(reason), () -> finished.rowsRead);
    }
  }

  void block(String problem) {
    enter(Phase.BLOCKED, problem);
  }

  void retire(String reason) {
    enter(Phase.RETIRED, reason);
  }

  void served(ResyncRequest request) {
    servedRequest = request.id();
  }

  private void enter(Phase newPhase, @Nullable String reason) {
    LOG.info("{} is {}{}", name, newPhase, reason == null ? "" : ": " + reason);
    pauseRead();
    read = null;
    phase = newPhase;
    note = reason;
  }

  BinlogEncoder encoder(TableMap layout, ServerText server, MySqlConfig config) {
    if (encoder == null || !layout.equals(encodedLayout)) {
      encoder =
          new BinlogEncoder(
              requireNonNull(schema),
              layout.columns(),
              topic().maxRowBytes(),
              server,
              HashKey.of(schema, config));
      encodedLayout = layout;
    }
    return encoder;
  }

  List<Header> headers(RowHeaders.Operation operation, BinlogPosition position, long sourceTime) {
    return RowHeaders.of(operation, position, sourceTime, requireNonNull(schema).version());
  }

  void sendRead(EncodedRow row, List<Header> headers) {
    topic().send(row.key(), row.value(), headers);
    rowsRead++;
    zeroDates += row.zeroDates();
  }

  void sendChange(EncodedRow row, List<Header> headers) {
    changed(row.key(), row.value(), headers);
    zeroDates += row.zeroDates();
  }

  void sendDelete(byte[] key, List<Header> headers) {
    changed(key, null, headers);
  }

  /** A changelog's update, or its delete if there is no row after. */
  void sendWithBefore(EncodedRow before, @Nullable EncodedRow after, List<Header> headers) {
    long bytes =
        (long) before.key().length
            + before.value().length
            + (after == null ? 0 : after.value().length);
    if (bytes > topic().maxRowBytes()) {
      throw new TableProblem(
          "An update takes %,d bytes as JSON, with the row before it, and its topic takes %,d. Shrink or delete the row, then run %s."
              .formatted(bytes, topic().maxRowBytes(), name.resyncCommand()));
    }
    List<Header> all = RowHeaders.withBefore(headers, before.value());
    if (after == null) {
      sendDelete(before.key(), all);
    } else {
      sendChange(after, all);
    }
  }

  void sendLeftover(int partition, byte[] key, List<Header> headers) {
    topic().send(partition, key, null, headers);
    rowsChanged++;
  }

  private void changed(byte[] key, byte @Nullable [] value, List<Header> headers) {
    topic().send(key, value, headers);
    rowsChanged++;
    if (read != null) {
      read.running.forEach(work -> work.task().keyChanged(key));
    }
  }

  TableState state() {
    return new TableState(
        name,
        phase,
        note,
        feed(),
        since,
        read == null ? null : read.stored(),
        new TableState.Counts(rowsRead, rowsChanged, zeroDates),
        servedRequest);
  }

  /** Writes the state if it changed. The transaction must have been flushed. */
  void publish(Transaction transaction) {
    TableState state = state();
    if (!state.equals(published)) {
      transaction.send(state);
      published = state;
    }
  }
}
