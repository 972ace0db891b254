package io.lakehop.mysql.snapshot;

import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.process.SpillBuckets;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.mysql.binlog.BinlogScan;
import io.lakehop.mysql.connect.MySqlSession;
import io.lakehop.mysql.connect.StreamedRows;
import io.lakehop.mysql.encode.EncodedRow;
import io.lakehop.mysql.encode.SnapshotEncoder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Snapshots a table that has no key, in one pass. Without a key, changed rows can't be filtered
 * out, so the snapshot must correspond to one known binlog position.
 *
 * <p>MariaDB reports that position. On MySQL it is only known to lie between two samples, so the
 * snapshot is taken again if the table changed between them.
 */
public final class KeylessRead extends ReadTask {
  private static final long BUCKET_BYTES = Long.MAX_VALUE;

  private final SessionPool sessions;
  private final ChunkRead.Source source;
  private final CommitVisibility visibility;
  private final @Nullable Path spool;
  private volatile @Nullable Window window;
  private @Nullable BinlogPosition lastEarlyChange;

  /** The snapshot has all changes that start before {@code low}, and none from {@code high} on. */
  private record Window(BinlogPosition low, BinlogPosition high) {}

  /**
   * {@code spool} is a folder in which to collect the rows, if they must be handed over all at
   * once. This read can't be resumed, and a partial one can be discarded only from a draft.
   */
  public KeylessRead(
      SessionPool sessions,
      ChunkRead.Source source,
      CommitVisibility visibility,
      @Nullable Path spool,
      Runnable wake) {
    super(wake);
    this.sessions = sessions;
    this.source = source;
    this.visibility = visibility;
    this.spool = spool;
  }

  /** Notes a change to the table, and returns whether it is sure to be newer than the snapshot. */
  public boolean isFollowedBy(BinlogPosition change) {
    Window known = window;
    if (known != null && change.hasReached(known.high)) {
      return true;
    }
    lastEarlyChange = change;
    return false;
  }

  @Override
  public void keyChanged(byte[] key) {}

  @Override
  public boolean isOvertaken() {
    Window known = window;
    return known != null && lastEarlyChange != null && lastEarlyChange.hasReached(known.low);
  }

  @Override
  protected void read() throws IOException {
    try (SpillBuckets spooled = spool == null ? null : new SpillBuckets(spool, BUCKET_BYTES)) {
      sessions.use(
          session -> {
            try {
              read(session, spooled);
            } catch (SQLException e) {
              throw session.explain(e);
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          });
    }
  }

  private void read(MySqlSession session, @Nullable SpillBuckets spooled)
      throws SQLException, IOException {
    TableSchema schema = source.schema();
    BinlogPosition place = takeSnapshot(session).high;
    session.execute("SELECT 1 FROM " + schema.table().quoted() + " LIMIT 0");
    BinlogPosition high = session.position();

    SnapshotEncoder encoder = source.encoder();
    StreamedRows result =
        session.stream(
            SnapshotEncoder.selections(schema).stream()
                .collect(Collectors.joining(", ", "SELECT ", " FROM " + schema.table().quoted())));
    List<EncodedRow> rows = new ArrayList<>();
    int bytes = 0;
    Runnable checkWanted = this::checkWanted;
    while (result.next()) {
      source.limit().take(checkWanted);
      EncodedRow row = encoder.encode(result);
      if (!source.filter().keeps(row)) {
        checkWanted();
        continue;
      }
      if (spooled != null) {
        checkWanted();
        spooled.add(
            ByteBuffer.allocate(Integer.BYTES).putInt(row.zeroDates()).array(), row.value());
        continue;
      }
      if (bytes >= BATCH_BYTES) {
        emitOrYield(new ReadResult.KeylessRows(high, place, rows::forEach, false));
        rows = new ArrayList<>();
        bytes = 0;
      }
      rows.add(row);
      bytes += row.value().length;
    }
    result.finish();
    session.execute("COMMIT");
    emit(
        new ReadResult.KeylessRows(
            high, place, spooled == null ? rows::forEach : each -> unspool(spooled, each), true));
    // Keep the spool until its rows have been merged, after which the task is cancelled.
    while (spooled != null) {
      pause();
    }
  }

  private static void unspool(SpillBuckets spooled, Consumer<EncodedRow> each) {
    try {
      spooled.drain(
          (zeroDates, value) ->
              each.accept(new EncodedRow(new byte[0], value, ByteBuffer.wrap(zeroDates).getInt())));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Window takeSnapshot(MySqlSession session) {
    Window taken = session.isMariaDb() ? snapshotOnMariaDb(session) : snapshotOnMySql(session);
    window = taken;
    return taken;
  }

  /** The snapshot's position is exact, unless a binlog checkpoint just moved it past a commit. */
  private Window snapshotOnMariaDb(MySqlSession session) {
    while (true) {
      CommitVisibility logged = visibility.at(session.position());
      while (!logged.holds(session)) {
        pause();
      }
      session.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT");
      BinlogPosition seen = CommitVisibility.seenOnMariaDb(session);
      if (seen.hasReached(logged.low())
          && !BinlogScan.endsInCheckpoint(source.config(), logged.low(), seen)) {
        return new Window(seen, seen);
      }
      session.execute("COMMIT");
    }
  }

  private Window snapshotOnMySql(MySqlSession session) {
    BinlogPosition low = session.position();
    while (!visibility.at(low).holds(session)) {
      // If the server is never between commits, start the window at the task's own position.
      if (visibility.holds(session)) {
        low = visibility.low();
        break;
      }
      pause();
      low = session.position();
    }
    session.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT");
    return new Window(low, session.position());
  }
}
