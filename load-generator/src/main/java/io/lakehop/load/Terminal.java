package io.lakehop.load;

import io.lakehop.model.error.LakehopException;
import io.lakehop.model.process.StopSignal;
import java.io.PrintWriter;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import picocli.CommandLine.Model.CommandSpec;

/** Runs a workload for a person: Ctrl-C stops it, and only its result goes to stdout. */
final class Terminal {
  interface Work {
    /** Returns the result to print. */
    String run(BooleanSupplier stop, Consumer<Progress> progress);
  }

  private Terminal() {}

  /** Returns the exit code. */
  static int run(CommandSpec command, Work work) {
    PrintWriter out = command.commandLine().getOut();
    PrintWriter err = command.commandLine().getErr();
    try (StopSignal stop = new StopSignal()) {
      out.println(work.run(stop::wasGiven, err::println));
      return 0;
    } catch (LakehopException e) {
      err.println("error: " + e.getMessage());
      return e.exitCode();
    } finally {
      out.flush();
      err.flush();
    }
  }
}
