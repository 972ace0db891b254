package io.lakehop.cli;

import io.lakehop.flink.Jobs;
import io.lakehop.flink.local.LocalFlink;
import io.lakehop.flink.local.ScratchFolder;
import io.lakehop.model.config.Config;
import io.lakehop.model.process.StopSignal;
import io.lakehop.sql.derive.DerivedTables;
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
        ScratchFolder scratch = ScratchFolder.create(config);
        LocalFlink flink = new LocalFlink(config, scratch.folder());
        DerivedTables deriver =
            new DerivedTables(
                config,
                flink,
                untilCaughtUp ? DerivedTables.Manner.CATCH_UP : DerivedTables.Manner.FOLLOW,
                progress)) {
      if (!deriver.run(stop::wasGiven) && untilCaughtUp) {
        System.err.println(JobCommand.STOPPED_EARLY);
        return 1;
      }
      return deriver.heldUp().isEmpty() ? 0 : 1;
    }
  }
}
