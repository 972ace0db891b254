package io.lakehop.mysql.snapshot;

import static java.util.Objects.requireNonNull;

import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.TableState.KeyRange;
import io.lakehop.mysql.connect.MySqlSession;
import io.lakehop.mysql.mask.HashKey;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Splits a table into key ranges, so that a slow reader holds the metadata lock only briefly. */
public final class ChunkSplitter {
  private final MySqlSession session;
  private final KeySql sql;
  private final long rows;
  private @Nullable KeyRange rest = KeyRange.ALL;

  /** The key must have an index. */
  public ChunkSplitter(
      MySqlSession session, TableSchema schema, @Nullable HashKey hashKey, long rows) {
    this.session = session;
    this.sql = new KeySql(schema, hashKey);
    this.rows = rows;
  }

  public boolean hasNext() {
    return rest != null;
  }

  /** The WHERE clause of the next range, or empty text if that is the whole table. */
  public String next() throws SQLException {
    KeyRange open = requireNonNull(rest);
    List<String> upTo = sql.boundary(session, open, rows);
    rest = upTo.isEmpty() ? null : new KeyRange(upTo, List.of());
    return sql.where(new KeyRange(open.after(), upTo));
  }
}
