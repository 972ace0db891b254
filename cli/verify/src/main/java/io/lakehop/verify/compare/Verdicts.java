package io.lakehop.verify.compare;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.lakehop.model.config.Store;
import io.lakehop.model.error.Problem;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.text.Output;
import io.lakehop.model.text.TextTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What {@code verify} found.
 *
 * @param stopped why differences were taken as they are, without waiting for the pipeline
 * @param repaired the tables that differed, and are equal after a repair
 * @param awaitingRepair those whose repair waits for the pipeline to run
 */
public record Verdicts(
    boolean equal,
    @Nullable String stopped,
    List<Table> tables,
    List<String> repaired,
    List<String> awaitingRepair) {
  static final String MYSQL = "mysql";
  static final String KAFKA = "kafka";
  static final String HAS_GAPS = "has gaps";

  /**
   * One table in one target.
   *
   * @param source what it was compared with: mysql or kafka
   * @param result equal, has gaps, differs, lagging, blocked or not compared
   * @param laggedRows rows that differed at first, and were equal once the pipeline had caught up
   * @param changingRows rows that changed at every look, and so could not be compared
   * @param unconfirmedRows rows that differed, and for which lag was not ruled out
   * @param expiredRows rows whose records Kafka no longer has
   */
  public record Table(
      String table,
      String target,
      String source,
      String result,
      long sourceRows,
      long lakeRows,
      long deadLetters,
      long wrongRows,
      long laggedRows,
      long changingRows,
      long unconfirmedRows,
      long expiredRows,
      List<Difference> differences,
      List<Gap> gaps,
      @Nullable Problem problem) {
    static Table notCompared(TableName table, Store store, String source, Problem problem) {
      return new Table(
          table.toString(),
          store.key(),
          source,
          "not compared",
          0,
          0,
          0,
          0,
          0,
          0,
          0,
          0,
          List.of(),
          List.of(),
          problem);
    }

    /** A gap that a resync went past can never be mended, so it does not fail the check. */
    @JsonIgnore
    boolean isEqual() {
      return result.equals("equal") || result.equals(HAS_GAPS);
    }

    private String label() {
      return target.equals(Store.HIVE.key()) ? table + " in Hive" : table;
    }
  }

  /** Where and when a changelog went on after changes that it lacks. */
  public record Gap(String position, String time) {}

  /** A row that is wrong. */
  public record Difference(Map<String, String> key, String kind, List<Cell> columns) {}

  /** A value that is wrong. */
  public record Cell(String column, @Nullable String mysql, @Nullable String lake) {}

  static String result(@Nullable Problem problem, long wrong, long unconfirmed) {
    return problem != null
        ? "blocked"
        : wrong > 0 ? "differs" : unconfirmed > 0 ? "lagging" : "equal";
  }

  /** The differences and problems alone. */
  public String findings() {
    List<String> lines = new ArrayList<>();
    tables.forEach(table -> describe(table, lines));
    return lines.stream().map(line -> Output.printable(line) + "\n").collect(Collectors.joining());
  }

  public String text() {
    TextTable grid =
        new TextTable(
            "TABLE",
            "TARGET",
            "MYSQL ROWS",
            "KAFKA RECORDS",
            "LAKE ROWS",
            "DEAD LETTERS",
            "WRONG",
            "RESULT");
    List<String> lines = new ArrayList<>();
    for (Table table : tables) {
      boolean mysql = table.source.equals(MYSQL);
      if (table.result.equals("not compared")) {
        grid.add(table.table, table.target, null, null, null, null, null, table.result);
      } else {
        grid.add(
            table.table,
            table.target,
            mysql ? table.sourceRows : null,
            mysql ? null : table.sourceRows,
            table.lakeRows,
            mysql ? null : table.deadLetters,
            table.wrongRows,
            table.result);
      }
      describe(table, lines);
    }
    repaired.forEach(table -> lines.add("Repaired " + table + "."));
    if (equal) {
      summary(MYSQL, "row")
          .ifPresent(size -> lines.add("Verified: the lake equals MySQL in " + size + "."));
      summary(KAFKA, "record")
          .ifPresent(
              size ->
                  lines.add(
                      "Verified: the lake has each of Kafka's records once, in " + size + "."));
    } else {
      advise(lines);
    }
    return grid.withoutEmptyColumns()
        + lines.stream().map(Output::printable).collect(Collectors.joining("\n", "\n", "\n"));
  }

  /** A table in both targets counts once. */
  private Optional<String> summary(String source, String unit) {
    Map<String, Long> sizes =
        tables.stream()
            .filter(table -> table.source.equals(source))
            .collect(Collectors.toMap(Table::table, Table::sourceRows, Math::max));
    long rows = sizes.values().stream().mapToLong(size -> size).sum();
    return sizes.isEmpty()
        ? Optional.empty()
        : Optional.of(Output.count(sizes.size(), "table") + " and " + Output.count(rows, unit));
  }

  private void advise(List<String> lines) {
    if (stopped != null) {
      lines.add(
          stopped
              + ", so the lake was compared as it is. To bring it up to date, run `lakehop run --until-caught-up`.");
    }
    Set<String> differing =
        tables.stream()
            .filter(table -> table.result.equals("differs"))
            .map(Table::source)
            .collect(Collectors.toSet());
    if (!awaitingRepair.isEmpty()) {
      lines.add(
          "That run will read "
              + String.join(", ", awaitingRepair)
              + " again. Verify once more after it.");
    } else if (differing.contains(MYSQL)) {
      lines.add("To mend a mirror that stays different, run `lakehop verify --repair`.");
    }
    if (differing.contains(KAFKA)) {
      lines.add(
          "To fill in records that stay missing, run `lakehop replay --table DB.TABLE --from earliest`.");
    }
    long failed = tables.stream().filter(table -> !table.isEqual()).count();
    lines.add("Not verified: " + failed + " of " + Output.count(tables.size(), "lake table") + ".");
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
      lines.add(table.label() + " (" + key + "): " + (cells.isEmpty() ? row.kind : cells));
    }
    note(
        table,
        table.wrongRows - table.differences.size(),
        "more wrong row",
        ". See --show.",
        lines);
    note(table, table.laggedRows, "row", " differed only by lag, and then caught up.", lines);
    note(table, table.changingRows, "row", " kept changing and could not be compared.", lines);
    note(table, table.unconfirmedRows, "row", " differed, perhaps only by lag. See --wait.", lines);
    note(
        table,
        table.expiredRows,
        "row",
        " outlived Kafka's records, and could only be checked for repeats.",
        lines);
    for (Gap gap : table.gaps) {
      lines.add(
          "%s has a gap: changes are missing before %s, at source time %s. Its row with _op g has the cause."
              .formatted(table.label(), gap.position, gap.time));
    }
    if (table.problem != null) {
      lines.add(table.label() + ": " + table.problem.message());
    }
  }

  private static void note(Table table, long count, String noun, String rest, List<String> lines) {
    if (count > 0) {
      lines.add(table.label() + ": " + Output.count(count, noun) + rest);
    }
  }

  private static String quoted(@Nullable String value) {
    return value == null ? "NULL" : "'" + value + "'";
  }
}
