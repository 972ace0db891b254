package io.lakehop.cli;

import io.lakehop.model.config.Config;
import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.config.Durations;
import io.lakehop.model.error.LakehopException;
import io.lakehop.verify.compare.MirrorRepair;
import io.lakehop.verify.compare.Verifier;
import io.lakehop.verify.compare.VerifyReport;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "verify",
    description =
        "Compares mirrors with MySQL, value by value, and accounts for every offset of changelogs and streams. While the pipeline runs, rows that are merely behind do not count.")
final class VerifyCommand implements Callable<Integer> {
  @Mixin private ConfigOption option;

  @Option(
      names = "--table",
      paramLabel = "DB.TABLE",
      description = "A name or a glob. May be repeated (default: all).")
  private List<String> tables = List.of();

  @Option(
      names = "--show",
      paramLabel = "N",
      defaultValue = "20",
      description = "Differing rows to print for each table (default: ${DEFAULT-VALUE}).")
  private int show;

  @Option(
      names = "--wait",
      paramLabel = "TIME",
      description =
          "How long to wait for a running pipeline to catch up (default: 5m more than Hive's commit interval, if any).")
  private @Nullable String wait;

  @Option(
      names = "--repair",
      description =
          "Have the running pipeline read the rows that differ again, or their whole table if they are many. Then wait for that, and compare once more.")
  private boolean repair;

  @Mixin private JsonOption json;

  @Override
  public Integer call() throws IOException {
    Config config = option.read(ConfigPart.values());
    Duration patience =
        wait == null
            ? Verifier.defaultWait(config)
            : OptionValues.parse("--wait", wait, Durations::parse);
    if (show < 0 || show > 10_000) {
      throw LakehopException.usage("--show takes a number from 0 to 10000.");
    }
    VerifyReport verdicts =
        Verifier.verify(
            config,
            all -> tables.isEmpty() ? all : OptionValues.tables(all, tables),
            patience,
            show);
    if (repair && !verdicts.equal()) {
      System.err.print(verdicts.findings());
      verdicts = MirrorRepair.run(config, verdicts, patience, show);
    }
    json.print(verdicts, verdicts::text);
    return verdicts.equal() ? 0 : 1;
  }
}
