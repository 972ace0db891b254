package io.lakehop.cdc.table;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lakehop.cdc.lifecycle.Action;
import io.lakehop.cdc.lifecycle.LifecycleState;
import io.lakehop.kafka.protocol.RowHeaders;
import io.lakehop.kafka.publish.TableProducer;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.position.Feed;
import io.lakehop.model.position.Operation;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.KnownRows;
import io.lakehop.model.state.OwedWork.Lookup;
import io.lakehop.model.state.ResyncRequest;
import io.lakehop.model.state.TableState;
import io.lakehop.model.state.TableState.Phase;
import io.lakehop.mysql.binlog.TableMap;
import io.lakehop.mysql.encode.BinlogEncoder;
import io.lakehop.mysql.encode.EncodedRow;
import io.lakehop.mysql.encode.RowCells;
import io.lakehop.mysql.encode.ServerText;
import io.lakehop.mysql.mask.HashKey;
import io.lakehop.mysql.schema.TableDefinition;
import io.lakehop.mysql.snapshot.KeylessRead;
import io.lakehop.mysql.snapshot.ReadTask;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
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
  private final PendingWork pending;
  private final CurrentRows rows;

  /** The tasks, outside a snapshot, that must hear of the keys that change. */
  private final List<ReadTask> lookups = new ArrayList<>();

  private RecentTruncates.@Nullable SentKeys sentKeys;

  private @Nullable BinlogEncoder encoder;
  private @Nullable TableMap encodedLayout;
  private @Nullable RowCells cells;

  /** The server's answer to a schema check, kept until the binlog reader has come as far. */
  DefinitionReader.@Nullable Observation schemaCheck;

  /** Restores a table. Rows can be sent only once the lifecycle has opened its topic. */
  public CapturedTable(Config config, TableState state, SchemaHistory history) {
    this.lifecycle = LifecycleState.of(state, LifecycleState.Settings.of(config, state.table()));
    if (state.uncheckedKeys() != null) {
      uncheckedKeys.restore(state.uncheckedKeys(), state.mayLackRow() || state.read() != null);
    }
    this.lastFeed = state.feed();
    this.pending = new PendingWork(state.owed());
    this.rows = new CurrentRows(requireNonNullElse(state.knownRows(), KnownRows.NONE));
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

  public boolean isUnconfirmed() {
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

  public PendingWork pending() {
    return pending;
  }

  public CurrentRows rows() {
    return rows;
  }

  public boolean hasSnapshot() {
    return snapshot != null;
  }

  public boolean hasRowsToRead() {
    return snapshot != null && !snapshot.remaining.isEmpty();
  }

  public boolean hasBegunReading() {
    return snapshot != null && snapshot.progress() == LifecycleState.Progress.READING;
  }

  /** Whether rows from MySQL must wait, since no task could hear of all changes to them. */
  public boolean isWaitingForIndex() {
    return pending.held() != null || rows.isBeingIndexed();
  }

  /** The offsets from which all records of the topic are true rows. Null if rows changed unseen. */
  public @Nullable List<Long> trustedFrom() {
    if (topic == null || !phase().isFlowing()) {
      return null;
    }
    if (topic.mode() == Mode.CHANGELOG) {
      return rows.from();
    }
    if (snapshot == null) {
      return topic.firstOffsets();
    }
    return lifecycle.repeatAt() != null || snapshot.startOffsets.isEmpty()
        ? null
        : snapshot.startOffsets;
  }

  /** Whether a snapshot, a check or other work is still owed for changes up to a position. */
  public boolean owesRowsFrom(BinlogPosition position) {
    return (snapshot != null
            || isUnconfirmed()
            || uncheckedKeys.stored() != null
            || pending.stored() != null)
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
    cells = null;
  }

  /** Sends the next records under this definition. A snapshot goes on from where it has come. */
  void define(TableDefinition definition) {
    if (history.add(definition)) {
      encoder = null;
      cells = null;
      pauseSnapshot();
    }
    topic().useSchema(definition.schema().version());
  }

  void movePositions() {
    uncheckedKeys.moveTo(lifecycle.since());
    pending.moveTo(lifecycle.since());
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
      pending.clear();
      rows.forget();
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
  public void pauseSnapshot() {
    stopLookups();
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
    topic().finishLoad();
    rows.complete();
    if (pending.fillVersion() == 0) {
      topic().finishBackfill(repeats ? finished.schemaVersion : Integer.MAX_VALUE);
      if (topic().mode() == Mode.MIRROR) {
        rows.dropDefaults();
      }
    }
  }

  /** Ends a mirror's fill: every row was sent in the present version, or is about to be read. */
  public void finishFill() {
    pending.fill(0, null);
    if (snapshot == null) {
      topic().finishBackfill(Integer.MAX_VALUE);
      rows.dropDefaults();
    }
  }

  public RowCells cells() {
    if (cells == null) {
      cells = new RowCells(requireNonNull(schema()), topic().maxRowBytes());
    }
    return cells;
  }

  /** The lookup of the row that has a key. */
  public Lookup lookupOf(byte[] key) {
    List<Integer> columns = Column.ids(requireNonNull(schema()).keyColumns());
    return new Lookup(columns, List.of(RowCells.split(key, columns.size())));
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

  /** Tells a lookup of the keys that change, as the snapshot's tasks are told. */
  public void watch(ReadTask task) {
    lookups.add(task);
  }

  void stopLookups() {
    lookups.clear();
  }

  public void unwatch(ReadTask task) {
    lookups.remove(task);
  }

  public boolean isWatchedBy(ReadTask task) {
    return lookups.contains(task);
  }

  /** Tells every task that is reading the table. */
  public void tell(Consumer<ReadTask> news) {
    if (snapshot != null) {
      snapshot.running.forEach(work -> news.accept(work.task()));
    }
    lookups.forEach(news);
  }

  void noteKeysIn(RecentTruncates.@Nullable SentKeys keys) {
    sentKeys = keys;
  }

  public void sendRead(EncodedRow row, List<Header> headers) {
    noteKey(row.key());
    send(row.key(), row.value(), headers);
    rowsRead++;
    zeroDates += row.zeroDates();
  }

  /** Sends a row that has not changed, under the present schema. */
  public void sendAgain(EncodedRow row, List<Header> headers) {
    send(row.key(), row.value(), headers);
    rowsChanged++;
  }

  public void sendChange(EncodedRow row, List<Header> headers) {
    noteKey(row.key());
    changed(row.key(), row.value(), headers);
    zeroDates += row.zeroDates();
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
    rows.put(key, null, headers, requireNonNull(schema()));
    rowsChanged++;
  }

  private void send(byte[] key, byte @Nullable [] value, List<Header> headers) {
    topic().send(key, value, headers);
    rows.put(key, value, headers, requireNonNull(schema()));
  }

  private void changed(byte[] key, byte @Nullable [] value, List<Header> headers) {
    send(key, value, headers);
    rowsChanged++;
    if (snapshot != null || !lookups.isEmpty()) {
      tell(task -> task.keyChanged(key));
    }
  }

  /** Why a table that the lifecycle takes for live does not equal MySQL yet; null if it does. */
  private @Nullable String whyStale() {
    if (phase() != Phase.LIVE) {
      return null;
    }
    return pending.isStale(requireNonNull(feed()).isBackfilling())
        ? pending.note()
        : uncheckedKeys.mayLackRow() ? MAY_LACK_ROW : null;
  }

  private TableState state() {
    String whyStale = whyStale();
    String obstacle = snapshot == null ? null : snapshot.obstacle;
    return new TableState(
        name(),
        whyStale == null ? phase() : Phase.STALE,
        whyStale != null ? whyStale : obstacle != null ? obstacle : lifecycle.note(),
        feed(),
        lifecycle.since(),
        lifecycle.unconfirmedSince(),
        snapshot == null ? null : snapshot.stored(lifecycle.repeatAt()),
        new TableState.Counts(rowsRead, rowsChanged, zeroDates),
        servedRequest,
        owedSince,
        uncheckedKeys.stored(),
        pending.stored(),
        rows.stored(),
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
