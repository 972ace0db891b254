package io.lakehop.cli.sql;

import io.lakehop.sql.session.Session;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import org.apache.flink.types.Row;

/** How {@code lakehop sql} prints rows. */
public enum OutputFormat implements Session.Printer {
  TABLE,
  /** Puts an apostrophe before text that a spreadsheet would run as a formula. */
  CSV,
  RAW_CSV,
  JSON;

  @Override
  public boolean print(List<String> columns, boolean changes, Iterator<Row> rows) {
    return new RowPrinter(this, columns, changes, System.out).print(rows);
  }

  @Override
  public boolean isForPeople() {
    return this == TABLE;
  }

  /** The spelling in {@code --format}. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
