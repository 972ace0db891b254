package io.lakehop.mysql.connect;

import static java.util.Objects.requireNonNull;

import com.mysql.cj.exceptions.CJException;
import com.mysql.cj.jdbc.exceptions.SQLExceptionsMapping;
import com.mysql.cj.protocol.Resultset;
import com.mysql.cj.protocol.ResultsetRows;
import com.mysql.cj.result.Row;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** A query's rows as they arrive. It bypasses JDBC's getters, which take a lock for every cell. */
public final class StreamedRows implements TextRow {
  private final Statement statement;
  private final ResultsetRows rows;
  private @Nullable Row row;

  StreamedRows(Connection connection, String sql) throws SQLException {
    this.statement = connection.createStatement();
    statement.setEscapeProcessing(false);
    statement.setFetchSize(Integer.MIN_VALUE);
    try {
      this.rows = ((Resultset) statement.executeQuery(sql)).getRows();
    } catch (SQLException e) {
      statement.close();
      throw e;
    }
  }

  public boolean next() throws SQLException {
    try {
      row = rows.next();
      return row != null;
    } catch (CJException e) {
      throw SQLExceptionsMapping.translateException(e);
    }
  }

  @Override
  public byte @Nullable [] cell(int column) {
    return requireNonNull(row).getBytes(column);
  }

  /** Reads all remaining rows first, so after a failure drop the connection instead. */
  public void finish() throws SQLException {
    statement.close();
  }
}
