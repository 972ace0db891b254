package io.lakehop.cli;

import io.lakehop.bench.Scope;
import io.lakehop.model.config.Config;
import java.nio.file.Path;
import java.util.List;

/**
 * One of Lakehop's runs in a benchmark. It does what the hop's own command does, on the benchmark's
 * tables.
 */
public final class BenchHop {
  private BenchHop() {}

  /** Takes the file to log to, and then what {@link Scope#hopArguments} gives. */
  public static void main(String[] arguments) {
    Main.execute(
        () -> {
          Config config = Scope.configOf(List.of(arguments).subList(1, arguments.length));
          Logs.start(Path.of(arguments[0]));
          UserJars.addFor(config);
          return JobCommand.run(config, false, config.mysql() == null || config.lake() == null);
        });
  }
}
