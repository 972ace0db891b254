package io.lakehop.cli;

import static java.util.stream.Collectors.joining;

import io.lakehop.lake.replay.ReplayPlan;
import io.lakehop.lake.replay.Replayer;
import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.config.StartPoint;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.text.Output;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "replay",
    description =
        "Applies a table's topic to the lake again, from an offset or a time to its end. It needs no MySQL.")
final class ReplayCommand implements Callable<Integer> {
  @Mixin private ConfigOption option;

  @Option(
      names = "--table",
      required = true,
      paramLabel = "DB.TABLE",
      description = "A MySQL table or a stream.")
  private String table;

  @Option(
      names = "--from",
      required = true,
      paramLabel = "START",
      description = "earliest, a time such as 2024-01-05T10:00:00Z, or offsets such as 0:12,1:40.")
  private String from;

  @Option(
      names = "--into",
      paramLabel = "DB.TABLE",
      description = "Build a new table, and leave the pipeline's own as it is.")
  private @Nullable String into;

  @Option(
      names = "--target",
      paramLabel = "NAME",
      description = "iceberg or hive (default: each that the table goes to).")
  private @Nullable String target;

  @Option(
      names = "--accept-gap",
      description =
          "Let a stream or a changelog go on at START, without the records that it lacks before it.")
  private boolean acceptsGap;

  @Option(
      names = "--dry-run",
      description = "Print the offsets that it would read, and change nothing.")
  private boolean dryRun;

  @Mixin private JsonOption json;

  @Override
  public Integer call() throws IOException {
    StartPoint start = OptionValues.parse("--from", from, StartPoint::parse);
    try (Replayer replayer = new Replayer(option.read(ConfigPart.KAFKA, ConfigPart.LAKE))) {
      List<TableName> chosen = OptionValues.tables(replayer.tables(), List.of(table));
      if (chosen.size() > 1) {
        throw LakehopException.usage(
            "--table: %s matches %d tables. Offsets belong to one topic, so name one."
                .formatted(table, chosen.size()));
      }
      List<Replayer.Outcome> outcomes =
          replayer.replay(
              chosen.get(0), target, new ReplayPlan.Request(start, into, acceptsGap), dryRun);
      json.print(
          outcomes,
          () ->
              outcomes.stream()
                  .map(each -> Output.printable(each.text()) + "\n")
                  .collect(joining()));
    }
    return 0;
  }
}
