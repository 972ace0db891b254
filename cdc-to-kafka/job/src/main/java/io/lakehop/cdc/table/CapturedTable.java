package io.lakehop.cdc.table;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lakehop.cdc.lifecycle.Action;
import io.lakehop.cdc.lifecycle.LifecycleState;
import io.lakehop.cdc.progress.RecordTimes;
import io.lakehop.kafka.protocol.RowHeaders;
import io.lakehop.kafka.publish.TableProducer;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.position.Feed;
import io.lakehop.model.position.Operation;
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
import java.util.function.Supplier;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * One table in the running job: its lifecycle state, its topic, its snapshot and its counts. Only
 * {@link LifecycleRunner} changes the lifecycle state. Every change reaches the control topic with
 * the next commit, together with the rows that it accounts for.
 */
public final class CapturedTable {

  private static final String MAY_LACK_ROW =
      "two rows may have shared its configured key, which is being looked up in MySQL. A unique index on the key spares that";

  private LifecycleState lifecycle;
  private final @Nullable Feed lastFeed;
  private final SchemaHistory history;
  private @Nullable TableProducer topic;
  private @Nullable Snapshot snapshot;
  private @Nullable String servedRequest;
  private @Nullable Long owedSince;
  private long rowsRead;
  private long rowsChanged;
  private long zeroDates;
  private final SnapshotPace pace = new SnapshotPace(System::nanoTime);
  private final UncheckedKeys uncheckedKeys = new UncheckedKeys();
  private @Nullable ReadTask lookup;
  private RecentTruncates.@Nullable SentKeys sentKeys;

  private @Nullable BinlogEncoder encoder;
  private @Nullable TableMap encodedLayout;

  /** The server's answer to a schema check, kept until the binlog reader has come as far. */
  DefinitionReader.@Nullable Observation schemaCheck;

  /** Restores a table. Rows can be sent only once the lifecycle has opened its topic. */
  public CapturedTable(Config config, TableState state, SchemaHistory history) {
    this.lifecycle = LifecycleState.of(state, LifecycleState.Settings.of(config, state.table()));
    if (state.uncheckedKeys() != null) {
      uncheckedKeys.restore(state.uncheckedKeys(), state.mayLackRow() || state.read() != null);
    }
    this.lastFeed = state.feed();
    this.history = history;
    this.snapshot = state.read() == null ? null : new Snapshot(state.read());
    this.servedRequest = state.servedRequest();
    this.owedSince = state.owedSince();
    this.rowsRead = state.counts().read();
    this.rowsChanged = state.counts().changed();
    this.zeroDates = state.counts().zeroDates();
  }

  public LifecycleState lifecycle() {
    return lifecycle;
  }

  void setLifecycle(LifecycleState state) {
    lifecycle = state;
  }

  public TableName name() {
    return lifecycle.table();
  }

  public Phase phase() {
    return lifecycle.phase();
  }

  public boolean followsAt(BinlogPosition position) {
    return lifecycle.followsAt(position);
  }

  boolean isUnconfirmed() {
    return lifecycle.unconfirmedSince() != null;
  }

  public @Nullable TableSchema schema() {
    return history.last();
  }

  public SchemaHistory history() {
    return history;
  }

  public @Nullable Feed feed() {
    return topic == null ? lastFeed : topic.feed();
  }

  public TableProducer topic() {
    return requireNonNull(topic);
  }

  @Nullable Snapshot snapshot() {
    return snapshot;
  }

  /**
   * Whether a snapshot, a schema check or a key lookup is still owed for changes up to a position.
   */
  public boolean owesRowsFrom(BinlogPosition position) {
    return (snapshot != null || isUnconfirmed() || uncheckedKeys.stored() != null)
        && state().owesRowsFrom(position);
  }

  /**
   * Whether to send a change. The changelog of a table with no key begins at the position of its
   * snapshot, since the snapshot holds all earlier changes.
   */
  public boolean takesChangeAt(BinlogPosition position) {
    boolean newer = false;
    if (snapshot != null) {
      for (Snapshot.Running work : snapshot.running) {
        newer |= work.task() instanceof KeylessRead keyless && keyless.isFollowedBy(position);
      }
    }
    return newer || !topic().isDraft();
  }

  /** Notes a resync request as served, and says whether it is a new one. */
  public boolean takeRequest(ResyncRequest request) {
    boolean isNew = !request.id().equals(servedRequest);
    servedRequest = request.id();
    return isNew;
  }

  /** Called for DDL, after which an earlier answer of the server proves nothing. */
  public void discardSchemaCheck() {
    schemaCheck = null;
  }

  void attach(TableProducer newTopic) {
    topic = newTopic;
    encoder = null;
  }

  /** Sends the next records under this definition. A snapshot goes on from where it has come. */
  void define(TableDefinition definition) {
    if (history.add(definition)) {
      encoder = null;
      pauseSnapshot();
    }
    topic().useSchema(definition.schema().version());
  }

  void movePositions() {
    uncheckedKeys.moveTo(lifecycle.since());
    if (snapshot != null) {
      snapshot.cause = lifecycle.since();
    }
  }

  /** Ends the work of the phase that the table is leaving. */
  void endWork(Phase next) {
    pauseSnapshot();
    snapshot = null;
    if (!next.isFlowing()) {
      schemaCheck = null;
      uncheckedKeys.clear();
    }
  }

  void startSnapshot(Action.StartSnapshot action) {
    Snapshot due = Snapshot.due(action.cause(), action.rows());
    due.schemaVersion = requireNonNull(schema()).version();
    switch (action.start()) {
      case AT_ONCE -> {}
      case AFTER_REST -> due.notBefore = pace.restsUntil();
      case NEW_GENERATION -> due.startOffsets = topic().feed().firstOffsets();
      case SWEEP_ONLY -> {
        due.startOffsets = topic().feed().firstOffsets();
        due.remaining.clear();
      }
    }
    snapshot = due;
  }

  void restartSnapshot() {
    pauseSnapshot();
    snapshot = Snapshot.due(requireNonNull(snapshot).cause, snapshot.rowsEstimated);
  }

  /** Cancels the tasks that are reading the table. Their ranges are taken up again later. */
  void pauseSnapshot() {
    lookup = null;
    if (snapshot != null) {
      snapshot.cancel();
    }
  }

  void endRest() {
    pace.endRest(snapshot);
  }

  void finishSnapshot(boolean repeats) {
    Snapshot finished = requireNonNull(snapshot);
    pace.restAfter(finished, !topic().isLoaded());
    topic().finishBackfill(repeats ? finished.schemaVersion : Integer.MAX_VALUE);
    topic().finishLoad();
  }

  public BinlogEncoder encoder(TableMap layout, ServerText server, MySqlConfig config) {
    if (encoder == null || !layout.equals(encodedLayout)) {
      TableSchema schema = requireNonNull(schema());
      encoder =
          new BinlogEncoder(
              schema, layout.columns(), topic().maxRowBytes(), server, HashKey.of(schema, config));
      encodedLayout = layout;
    }
    return encoder;
  }

  public List<Header> headers(Operation operation, BinlogPosition position, long micros) {
    return RowHeaders.of(operation, position, micros, requireNonNull(schema()).version());
  }

  UncheckedKeys uncheckedKeys() {
    return uncheckedKeys;
  }

  /** Tells a key lookup of the keys that change, as the snapshot's tasks are told. */
  void watch(@Nullable ReadTask task) {
    lookup = task;
  }

  boolean isWatchedBy(ReadTask task) {
    return task.equals(lookup);
  }

  void noteKeysIn(RecentTruncates.@Nullable SentKeys keys) {
    sentKeys = keys;
  }

  /** Sends the rows of a task, except for keys that have changed since the task began. */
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

  public void sendChange(EncodedRow row, List<Header> headers) {
    noteKey(row.key());
    changed(row.key(), row.value(), headers);
    zeroDates += row.zeroDates();
  }

  /** Sends a mirror's row under a key that it did not have before. */
  public void sendInsert(
      EncodedRow row, BinlogPosition position, long micros, List<Header> headers) {
    if (!history.keyIsUnique()) {
      uncheckedKeys.take(row.key(), here(position, micros));
    }
    sendChange(row, headers);
  }

  /** Sends the tombstone for a key that a mirror's row no longer has. */
  public void sendDelete(byte[] key, BinlogPosition position, long micros, List<Header> headers) {
    uncheckedKeys.giveUp(
        key,
        here(position, micros),
        snapshot != null && !snapshot.remaining.isEmpty() && !history.keyIsUnique());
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

  public void sendDelete(byte[] key, List<Header> headers) {
    changed(key, null, headers);
  }

  void sendDeletedKey(int partition, byte[] key, List<Header> headers) {
    topic().send(partition, key, null, headers);
    rowsChanged++;
  }

  private void changed(byte[] key, byte @Nullable [] value, List<Header> headers) {
    topic().send(key, value, headers);
    rowsChanged++;
    if (snapshot != null) {
      snapshot.running.forEach(work -> work.task().keyChanged(key));
    }
    if (lookup != null) {
      lookup.keyChanged(key);
    }
  }

  private TableState state() {
    boolean mayLackRow = phase() == Phase.LIVE && uncheckedKeys.mayLackRow();
    return new TableState(
        name(),
        mayLackRow ? Phase.STALE : phase(),
        mayLackRow ? MAY_LACK_ROW : lifecycle.note(),
        feed(),
        lifecycle.since(),
        lifecycle.unconfirmedSince(),
        snapshot == null ? null : snapshot.stored(lifecycle.repeatAt()),
        new TableState.Counts(rowsRead, rowsChanged, zeroDates),
        servedRequest,
        owedSince,
        uncheckedKeys.stored(),
        lifecycle.problem());
  }

  /** The state for the control topic. The transaction must have been flushed. */
  public TableState stateToSend() {
    owedSince =
        phase() == Phase.LIVE || phase() == Phase.RETIRED
            ? null
            : requireNonNullElse(owedSince, System.currentTimeMillis());
    return state();
  }
}
