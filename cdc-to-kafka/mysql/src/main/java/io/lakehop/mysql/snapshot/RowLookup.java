package io.lakehop.mysql.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.mysql.connect.MySqlSession;
import io.lakehop.mysql.connect.StreamedRows;
import io.lakehop.mysql.encode.EncodedRow;
import io.lakehop.mysql.encode.SnapshotEncoder;
import io.lakehop.mysql.mask.HashKey;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Reads the few rows that have given values in some indexed columns. */
public final class RowLookup extends ReadTask {
  private final SessionPool sessions;
  private final ChunkRead.Source source;
  private final CommitVisibility visibility;
  private final String query;

  /** Each of {@code values} holds a JSON value for each column. */
  public RowLookup(
      SessionPool sessions,
      ChunkRead.Source source,
      List<Column> columns,
      List<List<String>> values,
      CommitVisibility visibility,
      Runnable wake) {
    super(wake);
    this.sessions = sessions;
    this.source = source;
    this.visibility = visibility;
    this.query =
        new KeySql(source.schema(), HashKey.of(source.schema(), source.config()))
            .rowsAmong(columns, asJson(values));
  }

  /** Whether MySQL can be asked for these values. A repair's may be any text from the lake. */
  public static boolean canAsk(
      TableSchema schema, List<Column> columns, List<List<String>> values) {
    try {
      return KeySql.canLookUp(columns)
          && !new KeySql(schema, null).rowsAmong(columns, asJson(values)).isEmpty();
    } catch (IllegalStateException | UncheckedIOException unfit) {
      return false;
    }
  }

  private static List<byte[]> asJson(List<List<String>> values) {
    return values.stream()
        .map(cells -> ("[" + String.join(",", cells) + "]").getBytes(UTF_8))
        .toList();
  }

  @Override
  protected void read() {
    sessions.use(
        session -> {
          try {
            read(session);
          } catch (SQLException e) {
            throw session.explain(e);
          }
        });
  }

  private void read(MySqlSession session) throws SQLException {
    BinlogPosition high = beginSnapshot(session, visibility, source.schema().table());
    SnapshotEncoder encoder = source.encoder();
    StreamedRows result = session.stream(query);
    List<EncodedRow> rows = new ArrayList<>();
    int bytes = 0;
    while (result.next()) {
      source.limit().take(this::checkWanted);
      EncodedRow row = encoder.encode(result);
      if (!source.filter().keeps(row)) {
        continue;
      }
      rows.add(row);
      bytes += row.value().length;
      if (bytes >= BATCH_BYTES) {
        emitOrYield(new ReadResult.LookedUp(high, rows, false));
        rows = new ArrayList<>();
        bytes = 0;
      }
    }
    result.finish();
    session.execute("COMMIT");
    emit(new ReadResult.LookedUp(high, rows, true));
  }
}
