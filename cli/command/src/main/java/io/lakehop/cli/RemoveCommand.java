package io.lakehop.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakehop.lake.remove.Remover;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.text.Output;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "remove",
    description =
        "Deletes the topic and the state of tables or shards that are retired. It says what it will delete, and asks first.")
final class RemoveCommand implements Callable<Integer> {
  @Mixin private ConfigOption option;

  @Option(
      names = "--table",
      required = true,
      paramLabel = "DB.TABLE",
      description =
          "A name, or a glob, which takes only the retired tables that it matches. May be repeated.")
  private List<String> tables;

  @Option(
      names = "--lake",
      description =
          "Also drop a table's lake tables, or delete a shard's rows from its merged table.")
  private boolean withLake;

  @Option(
      names = {"-y", "--yes"},
      description = "Don't ask.")
  private boolean isAgreed;

  @Override
  public Integer call() throws IOException {
    Config config =
        withLake ? option.read(ConfigPart.KAFKA, ConfigPart.LAKE) : option.read(ConfigPart.KAFKA);
    try (Remover remover = new Remover(config)) {
      List<TableName> chosen = choose(config, remover);
      Remover.Plan plan = remover.plan(chosen);
      if (plan.deletions().isEmpty()) {
        System.out.println("Only rows in the lake are left to delete. For that, pass --lake.");
        return 0;
      }
      System.out.println("This deletes, for good:");
      plan.deletions()
          .forEach(deletion -> System.out.println(Output.printable("  " + deletion.what())));
      plan.notes().forEach(note -> System.out.println(Output.printable(note)));
      if (!isAgreed && !agrees()) {
        System.err.println("Nothing was deleted. To go on, answer yes, or pass --yes.");
        return 1;
      }
      remover.run(chosen, plan);
      System.out.println("Removed " + Output.count(chosen.size(), "table") + ".");
      return 0;
    }
  }

  private List<TableName> choose(Config config, Remover remover) {
    List<TableName> known = remover.tables();
    Set<TableName> chosen = new TreeSet<>();
    for (String text : tables) {
      if (known.stream().noneMatch(table -> table.toString().equals(text))
          && config.mergedTables().stream().anyMatch(table -> table.toString().equals(text))) {
        throw LakehopException.usage(
            "--table: " + text + " is a merged table. Name its retired shards, or a glob of them.");
      }
      List<TableName> matches = OptionValues.tables(known, List.of(text));
      if (matches.stream().noneMatch(remover::isRemovable)) {
        throw LakehopException.setup(
            Output.printable(
                matches.get(0)
                    + " is still mirrored, and only a retired table can be removed. Drop it in MySQL, or take it out of mysql.tables, and let cdc-to-kafka run."));
      }
      matches.stream().filter(remover::isRemovable).forEach(chosen::add);
    }
    return List.copyOf(chosen);
  }

  private static boolean agrees() throws IOException {
    System.err.print("Delete? [y/N] ");
    String answer = new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine();
    return answer != null && answer.strip().matches("(?i)y(es)?");
  }
}
