package io.lakehop.cli;

import io.lakehop.cli.run.LocalFlink;
import io.lakehop.cli.run.Scratch;
import io.lakehop.contract.config.Config;
import io.lakehop.contract.signal.StopSignal;
import io.lakehop.job.Jobs;
import io.lakehop.lake.derive.Deriver;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "derive",
    description =
        "Runs the derived tables alone. It needs no mysql section. Running it again resumes.")
final class DeriveCommand implements Callable<Integer> {
  @Mixin private ConfigOption option;

  @Option(
      names = "--until-caught-up",
      description = "Exit once each table shows all that its sources held at the start.")
  private boolean untilCaughtUp;

  @Override
  public Integer call() throws IOException {
    Config config = option.readWithLake();
    Jobs.checkOptions(config);
    Consumer<String> progress = System.err::println;
    try (StopSignal stop = new StopSignal();
        Scratch scratch = Scratch.create(config);
        LocalFlink flink = new LocalFlink(config, scratch.folder());
        Deriver deriver =
            new Deriver(
                config,
                flink,
                untilCaughtUp ? Deriver.Manner.CATCH_UP : Deriver.Manner.FOLLOW,
                progress)) {
      if (!deriver.run(stop::wasGiven) && untilCaughtUp) {
        System.err.println(JobCommand.STOPPED_EARLY);
        return 1;
      }
      return deriver.heldUp().isEmpty() ? 0 : 1;
    }
  }
}
