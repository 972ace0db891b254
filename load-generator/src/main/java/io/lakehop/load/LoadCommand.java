package io.lakehop.load;

import java.util.OptionalLong;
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
      "  load clicks --bootstrap-servers 127.0.0.1:9092"
    },
    subcommands = {EventCommand.Clicks.class, EventCommand.ProductViews.class},
    sortOptions = false,
    abbreviateSynopsis = true)
public final class LoadCommand implements Callable<Integer> {
  @Option(
      names = "--database",
      paramLabel = "NAME",
      description =
          "Required for the shop. A database that does not exist yet, or that an earlier run created.")
  private @Nullable String database;

  @Option(
      names = "--rows",
      paramLabel = "N",
      defaultValue = "10000",
      description = "First fill the shop up to this many orders. Default: ${DEFAULT-VALUE}.")
  private long rows;

  @Option(
      names = "--rate",
      paramLabel = "N",
      defaultValue = "1000",
      description = "Changed rows per second, or 0 for no limit. Default: ${DEFAULT-VALUE}.")
  private int rate;

  @Option(
      names = "--duration",
      paramLabel = "TIME",
      description = "Stop after changing rows for this long, such as 30s or 5m.")
  private @Nullable String duration;

  @Option(
      names = "--changes",
      paramLabel = "N",
      description = "Stop after this many changed rows; 0 only fills.")
  private @Nullable Long changes;

  @Option(
      names = "--mix",
      paramLabel = "I:U:D",
      description = "The shares of inserts, updates and deletes. Default: 30:60:10.")
  private @Nullable String mix;

  @Option(
      names = "--seed",
      paramLabel = "N",
      defaultValue = "1",
      description = "The same seed and options give the same data. Default: ${DEFAULT-VALUE}.")
  private long seed;

  @Mixin private ServerOptions server;

  @Option(names = "--json", description = "Print the result as one JSON object.")
  private boolean json;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  @Spec private CommandSpec spec;

  /** For picocli, which then sets the options. */
  public LoadCommand() {}

  public static void main(String[] args) {
    System.exit(new CommandLine(new LoadCommand()).execute(args));
  }

  @Override
  public Integer call() {
    // Picocli would demand a required option of the subcommands' users too.
    String name = database;
    if (name == null) {
      throw new ParameterException(
          spec.commandLine(),
          "Missing required option: '--database=NAME'. For Kafka, use `load clicks` or `load product-views`.");
    }
    return Terminal.run(
        spec,
        (stop, progress) -> {
          LoadResult result = run(name, stop, progress);
          return json ? result.json() : result.text();
        });
  }

  private LoadResult run(String name, BooleanSupplier stop, Consumer<Progress> progress) {
    Limits limits =
        new Limits(
            rate,
            OptionValues.duration("--duration", duration),
            changes == null ? OptionalLong.empty() : OptionalLong.of(changes),
            mix == null ? Mix.DEFAULT : Mix.parse(mix));
    ShopWorkload shop = new ShopWorkload(server.resolve(System.getenv()), name, seed);
    long filled = shop.fill(rows, stop, progress);
    Report report = stop.getAsBoolean() ? Report.NOTHING : shop.change(limits, stop, progress);
    return new LoadResult(name, filled, report);
  }
}
