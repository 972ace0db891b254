package io.lakehop.load;

import io.lakehop.load.run.Limits;
import io.lakehop.load.run.Progress;
import io.lakehop.load.shop.Report;
import io.lakehop.load.shop.ShopWorkload;
import io.lakehop.load.shop.Traffic;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code lakehop load}, and the runnable jar's main class. It prints its own failures. */
@Command(
    name = "load",
    header = "Writes a sample shop to MySQL and keeps changing it, or sends events to Kafka.",
    description = {
      "Creates the database with the tables customers, products and orders, fills them, then"
          + " inserts, updates and deletes rows at a steady rate. Without --duration or --changes"
          + " it runs until Ctrl-C.",
      "",
      "It writes only to a database that it created, and goes on from what it finds there.",
      ""
    },
    footer = {
      "",
      "Examples:",
      "  load --database shop --rate 500 --duration 5m",
      "  load --database shop --rows 2000000 --changes 0",
      "  load --database shop --rate 0 --mix 0:1:0 --changes 100000 --json",
      "  load --database shop --rate 20000 --threads 4 --keys zipf --tables 10",
      "  load changes -c trial.yaml --rows 2000000 --rate 0 --changes 2000000",
      "  load clicks --bootstrap-servers 127.0.0.1:9092"
    },
    subcommands = {
      ChangesCommand.class,
      EventCommand.Clicks.class,
      EventCommand.ProductViews.class
    },
    sortOptions = false,
    abbreviateSynopsis = true)
public final class LoadCommand implements Callable<Integer> {
  @Option(
      names = "--database",
      paramLabel = "NAME",
      description =
          "Required for the shop. A database that does not exist yet, or that an earlier run created.")
  private @Nullable String database;

  @Mixin private WorkloadOptions workload;

  @Option(
      names = "--statement-rows",
      paramLabel = "N",
      defaultValue = "1",
      description =
          "The most rows that one INSERT or UPDATE of a transaction takes. Default: ${DEFAULT-VALUE}.")
  private int statementRows;

  @Mixin private ServerOptions server;

  @Mixin private Terminal terminal;

  @Spec private CommandSpec spec;

  public LoadCommand() {}

  public static void main(String[] args) {
    System.exit(new CommandLine(new LoadCommand()).execute(args));
  }

  @Override
  public Integer call() {
    // Not a required option, since picocli would then demand it for the subcommands too.
    String name = database;
    if (name == null) {
      throw new ParameterException(
          spec.commandLine(),
          "Missing required option: '--database=NAME'. For Kafka, use `load changes`, `load clicks` or `load product-views`.");
    }
    return terminal.run((stop, progress) -> run(name, stop, progress));
  }

  private Result run(String name, BooleanSupplier stop, Consumer<Progress> progress) {
    Limits limits = workload.limits();
    Traffic traffic = workload.traffic(statementRows);
    ShopWorkload shop = new ShopWorkload(server.resolve(), name, workload.seed(), workload.shape());
    long filled = shop.fill(workload.rows(), stop, progress);
    Report report =
        stop.getAsBoolean() ? Report.NOTHING : shop.change(limits, traffic, stop, progress);
    return Result.ofShop(name, filled, report, "Transactions");
  }
}
