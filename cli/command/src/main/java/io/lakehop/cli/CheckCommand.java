package io.lakehop.cli;

import io.lakehop.model.config.ConfigReader;
import io.lakehop.model.text.Output;
import io.lakehop.model.text.TextTable;
import io.lakehop.verify.check.Plan;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "check",
    description =
        "Tests every connection, privilege, server setting and table, and prints the plan. Changes nothing.")
final class CheckCommand implements Callable<Integer> {
  private static final int FEW_TABLES = 5;

  @Mixin private ConfigOption config;

  @Option(names = "--json", description = "Print the plan as JSON.")
  private boolean json;

  @Override
  public Integer call() {
    Plan plan = Plan.survey(config.read(ConfigReader.partsIn(config.file())));
    if (json) {
      Output.json(plan);
    } else {
      print(plan);
      if (plan.kafkaNeeds() != null) {
        System.out.print(plan.kafkaNeeds().text());
      }
    }
    plan.throwKafkaRefusal();
    return plan.tables().stream().anyMatch(table -> table.problem() != null) ? 1 : 0;
  }

  private static void printConcealed(Plan plan) {
    TextTable rules = new TextTable("TABLE", "COLUMN", "RULE");
    plan.tables()
        .forEach(
            table ->
                table
                    .concealed()
                    .forEach((column, rule) -> rules.add(table.table(), column, rule)));
    if (plan.tables().stream().anyMatch(table -> !table.concealed().isEmpty())) {
      System.out.print("\n" + rules);
    }
  }

  /** A note that many tables share is printed once. */
  private static void printNotes(Plan plan) {
    Map<String, List<String>> tablesByNote = new LinkedHashMap<>();
    for (Plan.Table table : plan.tables()) {
      table
          .notes()
          .forEach(
              note ->
                  tablesByNote.computeIfAbsent(note, none -> new ArrayList<>()).add(table.table()));
    }
    tablesByNote.forEach(
        (note, tables) -> {
          List<String> subjects =
              tables.size() > FEW_TABLES
                  ? List.of("%s and %d more".formatted(tables.get(0), tables.size() - 1))
                  : tables;
          subjects.forEach(
              subject -> System.out.printf("%nnote: %s", Output.printable(subject + ": " + note)));
        });
  }

  private static void print(Plan plan) {
    plan.findings().forEach(System.out::println);
    if (plan.tables().isEmpty()) {
      return;
    }
    TextTable text =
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
      for (Plan.LakeTable lake :
          table.lakeTables().isEmpty()
              ? List.of(new Plan.LakeTable("", "", List.of()))
              : table.lakeTables()) {
        text.add(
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
    System.out.print("\n" + text);
    printConcealed(plan);
    printNotes(plan);
    for (Plan.Table table : plan.tables()) {
      if (table.problem() != null) {
        System.out.printf("%n%s", Output.blocked(table.table(), table.problem()));
      }
    }
    System.out.println();
  }
}
