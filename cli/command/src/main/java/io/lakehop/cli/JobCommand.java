package io.lakehop.cli;

import io.lakehop.cdc.job.CdcToKafka;
import io.lakehop.cli.run.Pipeline;
import io.lakehop.lake.job.KafkaToLake;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.process.StopSignal;
import io.lakehop.verify.check.Plan;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Runs one hop or both on this machine. */
abstract class JobCommand implements Callable<Integer> {
  static final String STOPPED_EARLY = "Stopped before catching up. Run the same command to go on.";

  @Mixin private ConfigOption option;

  @Option(
      names = "--until-caught-up",
      description = "Exit once all that existed at the start is committed and visible.")
  private boolean untilCaughtUp;

  abstract ConfigPart[] parts();

  @Command(
      name = "run",
      description =
          "Runs both hops and the derived tables. Running it again resumes. Ctrl-C stops it cleanly.")
  static final class Run extends JobCommand {
    @Override
    ConfigPart[] parts() {
      return ConfigPart.values();
    }
  }

  @Command(
      name = "cdc-to-kafka",
      description = "Runs hop 1, from MySQL to Kafka. It needs no lake section.")
  static final class HopOne extends JobCommand {
    @Override
    ConfigPart[] parts() {
      return new CdcToKafka().parts();
    }
  }

  @Command(
      name = "kafka-to-lake",
      description = "Runs hop 2, from Kafka to the lake. It needs no mysql section.")
  static final class HopTwo extends JobCommand {
    @Override
    ConfigPart[] parts() {
      return new KafkaToLake().parts();
    }
  }

  @Override
  public final Integer call() throws IOException {
    return run(option.read(parts()), this instanceof Run, untilCaughtUp);
  }

  static int run(Config config, boolean withDerived, boolean untilCaughtUp) throws IOException {
    Plan.forRun(withDerived ? config : config.withoutDerived()).refuseConfigMistakes();
    try (StopSignal stop = new StopSignal();
        Pipeline pipeline = new Pipeline(config, withDerived)) {
      if (!untilCaughtUp) {
        pipeline.follow(stop::wasGiven);
      } else if (!pipeline.catchUp(stop::wasGiven)) {
        System.err.println(STOPPED_EARLY);
        return 1;
      }
      return pipeline.summarize() ? 0 : 1;
    }
  }
}
