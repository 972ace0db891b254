package io.lakehop.cli;

import io.lakehop.load.LoadCommand;
import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The {@code lakehop} command. It prints a failure as one message, and logs its trace. */
@Command(
    name = "lakehop",
    description = "Keeps Iceberg and Hive tables equal to a MySQL database, through Kafka.",
    scope = CommandLine.ScopeType.INHERIT,
    mixinStandardHelpOptions = true,
    version = "Lakehop 0.1.0",
    sortOptions = false,
    resourceBundle = "io.lakehop.cli.help",
    usageHelpAutoWidth = true,
    subcommands = {
      DemoCommand.class,
      InitCommand.class,
      CheckCommand.class,
      JobCommand.Run.class,
      JobCommand.HopOne.class,
      JobCommand.HopTwo.class,
      JobCommand.Derive.class,
      VerifyCommand.class,
      StatusCommand.class,
      UiCommand.class,
      SqlCommand.class,
      TagCommand.class,
      ReplayCommand.class,
      ResyncCommand.class,
      RemoveCommand.class,
      LoadCommand.class,
      BenchCommand.class,
      CommandLine.HelpCommand.class
    })
public final class Main {
  private Main() {}

  public static void main(String[] arguments) {
    execute(() -> run(arguments));
  }

  /** Runs the work with this process's error handling, and exits with the code that it gives. */
  static void execute(Callable<Integer> work) {
    Logs.captureJavaLogging();
    Thread.setDefaultUncaughtExceptionHandler(Main::uncaught);
    try {
      int code = work.call();
      if (code == 0) {
        ClassArchive.writeIfAsked();
      }
      System.exit(code);
    } catch (Exception e) {
      System.exit(failed(e));
    }
  }

  private static int run(String[] arguments) {
    CommandLine command =
        new CommandLine(new Main())
            .setExpandAtFiles(false)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setParameterExceptionHandler((failure, given) -> wrongUsage(failure))
            .setExecutionExceptionHandler((failure, line, parsed) -> failed(failure));
    command
        .getCommandSpec()
        .usageMessage()
        .footer(
            "%nExit codes: 0 fine; 1 failed, differs or blocked; 2 wrong usage or config; 3 out of heap.");
    if (arguments.length == 0) {
      command.usage(System.err);
      return 2;
    }
    return command.execute(arguments);
  }

  private static int wrongUsage(CommandLine.ParameterException failure) {
    System.err.println("error: " + failure.getMessage());
    CommandLine.UnmatchedArgumentException.printSuggestions(failure, System.err);
    if (failure.getCommandLine().getParent() == null) {
      System.err.println("Options go after the command, as in `lakehop status -c FILE`.");
    }
    System.err.println(
        "See `" + failure.getCommandLine().getCommandSpec().qualifiedName() + " --help`.");
    return 2;
  }

  private static void uncaught(Thread thread, Throwable failure) {
    if (thread.getName().equals("main")) {
      System.exit(failed(failure));
    }
    LoggerFactory.getLogger(Main.class).error("Thread {} died", thread.getName(), failure);
  }

  private static int failed(Throwable failure) {
    LoggerFactory.getLogger(Main.class).error("The command failed", failure);
    Optional<LakehopException> known = LakehopException.within(failure);
    System.err.println(
        "error: "
            + known
                .map(Throwable::getMessage)
                .orElseGet(
                    () ->
                        Causes.root(failure).getClass().getSimpleName()
                            + ": "
                            + Causes.summary(failure)
                            + Logs.file().map(log -> ". The details are in " + log).orElse("")));
    return known.map(LakehopException::exitCode).orElse(1);
  }
}
