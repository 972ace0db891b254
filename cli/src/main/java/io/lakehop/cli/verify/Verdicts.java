package io.lakehop.cli.verify;

import io.lakehop.cli.print.Output;
import io.lakehop.cli.print.TextTable;
import io.lakehop.contract.wire.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What {@code verify} found.
 *
 * @param stopped why differences were taken as they are, without waiting for the pipeline
 */
public record Verdicts(boolean equal, @Nullable String stopped, List<Table> tables) {

  /**
   * One table.
   *
   * @param result equal, differs, lagging, blocked or not compared
   * @param laggedRows rows that differed at first, and were equal once the pipeline had caught up
   * @param changingRows rows that changed at every look, and so could not be compared
   * @param unconfirmedRows rows that differed, and for which lag was not ruled out
   */
  public record Table(
      String table,
      String result,
      long mysqlRows,
      long lakeRows,
      long wrongRows,
      long laggedRows,
      long changingRows,
      long unconfirmedRows,
      List<Difference> differences,
      @Nullable String problem) {

    static Table notCompared(TableName table, String problem) {
      return new Table(table.toString(), "not compared", 0, 0, 0, 0, 0, 0, List.of(), problem);
    }
  }

  /** A row that is wrong. */
  public record Difference(Map<String, String> key, String kind, List<Cell> columns) {}

  /** A value that is wrong. */
  public record Cell(String column, @Nullable String mysql, @Nullable String lake) {}

  public String text() {
    TextTable grid = new TextTable("TABLE", "MYSQL ROWS", "LAKE ROWS", "WRONG", "RESULT");
    List<String> lines = new ArrayList<>();
    for (Table table : tables) {
      if (table.result.equals("not compared")) {
        grid.add(table.table, null, null, null, table.result);
      } else {
        grid.add(table.table, table.mysqlRows, table.lakeRows, table.wrongRows, table.result);
      }
      describe(table, lines);
    }
    long failed = tables.stream().filter(table -> !table.result.equals("equal")).count();
    if (equal) {
      long rows = tables.stream().mapToLong(Table::mysqlRows).sum();
      lines.add(
          "Verified: the lake equals MySQL in "
              + Output.count(tables.size(), "table")
              + " and "
              + Output.count(rows, "row")
              + ".");
    } else {
      if (stopped != null) {
        lines.add(
            stopped
                + ", so the lake was compared as it is. To bring it up to date, run `lakehop run --until-caught-up`.");
      }
      if (tables.stream().anyMatch(table -> table.result.equals("differs"))) {
        lines.add("To mend a table that stays different, run `lakehop resync --table DB.TABLE`.");
      }
      lines.add("Not verified: " + failed + " of " + Output.count(tables.size(), "table") + ".");
    }
    return grid
        + lines.stream().map(Output::printable).collect(Collectors.joining("\n", "\n", "\n"));
  }

  private static void describe(Table table, List<String> lines) {
    for (Difference row : table.differences) {
      String key =
          row.key.entrySet().stream().map(Object::toString).collect(Collectors.joining(", "));
      String cells =
          row.columns.stream()
              .map(
                  cell ->
                      "%s is %s in MySQL and %s in the lake"
                          .formatted(cell.column, quoted(cell.mysql), quoted(cell.lake)))
              .collect(Collectors.joining("; "));
      lines.add(table.table + " (" + key + "): " + (cells.isEmpty() ? row.kind : cells));
    }
    if (table.wrongRows > table.differences.size()) {
      lines.add(
          table.table
              + ": "
              + Output.count(table.wrongRows - table.differences.size(), "more wrong row")
              + ". See --show.");
    }
    if (table.laggedRows > 0) {
      lines.add(
          table.table
              + ": "
              + Output.count(table.laggedRows, "row")
              + " differed only by lag, and then caught up.");
    }
    if (table.changingRows > 0) {
      lines.add(
          table.table
              + ": "
              + Output.count(table.changingRows, "row")
              + " kept changing and could not be compared.");
    }
    if (table.unconfirmedRows > 0) {
      lines.add(
          table.table
              + ": "
              + Output.count(table.unconfirmedRows, "row")
              + " differed, perhaps only by lag. See --wait.");
    }
    if (table.problem != null) {
      lines.add(table.table + ": " + table.problem);
    }
  }

  private static String quoted(@Nullable String value) {
    return value == null ? "NULL" : "'" + value + "'";
  }
}
