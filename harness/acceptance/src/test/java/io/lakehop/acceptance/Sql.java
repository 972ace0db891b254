package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.lakehop.flink.local.LocalFlink;
import io.lakehop.model.config.Config;
import io.lakehop.sql.session.Script;
import io.lakehop.sql.session.Session;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.flink.types.Row;

/**
 * A session of {@code lakehop sql} in this process, for statements that need neither mysql-cdc nor
 * the Hive dialect.
 */
final class Sql implements AutoCloseable, Session.Printer {
  private final LocalFlink flink;
  private final Session session;
  private List<String> columns = List.of();
  private List<List<String>> rows = List.of();

  Sql(Mirror mirror) {
    Config config = mirror.read();
    this.flink = LocalFlink.forQueries(config.forQueries(), mirror.folder);
    this.session = new Session(config.forQueries(), () -> config, flink, false, this);
  }

  /** Runs statements, and gives the rows of the last query with their cells joined by bars. */
  List<String> run(String script) {
    try {
      for (Script.Statement statement : Script.split(script)) {
        session.run(statement);
      }
    } catch (Exception e) {
      throw new AssertionError(Session.explain(e), e);
    }
    return new Contents(columns, rows).lines();
  }

  void assertRefuses(String statement, String message) {
    Throwable failure = catchThrowable(() -> session.run(Script.split(statement).get(0)));
    assertThat(failure).as(statement).isNotNull();
    assertThat(Session.explain(failure)).as(statement).contains(message);
  }

  /**
   * Asserts that a table has the expected columns' names and rows. The values' spelling tells most
   * types apart.
   */
  void assertHolds(String table, Contents expected) {
    run("SELECT * FROM " + table);
    assertThat(columns)
        .as(table)
        .isEqualTo(
            expected.columns().stream()
                .map(column -> column.substring(0, column.lastIndexOf(' ')))
                .toList());
    new Contents(expected.columns(), rows).assertEqualTo(expected, table);
  }

  @Override
  public boolean print(List<String> names, boolean changes, Iterator<Row> result) {
    columns = names;
    rows = new ArrayList<>();
    result.forEachRemaining(
        row ->
            rows.add(
                IntStream.range(0, row.getArity()).mapToObj(i -> text(row.getField(i))).toList()));
    return true;
  }

  @Override
  public boolean isForPeople() {
    return false;
  }

  /** A Flink value, spelled as {@link Spark} answers. */
  static String text(Object value) {
    if (value instanceof byte[] bytes) {
      return HexFormat.of().formatHex(bytes);
    }
    return value instanceof BigDecimal decimal
        ? decimal.toPlainString()
        : Objects.toString(value, null);
  }

  @Override
  public void close() {
    session.close();
    flink.close();
  }
}
