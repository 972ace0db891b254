package io.lakehop.cli;

import io.lakehop.bench.Bench;
import io.lakehop.bench.HopConfig;
import io.lakehop.flink.local.UserJars;
import io.lakehop.model.config.Config;
import java.nio.file.Path;
import java.util.List;

/** Runs Lakehop in a benchmark's child JVM, as the hop's own command would run it. */
public final class BenchHop {
  private BenchHop() {}

  /** Takes the log file, and then the arguments of {@link HopConfig#fromArguments}. */
  public static void main(String[] arguments) {
    Main.execute(
        () -> {
          Config config = HopConfig.fromArguments(List.of(arguments).subList(1, arguments.length));
          Logs.start(Path.of(arguments[0]));
          UserJars.addFor(config);
          boolean oneHop = !config.readsMySql() || config.lake() == null;
          return JobCommand.run(config, false, oneHop, Bench::announceStart);
        });
  }
}
