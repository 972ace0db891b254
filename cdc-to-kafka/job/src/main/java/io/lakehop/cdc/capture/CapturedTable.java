package io.lakehop.cdc.capture;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lakehop.kafka.protocol.RowHeaders;
import io.lakehop.kafka.publish.KafkaTransaction;
import io.lakehop.kafka.publish.TableProducer;
import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.error.Problem;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.position.Feed;
import io.lakehop.model.position.Operation;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.ResyncRequest;
import io.lakehop.model.state.TableState;
import io.lakehop.model.state.TableState.Phase;
import io.lakehop.mysql.binlog.TableMap;
import io.lakehop.mysql.encode.BinlogEncoder;
import io.lakehop.mysql.encode.EncodedRow;
import io.lakehop.mysql.encode.ServerText;
import io.lakehop.mysql.mask.HashKey;
import io.lakehop.mysql.schema.TableDefinition;
import io.lakehop.mysql.snapshot.KeylessRead;
import io.lakehop.mysql.snapshot.ReadTask;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One table's state in hop 1. Every change to it reaches Kafka with the next commit. */
final class CapturedTable {
  private static final Logger LOG = LoggerFactory.getLogger(CapturedTable.class);
  private static final String MAY_LACK_ROW =
      "two rows may have shared its configured key, which is being looked up in MySQL. A unique index on the key spares that";

  private final TableName name;
  private Phase phase;
  private @Nullable String note;
  private @Nullable Problem problem;
  private @Nullable Feed lastFeed;
  private final SchemaHistory history;
  private @Nullable TableProducer topic;
  private @Nullable TableRead read;
  private BinlogPosition since;
  private @Nullable BinlogPosition unconfirmedSince;
  private int misfitVersion;
  private @Nullable String servedRequest;
  private @Nullable Long owedSince;
  private long rowsRead;
  private long rowsChanged;
  private long zeroDates;
  private final ReadPace pace = new ReadPace();
  private final UncheckedKeys uncheckedKeys = new UncheckedKeys();
  private @Nullable ReadTask lookup;
  private Truncations.@Nullable SentKeys sentKeys;
  private @Nullable TableState published;
  private @Nullable BinlogEncoder encoder;
  private @Nullable TableMap encodedLayout;

  /** Restores a table. A flowing one is unusable until it is {@link #attach}ed. */
  CapturedTable(TableState state, SchemaHistory history) {
    this.name = state.table();
    boolean mayLackRow = state.mayLackRow();
    this.phase = mayLackRow ? Phase.LIVE : state.phase();
    this.note = mayLackRow ? null : state.note();
    if (state.uncheckedKeys() != null) {
      uncheckedKeys.restore(state.uncheckedKeys(), mayLackRow || state.read() != null);
    }
    this.problem = state.problem();
    this.lastFeed = state.feed();
    this.history = history;
    this.unconfirmedSince = state.unconfirmedSince();
    this.read = state.read() == null ? null : new TableRead(state.read());
    this.since = state.since();
    this.servedRequest = state.servedRequest();
    this.owedSince = state.owedSince();
    this.rowsRead = state.counts().read();
    this.rowsChanged = state.counts().changed();
    this.zeroDates = state.counts().zeroDates();
  }

  static CapturedTable unknown(TableName name, BinlogPosition now) {
    return new CapturedTable(TableState.unknown(name, now), new SchemaHistory(List.of(), null));
  }

  TableName name() {
    return name;
  }

  Phase phase() {
    return phase;
  }

  @Nullable Problem problem() {
    return problem;
  }

  @Nullable TableSchema schema() {
    return history.last();
  }

  SchemaHistory history() {
    return history;
  }

  @Nullable Feed feed() {
    return topic == null ? lastFeed : topic.feed();
  }

  TableProducer topic() {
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

  void attach(TableProducer newTopic) {
    topic = newTopic;
    encoder = null;
  }

  /** Its next records are of this definition. A read goes on from where it has come. */
  void define(TableDefinition definition) {
    if (history.add(definition)) {
      encoder = null;
      pauseRead();
    }

    topic().useSchema(definition.schema().version());
  }

  /** Skips the binlog up to where the table's definition was taken from the server. */
  void redefineAt(BinlogPosition position) {
    since = position;
    unconfirmedSince = null;
  }

  /** Has its schema checked against the server. No read starts until then. */
  void doubt(BinlogPosition position) {
    if (unconfirmedSince == null && phase.isFlowing()) {
      unconfirmedSince = position;
    }
  }

  boolean isInDoubt() {
    return unconfirmedSince != null;
  }

  void confirm() {
    unconfirmedSince = null;
    note = phase == Phase.LIVE ? null : note;
  }

  /** Its changes flow, but no run can call it caught up. */
  void awaitLock() {
    if (phase == Phase.LIVE && isInDoubt()) {
      note = "another session has it locked in MySQL, and its definition is yet to be checked";
    }
  }

  /** Notes that a row did not fit its schema, and says whether one had not before. */
  boolean misfitsAgain() {
    int before = misfitVersion;
    misfitVersion = requireNonNull(schema()).version();
    return before == misfitVersion && !isInDoubt();
  }

  /** Puts a place in another binlog for each that it holds. */
  void moveTo(BinlogPosition position) {
    uncheckedKeys.moveTo(position);
    redefineAt(position);
    if (read != null) {
      read.cause = position;
      read.again = read.again == null ? null : position;
    }
  }

  void restart(TableRead newRead, @Nullable String reason) {
    enter(topic().isLoaded() ? Phase.STALE : Phase.LOADING, reason);
    read = newRead;
    newRead.schemaVersion = requireNonNull(schema()).version();
  }

  /** For when the ranges that a read has left may no longer be the rows that it has not sent. */
  void restartRunningRead() {
    if (read != null && !read.remaining.isEmpty()) {
      pauseRead();
      read = TableRead.due(read.cause, read.rowsEstimated);
    }
  }

  /** It has no row to read. A mirror's earlier keys are left to delete from its topic. */
  void truncated(BinlogPosition position) {
    uncheckedKeys.clear();
    topic().finishLoad();
    List<Long> start = topic().feed().firstOffsets();
    if (topic().mode() == Mode.MIRROR && start.stream().anyMatch(offset -> offset > 0)) {
      restart(
          TableRead.sweep(position, start), "it was truncated, and its topic is yet to be cleared");
    } else {
      enter(Phase.LIVE, null);
    }
  }

  /** Ends the tasks that are reading it. Their ranges are taken up again later. */
  void pauseRead() {
    lookup = null;
    if (read != null) {
      read.cancel();
      read.source = null;
    }
  }

  /** A read that has not started covers the new cause too. One that has is followed by another. */
  void readAgain(BinlogPosition cause, String reason, LongSupplier rowsEstimated, long mostRows) {
    if (read == null) {
      long rows = rowsEstimated.getAsLong();
      if (rows > mostRows) {
        block(Resyncs.tooLarge(name, rows, reason));
        return;
      }
      restart(TableRead.due(cause, rows), reason);
      requireNonNull(read).notBefore = pace.restsUntil();
    } else if (read.isUntouched()) {
      read.startOffsets = List.of();
    } else if (read.again == null) {
      read.again = cause;
      note = reason;
    }
  }

  void endRest() {
    pace.endRest(read);
  }

  void finishRead(long mostRows) {
    TableRead finished = requireNonNull(read);
    String reason = note;
    pace.restAfter(finished, !topic().isLoaded());
    topic().finishBackfill(finished.again == null ? Integer.MAX_VALUE : finished.schemaVersion);
    topic().finishLoad();
    enter(Phase.LIVE, null);
    if (finished.again != null) {
      readAgain(
          finished.again,
          String.valueOf(reason),
          () -> finished.rowsRead,
          topic().mode() == Mode.MIRROR ? mostRows : Long.MAX_VALUE);
    }
  }

  void block(Problem cause) {
    enter(Phase.BLOCKED, cause.message());
    problem = cause;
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
    problem = null;
    if (!newPhase.isFlowing()) {
      unconfirmedSince = null;
      uncheckedKeys.clear();
    }
  }

  BinlogEncoder encoder(TableMap layout, ServerText server, MySqlConfig config) {
    if (encoder == null || !layout.equals(encodedLayout)) {
      TableSchema schema = requireNonNull(schema());
      encoder =
          new BinlogEncoder(
              schema, layout.columns(), topic().maxRowBytes(), server, HashKey.of(schema, config));
      encodedLayout = layout;
    }
    return encoder;
  }

  List<Header> headers(Operation operation, BinlogPosition position, long micros) {
    return RowHeaders.of(operation, position, micros, requireNonNull(schema()).version());
  }

  UncheckedKeys uncheckedKeys() {
    return uncheckedKeys;
  }

  /** Has a lookup, besides the tasks of its read, hear of the keys that change. */
  void watch(@Nullable ReadTask task) {
    lookup = task;
  }

  boolean isWatchedBy(ReadTask task) {
    return task.equals(lookup);
  }

  void noteKeysIn(Truncations.@Nullable SentKeys keys) {
    sentKeys = keys;
  }

  /** Sends those of a task's rows whose keys have not changed since it began. */
  void sendRead(List<EncodedRow> rows, ReadTask task, BinlogPosition position, RecordTimes times) {
    List<Header> headers = headers(Operation.READ, position, times.ofRead());
    for (EncodedRow row : rows) {
      if (task.isUnchanged(row.key())) {
        sendRead(row, headers);
      }
    }
  }

  void sendRead(EncodedRow row, List<Header> headers) {
    noteKey(row.key());
    topic().send(row.key(), row.value(), headers);
    rowsRead++;
    zeroDates += row.zeroDates();
  }

  void sendChange(EncodedRow row, List<Header> headers) {
    noteKey(row.key());
    changed(row.key(), row.value(), headers);
    zeroDates += row.zeroDates();
  }

  /** A mirror's row takes a key. */
  void sendInsert(EncodedRow row, BinlogPosition position, long micros, List<Header> headers) {
    if (!history.keyIsUnique()) {
      uncheckedKeys.take(row.key(), here(position, micros));
    }
    sendChange(row, headers);
  }

  /** A mirror's row gives a key up. */
  void sendDelete(byte[] key, BinlogPosition position, long micros, List<Header> headers) {
    uncheckedKeys.giveUp(
        key,
        here(position, micros),
        read != null && !read.remaining.isEmpty() && !history.keyIsUnique());
    sendDelete(key, headers);
  }

  private Supplier<TableState.UncheckedKeys> here(BinlogPosition position, long micros) {
    return () -> new TableState.UncheckedKeys(position, micros / 1000, topic().feed().endOffsets());
  }

  private void noteKey(byte[] key) {
    if (sentKeys != null) {
      sentKeys.add(key);
    }
  }

  void sendDelete(byte[] key, List<Header> headers) {
    changed(key, null, headers);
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
    if (lookup != null) {
      lookup.keyChanged(key);
    }
  }

  TableState state() {
    boolean doubted = phase == Phase.LIVE && uncheckedKeys.mayLackRow();
    return new TableState(
        name,
        doubted ? Phase.STALE : phase,
        doubted ? MAY_LACK_ROW : note,
        feed(),
        since,
        unconfirmedSince,
        read == null ? null : read.stored(),
        new TableState.Counts(rowsRead, rowsChanged, zeroDates),
        servedRequest,
        owedSince,
        uncheckedKeys.stored(),
        problem);
  }

  /** Writes the state if it changed. The transaction must have been flushed. */
  void publish(KafkaTransaction transaction) {
    owedSince =
        phase == Phase.LIVE || phase == Phase.RETIRED
            ? null
            : requireNonNullElse(owedSince, System.currentTimeMillis());
    TableState state = state();
    if (!state.equals(published)) {
      transaction.send(state);
      published = state;
    }
  }
}
