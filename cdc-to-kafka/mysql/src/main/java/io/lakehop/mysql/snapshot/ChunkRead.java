package io.lakehop.mysql.snapshot;

import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.TableState.KeyRange;
import io.lakehop.mysql.connect.MySqlSession;
import io.lakehop.mysql.connect.StreamedRows;
import io.lakehop.mysql.encode.EncodedFilter;
import io.lakehop.mysql.encode.EncodedRow;
import io.lakehop.mysql.encode.SnapshotEncoder;
import io.lakehop.mysql.mask.HashKey;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;

/**
 * Reads and encodes one key range of a table from a consistent snapshot, without row locks. Like
 * any query it holds the table's metadata lock, behind which DDL and then all other sessions would
 * queue. So it gives up instead of waiting when its rows are not being consumed.
 */
public final class ChunkRead extends ReadTask {
  private final SessionPool sessions;
  private final Source source;
  private final KeyRange range;
  private final CommitVisibility visibility;
  private final KeySql sql;

  /** A table to read, in chunks of {@code chunkRows} rows, or whole if that is 0. */
  public record Source(
      TableSchema schema,
      int maxRowBytes,
      long chunkRows,
      MySqlConfig config,
      RowRateLimiter limit,
      EncodedFilter filter) {
    public SnapshotEncoder encoder() {
      return new SnapshotEncoder(schema, maxRowBytes, HashKey.of(schema, config));
    }
  }

  public ChunkRead(
      SessionPool sessions,
      Source source,
      KeyRange range,
      CommitVisibility visibility,
      Runnable wake) {
    super(wake);
    this.sessions = sessions;
    this.source = source;
    this.range = range;
    this.visibility = visibility;
    this.sql = new KeySql(source.schema(), HashKey.of(source.schema(), source.config()));
  }

  @Override
  protected void read() {
    ReplicaSessions replica = sessions.replica();
    String gtids = visibility.gtids();
    TableName table = source.schema().table();
    if (replica == null || gtids == null) {
      readOnPrimary();
      return;
    }
    try {
      if (!replica.use(
          table,
          gtids,
          this::checkWanted,
          session ->
              read(
                  session,
                  () -> {
                    openSnapshot(session, table);
                    return sessions.position();
                  }))) {
        readOnPrimary();
      }
    } catch (LakehopException e) {
      if (e.fault() != LakehopException.Fault.OUTAGE) {
        throw e;
      }
      // The binlog needs no replica, so only this read waits for it.
      replica.isAway(e);
      emit(new ReadResult.Yielded());
    }
  }

  private void readOnPrimary() {
    sessions.use(
        session ->
            read(session, () -> beginSnapshot(session, visibility, source.schema().table())));
  }

  /** {@code snapshot} begins a consistent snapshot, and gives its high position. */
  private void read(MySqlSession session, Supplier<BinlogPosition> snapshot) {
    try {
      KeyRange chunk = cut(session);
      read(session, chunk, snapshot.get());
    } catch (SQLException e) {
      throw session.explain(sql.withoutBounds(e));
    }
  }

  private KeyRange cut(MySqlSession session) throws SQLException {
    if (!range.upTo().isEmpty() || source.chunkRows() == 0) {
      return range;
    }
    List<String> upTo = sql.boundary(session, range, source.chunkRows());
    if (!upTo.isEmpty()) {
      emitOrYield(new ReadResult.Split(upTo));
    }
    return new KeyRange(range.after(), upTo);
  }

  private void read(MySqlSession session, KeyRange chunk, BinlogPosition high) throws SQLException {
    SnapshotEncoder encoder = source.encoder();

    StreamedRows result = session.stream(sql.rows(chunk));
    List<EncodedRow> rows = new ArrayList<>();
    byte[] previousKey = {};
    byte[][] lastKey = {};
    int bytes = 0;
    Runnable checkWanted = this::checkWanted;
    while (result.next()) {
      source.limit().take(checkWanted);
      EncodedRow row = encoder.encode(result);
      if (!source.filter().keeps(row)) {
        checkWanted();
        continue;
      }
      if (Arrays.equals(row.key(), previousKey)) {
        throw TableProblem.duplicateKey(source.schema());
      }
      if (bytes >= BATCH_BYTES) {
        emitOrYield(new ReadResult.Rows(high, rows, sql.bound(lastKey)));
        rows = new ArrayList<>();
        bytes = 0;
      }
      previousKey = row.key();
      rows.add(row);
      bytes += row.value().length;
      if (bytes >= BATCH_BYTES) {
        lastKey = sql.keyCells(result);
      }
    }
    result.finish();
    session.execute("COMMIT");
    emit(new ReadResult.Rows(high, rows, List.of()));
  }
}
