package io.lakehop.load;

import io.lakehop.contract.config.Durations;
import io.lakehop.contract.error.LakehopException;
import io.lakehop.contract.signal.StopSignal;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Optional;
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
import picocli.CommandLine.Spec;

/** {@code lakehop load}, and the runnable jar's main class. It prints its own failures. */
@Command(
    name = "load",
    header = "Writes a sample shop to MySQL, and keeps changing it.",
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
      "  load --database shop --rate 0 --mix 0:1:0 --changes 100000 --json"
    },
    sortOptions = false,
    abbreviateSynopsis = true)
public final class LoadCommand implements Callable<Integer> {
  @Option(
      names = "--database",
      required = true,
      paramLabel = "NAME",
      description = "Required. A database that does not exist yet, or that an earlier run created.")
  private String database;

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

    PrintWriter out = spec.commandLine().getOut();
    PrintWriter err = spec.commandLine().getErr();
    try (StopSignal stop = new StopSignal()) {
      LoadResult result = run(stop::wasGiven, err::println);
      out.println(json ? result.json() : result.text());
      return 0;
    } catch (LakehopException e) {
      err.println("error: " + e.getMessage());
      return e.exitCode();
    } finally {
      out.flush();
      err.flush();
    }
  }

  private LoadResult run(BooleanSupplier stop, Consumer<Progress> progress) {
    Limits limits =
        new Limits(
            rate,
            Optional.ofNullable(duration).map(LoadCommand::parseDuration),
            changes == null ? OptionalLong.empty() : OptionalLong.of(changes),
            mix == null ? Mix.DEFAULT : Mix.parse(mix));
    ShopWorkload shop = new ShopWorkload(server.resolve(System.getenv()), database, seed);
    long filled = shop.fill(rows, stop, progress);
    Report report = stop.getAsBoolean() ? Report.NOTHING : shop.change(limits, stop, progress);
    return new LoadResult(database, filled, report);
  }

  private static Duration parseDuration(String text) {
    try {
      return Durations.parse(text);
    } catch (IllegalArgumentException e) {
      throw LakehopException.usage("--duration: " + e.getMessage());
    }
  }
}
