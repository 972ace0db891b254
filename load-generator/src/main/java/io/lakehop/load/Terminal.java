package io.lakehop.load;

import io.lakehop.load.run.Progress;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.process.StopSignal;
import java.io.PrintWriter;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options and the output of every load command. Only the result goes to stdout. */
final class Terminal {
  @Option(names = "--json", description = "Print the result as one JSON object.")
  private boolean json;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  @Spec(Spec.Target.MIXEE)
  private CommandSpec command;

  /** Runs a workload, which Ctrl-C stops, and returns the exit code. */
  int run(BiFunction<BooleanSupplier, Consumer<Progress>, Result> workload) {
    PrintWriter out = command.commandLine().getOut();
    PrintWriter err = command.commandLine().getErr();
    try (StopSignal stop = new StopSignal()) {
      Result result = workload.apply(stop::wasGiven, err::println);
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

  /** Refuses options before a subcommand's name, which would have no effect. */
  void refuseParentOptions() {
    List<OptionSpec> misplaced = command.parent().commandLine().getParseResult().matchedOptions();
    if (!misplaced.isEmpty()) {
      throw LakehopException.usage(
          "%s before `%s` is an option of the MySQL shop. Put options after `load %2$s`."
              .formatted(misplaced.get(0).longestName(), command.name()));
    }
  }
}
