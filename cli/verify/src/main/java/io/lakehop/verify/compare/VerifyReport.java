package io.lakehop.verify.compare;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.lakehop.model.config.Store;
import io.lakehop.model.config.Target;
import io.lakehop.model.error.Problem;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.text.Output;
import io.lakehop.model.text.TextTable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The result of {@code lakehop verify}, which is also its JSON output.
 *
 * @param stopped why the pipeline could not be waited for, so that lag counts as a difference
 * @param repaired the tables that differed, and are equal after a repair
 * @param awaitingRepair the tables whose repair waits for the pipeline to run
 */
public record VerifyReport(
    boolean equal,
    @Nullable String stopped,
    List<Table> tables,
    List<String> repaired,
    List<String> awaitingRepair) {
  static final String MYSQL = "mysql";
  static final String KAFKA = "kafka";
  static final String TOPIC = "topic";
  static final String EQUAL = "equal";
  static final String HAS_GAPS = "has gaps";
  static final String DIFFERS = "differs";
  static final String NOT_COMPARED = "not compared";

  /**
   * One table in one target.
   *
   * @param source what it was compared with: mysql, kafka for the offsets of records, or topic for
   *     the rows that they add up to
   * @param result equal, has gaps, differs, lagging, blocked or not compared
   * @param laggedRows rows that differed at first, and were equal once the pipeline had caught up
   * @param changingRows rows that changed at every look, and so could not be compared
   * @param unconfirmedRows rows that differed, and for which lag was not ruled out. Against a
   *     topic, the offsets that are not applied yet
   * @param expiredRows rows whose records Kafka no longer has
   * @param wrongKeys the keys of all wrong rows as the topic spells them; empty if they are many
   * @param wrongShards in a merged table, the origins of all wrong rows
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
      @Nullable Problem problem,
      @JsonIgnore List<String> wrongKeys,
      @JsonIgnore Set<List<String>> wrongShards) {
    static Table notCompared(TableName table, Target target, String source, Problem problem) {
      return new Table(
          table.toString(),
          target.key(),
          source,
          NOT_COMPARED,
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
          problem,
          List.of(),
          Set.of());
    }

    /** A gap that a resync skipped can never be filled, so it does not fail the verification. */
    @JsonIgnore
    boolean isEqual() {
      return result.equals(EQUAL) || result.equals(HAS_GAPS);
    }

    private String label() {
      return target.equals(Store.HIVE.key()) ? table + " in Hive" : table;
    }

    private void describe(List<String> lines) {
      differences.forEach(
          row -> lines.add(label() + " " + row.text(source.equals(MYSQL) ? "MySQL" : "the topic")));
      String unshown = differences.isEmpty() ? "wrong row" : "more wrong row";
      note(lines, wrongRows - differences.size(), unshown, ". See --show.");
      note(lines, laggedRows, "row", " differed only by lag, and then caught up.");
      note(lines, changingRows, "row", " kept changing and could not be compared.");
      if (source.equals(TOPIC)) {
        note(lines, unconfirmedRows, "offset", " of its topic not applied yet. See --wait.");
      } else {
        note(lines, unconfirmedRows, "row", " differed, perhaps only by lag. See --wait.");
      }
      note(
          lines,
          expiredRows,
          "row",
          " outlived Kafka's records, and could only be checked for repeats.");
      for (Gap gap : gaps) {
        lines.add(
            "%s has a gap: changes are missing before %s, at source time %s. Its row with _op g has the cause."
                .formatted(label(), gap.position, gap.time));
      }
      if (problem != null) {
        lines.add(label() + ": " + problem.message());
      }
    }

    private void note(List<String> lines, long count, String noun, String rest) {
      if (count > 0) {
        lines.add(label() + ": " + Output.count(count, noun) + rest);
      }
    }
  }

  /** The binlog position and source time at which a changelog resumed after missing changes. */
  public record Gap(String position, String time) {}

  /** A row that is wrong. */
  public record Difference(Map<String, String> key, String kind, List<Cell> columns) {
    static Difference of(
        List<String> keyColumns, List<String> key, String kind, List<Cell> columns) {
      Map<String, String> named = new LinkedHashMap<>();
      IntStream.range(0, key.size()).forEach(i -> named.put(keyColumns.get(i), key.get(i)));
      return new Difference(named, kind, columns);
    }

    private String text(String source) {
      String named = key.entrySet().stream().map(Object::toString).collect(joining(", "));
      String cells = columns.stream().map(cell -> cell.text(source)).collect(joining("; "));
      return "(" + named + "): " + (cells.isEmpty() ? kind : cells);
    }
  }

  /** A value that is wrong. For a stream's mirror, {@code mysql} has the topic's value. */
  public record Cell(String column, @Nullable String mysql, @Nullable String lake) {
    private String text(String source) {
      return "%s is %s in %s and %s in the lake"
          .formatted(column, quoted(mysql), source, quoted(lake));
    }
  }

  static VerifyReport of(List<Table> tables, @Nullable String stopped, List<String> repaired) {
    boolean equal = tables.stream().allMatch(Table::isEqual);
    return new VerifyReport(equal, stopped, tables, repaired, List.of());
  }

  static String result(@Nullable Problem problem, long wrong, long unconfirmed) {
    return problem != null ? "blocked" : wrong > 0 ? DIFFERS : unconfirmed > 0 ? "lagging" : EQUAL;
  }

  /** The differences and problems as text, without the grid and the summary. */
  public String findings() {
    List<String> lines = new ArrayList<>();
    tables.forEach(table -> table.describe(lines));
    return lines.stream().map(line -> Output.printable(line) + "\n").collect(joining());
  }

  public String text() {
    TextTable grid =
        new TextTable(
            "TABLE",
            "TARGET",
            "MYSQL ROWS",
            "TOPIC ROWS",
            "KAFKA RECORDS",
            "LAKE ROWS",
            "DEAD LETTERS",
            "WRONG",
            "RESULT");
    List<String> lines = new ArrayList<>();
    for (Table table : tables) {
      boolean mysql = table.source.equals(MYSQL);
      if (table.result.equals(NOT_COMPARED)) {
        grid.add(table.table, table.target, null, null, null, null, null, null, table.result);
      } else {
        grid.add(
            table.table,
            table.target,
            mysql ? table.sourceRows : null,
            table.source.equals(TOPIC) ? table.sourceRows : null,
            table.source.equals(KAFKA) ? table.sourceRows : null,
            table.lakeRows,
            mysql ? null : table.deadLetters,
            table.wrongRows,
            table.result);
      }
      table.describe(lines);
    }
    repaired.forEach(table -> lines.add("Repaired " + table + "."));
    if (equal) {
      summary(MYSQL, "row", "Verified: the lake equals MySQL in ", lines);
      summary(TOPIC, "row", "Verified: the lake equals what its topics add up to, in ", lines);
      summary(KAFKA, "record", "Verified: the lake has each of Kafka's records once, in ", lines);
    } else {
      advise(lines);
    }
    return grid.withoutEmptyColumns()
        + lines.stream().map(Output::printable).collect(joining("\n", "\n", "\n"));
  }

  /** Adds a line with a source's totals, in which a table in both targets counts once. */
  private void summary(String source, String unit, String lead, List<String> lines) {
    Map<String, Long> sizes =
        tables.stream()
            .filter(table -> table.source.equals(source))
            .collect(Collectors.toMap(Table::table, Table::sourceRows, Math::max));
    long rows = sizes.values().stream().mapToLong(size -> size).sum();
    if (!sizes.isEmpty()) {
      lines.add(
          lead + Output.count(sizes.size(), "table") + " and " + Output.count(rows, unit) + ".");
    }
  }

  private void advise(List<String> lines) {
    if (stopped != null) {
      lines.add(
          stopped
              + ", so the lake was compared as it is. To bring it up to date, run `lakehop run --until-caught-up`.");
    }
    Set<String> differing =
        tables.stream()
            .filter(table -> table.result.equals(DIFFERS))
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
    if (differing.contains(TOPIC)) {
      lines.add(
          "To apply a mirror's topic again, run `lakehop replay --table DB.TABLE --from earliest`.");
    }
    long failed = tables.stream().filter(table -> !table.isEqual()).count();
    lines.add("Not verified: " + failed + " of " + Output.count(tables.size(), "lake table") + ".");
  }

  private static String quoted(@Nullable String value) {
    return value == null ? "NULL" : "'" + value + "'";
  }
}
