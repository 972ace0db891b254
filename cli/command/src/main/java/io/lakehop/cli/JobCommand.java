package io.lakehop.cli;

import io.lakehop.cdc.job.CdcToKafka;
import io.lakehop.cli.run.LocalPipeline;
import io.lakehop.flink.Jobs;
import io.lakehop.flink.local.LocalFlink;
import io.lakehop.flink.local.ScratchFolder;
import io.lakehop.lake.job.KafkaToLake;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.process.StopSignal;
import io.lakehop.sql.derive.DerivedTables;
import io.lakehop.verify.check.Plan;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The commands that run Flink jobs on this machine: the hops and the derived tables. */
abstract class JobCommand implements Callable<Integer> {

  @Mixin ConfigOption option;

  @Option(
      names = "--until-caught-up",
      description = "Exit once all that existed at the start is committed and visible.")
  boolean untilCaughtUp;

  @Command(
      name = "run",
      description =
          "Runs both hops and the derived tables. Running it again resumes. Ctrl-C stops it cleanly.")
  static final class Run extends JobCommand {
    @Override
    public Integer call() throws IOException {
      return run(option.read(ConfigPart.values()), true, untilCaughtUp, () -> {});
    }
  }

  @Command(
      name = "cdc-to-kafka",
      description = "Runs hop 1, from MySQL to Kafka. It needs no lake section.")
  static final class HopOne extends JobCommand {
    @Override
    public Integer call() throws IOException {
      return run(option.read(new CdcToKafka().parts()), false, untilCaughtUp, () -> {});
    }
  }

  @Command(
      name = "kafka-to-lake",
      description = "Runs hop 2, from Kafka to the lake. It needs no mysql section.")
  static final class HopTwo extends JobCommand {
    @Override
    public Integer call() throws IOException {
      return run(option.read(new KafkaToLake().parts()), false, untilCaughtUp, () -> {});
    }
  }

  @Command(
      name = "derive",
      description =
          "Runs the derived tables alone. It needs no mysql section. Running it again resumes.")
  static final class Derive extends JobCommand {
    @Override
    public Integer call() throws IOException {
      Config config = option.readWithLake();
      Jobs.checkOptions(config);
      var runMode = untilCaughtUp ? DerivedTables.RunMode.CATCH_UP : DerivedTables.RunMode.FOLLOW;
      Consumer<String> progress = System.err::println;
      try (StopSignal stop = new StopSignal();
          ScratchFolder scratch = ScratchFolder.create(config);
          LocalFlink flink = new LocalFlink(config, scratch.folder());
          DerivedTables tables = new DerivedTables(config, flink, runMode, progress)) {
        if (!tables.run(stop::wasGiven) && untilCaughtUp) {
          return stoppedEarly();
        }
        return tables.heldUp().isEmpty() ? 0 : 1;
      }
    }
  }

  private static int stoppedEarly() {
    System.err.println("Stopped before catching up. Run the same command to go on.");
    return 1;
  }

  static int run(Config config, boolean withDerived, boolean untilCaughtUp, Runnable onSubmit)
      throws IOException {
    Plan.forRun(withDerived ? config : config.withoutDerived()).refuseConfigMistakes();
    try (StopSignal stop = new StopSignal();
        LocalPipeline pipeline = new LocalPipeline(config, withDerived, onSubmit)) {
      if (!untilCaughtUp) {
        pipeline.follow(stop::wasGiven);
      } else if (!pipeline.catchUp(stop::wasGiven)) {
        return stoppedEarly();
      }
      return pipeline.summarize() ? 0 : 1;
    }
  }
}
