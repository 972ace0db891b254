package io.lakehop.cli.print;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lakehop.lake.table.StreamSample;
import io.lakehop.model.text.Output;
import io.lakehop.model.text.TextTable;
import io.lakehop.verify.check.Plan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Formats the plan of {@code lakehop check} for a terminal. */
public final class PlanText {
  private static final int FEW_TABLES = 5;
  private static final int LONGEST_CELL = 32;
  private static final Plan.LakeTable NO_LAKE_TABLE = new Plan.LakeTable("", "", List.of());

  private PlanText() {}

  public static String of(Plan plan) {
    StringBuilder text = new StringBuilder();
    plan.findings().forEach(finding -> text.append(finding).append('\n'));
    plan.unusableServers().forEach(server -> text.append(Output.printable(server)).append('\n'));
    if (!plan.tables().isEmpty()) {
      text.append('\n')
          .append(grid(plan))
          .append(columnRules(plan))
          .append(samples(plan))
          .append(notes(plan));
      for (Plan.Table table : plan.tables()) {
        if (table.problem() != null) {
          text.append('\n').append(Output.blocked(table.table(), table.problem()));
        }
      }
      text.append('\n');
    }
    return text + (plan.kafkaNeeds() == null ? "" : plan.kafkaNeeds().text());
  }

  private static TextTable grid(Plan plan) {
    TextTable grid =
        new TextTable(
            "TABLE",
            "MODE",
            "ROWS (ABOUT)",
            "KEY",
            "TOPIC",
            "TARGET",
            "LAKE TABLE",
            "PARTITIONED BY",
            "WILL");
    for (Plan.Table table : plan.tables()) {
      for (var lake : table.lakeTables().isEmpty() ? List.of(NO_LAKE_TABLE) : table.lakeTables()) {
        grid.add(
            table.table(),
            table.mode(),
            table.rowsEstimated(),
            String.join(", ", table.key()),
            table.topic(),
            lake.target(),
            lake.name(),
            String.join(", ", lake.partitionBy()),
            table.action());
      }
    }
    return grid;
  }

  private static String columnRules(Plan plan) {
    TextTable rules = new TextTable("TABLE", "COLUMN", "RULE");
    for (Plan.Table table : plan.tables()) {
      table.concealed().forEach((column, rule) -> rules.add(table.table(), column, rule));
    }
    return plan.tables().stream().allMatch(each -> each.concealed().isEmpty()) ? "" : "\n" + rules;
  }

  /** A sample is printed with a line for each column, since streams are often wide. */
  private static String samples(Plan plan) {
    StringBuilder text = new StringBuilder();
    plan.tables().stream()
        .filter(table -> table.sample() != null && !table.sample().rows().isEmpty())
        .limit(FEW_TABLES)
        .forEach(
            table -> {
              StreamSample sample = requireNonNull(table.sample());
              TextTable grid = new TextTable("COLUMN", "TYPE", "FIRST ROW", "SECOND", "THIRD");
              List<String> names = List.copyOf(sample.columns().keySet());
              for (int column = 0; column < names.size(); column++) {
                @Nullable Object[] cells =
                    Arrays.copyOf(
                        new Object[] {names.get(column), sample.columns().get(names.get(column))},
                        5);
                for (int row = 0; row < sample.rows().size(); row++) {
                  cells[2 + row] =
                      StringUtils.abbreviate(
                          requireNonNullElse(sample.rows().get(row).get(column), "NULL"),
                          LONGEST_CELL);
                }
                grid.add(cells);
              }
              text.append('\n')
                  .append(Output.printable(table.table()))
                  .append(":\n")
                  .append(grid.withoutEmptyColumns());
            });
    return text.toString();
  }

  /** A note that many tables share is printed once. */
  private static String notes(Plan plan) {
    Map<String, List<String>> tablesByNote = new LinkedHashMap<>();
    for (Plan.Table table : plan.tables()) {
      for (String note : table.notes()) {
        tablesByNote.computeIfAbsent(note, none -> new ArrayList<>()).add(table.table());
      }
    }
    StringBuilder text = new StringBuilder();
    tablesByNote.forEach(
        (note, tables) -> {
          String summary = "%s and %d more".formatted(tables.get(0), tables.size() - 1);
          for (String subject : tables.size() > FEW_TABLES ? List.of(summary) : tables) {
            text.append("\nnote: ").append(Output.printable(subject + ": " + note));
          }
        });
    return text.toString();
  }
}
