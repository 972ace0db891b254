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
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "replay",
    description =
        "Applies a table's topic to the lake again, from an offset or a time to its end, or up to a commit time. It needs no MySQL.")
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
      paramLabel = "START",
      description =
          "earliest, a time such as 2024-01-05T10:00:00Z, or offsets such as 0:12,1:40 (default with --until: earliest).")
  private @Nullable String from;

  @Option(
      names = "--until",
      paramLabel = "TIME",
      description =
          "Build the table as it was at this commit time in MySQL, such as 2024-01-05T10:00:00Z. It needs --into.")
  private @Nullable String until;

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
    if (from == null && until == null) {
      throw LakehopException.usage("Give --from, --until or both. See `lakehop replay --help`.");
    }
    ReplayPlan.Request request =
        new ReplayPlan.Request(
            from == null
                ? new StartPoint.Earliest()
                : OptionValues.parse("--from", from, StartPoint::parse),
            until == null ? null : commitTime(until),
            into,
            acceptsGap);
    try (Replayer replayer = new Replayer(option.read(ConfigPart.KAFKA, ConfigPart.LAKE))) {
      List<TableName> chosen = OptionValues.tables(replayer.tables(), List.of(table));
      // A shard may have the name of its merged table.
      if (chosen.stream().anyMatch(each -> each.isMerged() && each.toString().equals(table))) {
        chosen = chosen.stream().filter(TableName::isMerged).toList();
      }
      if (chosen.size() > 1) {
        throw LakehopException.usage(
            "--table: %s matches %d tables. Offsets belong to one topic, so name one."
                .formatted(table, chosen.size()));
      }
      List<Replayer.Outcome> outcomes = replayer.replay(chosen.get(0), target, request, dryRun);
      json.print(
          outcomes,
          () ->
              outcomes.stream()
                  .map(each -> Output.printable(each.text()) + "\n")
                  .collect(joining()));
    }
    return 0;
  }

  private static Instant commitTime(String text) {
    String advice =
        "--until: '%s' is no time. Write one such as 2024-01-05T10:00:00Z.".formatted(text);
    try {
      if (StartPoint.parse(text) instanceof StartPoint.Time time) {
        return time.time();
      }
    } catch (IllegalArgumentException e) {
      throw LakehopException.usage(advice);
    }
    throw LakehopException.usage(advice);
  }
}
