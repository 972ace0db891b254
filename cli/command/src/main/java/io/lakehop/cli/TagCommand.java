package io.lakehop.cli;

import io.lakehop.lake.tag.TagReport;
import io.lakehop.lake.tag.Tagger;
import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.config.Durations;
import io.lakehop.model.config.TagSchedule;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "tag",
    description =
        "Gives all Iceberg tables one tag at one point between MySQL's transactions, after all that is committed now, and waits for it. Hive tables, streams and derived tables get none.")
final class TagCommand implements Callable<Integer> {
  @Mixin private ConfigOption option;

  @Parameters(paramLabel = "NAME", description = "The tag's name, such as month-end.")
  private String name;

  @Option(
      names = "--keep",
      paramLabel = "TIME",
      defaultValue = "7d",
      description = "How long the tag stays (default: ${DEFAULT-VALUE}).")
  private String keep;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      defaultValue = "10m",
      description = "How long to wait for the hops (default: ${DEFAULT-VALUE}).")
  private String timeout;

  @Option(names = "--replace", description = "Move the tag if it exists already.")
  private boolean replaces;

  @Mixin private JsonOption json;

  @Override
  public Integer call() throws IOException {
    Tagger.Request request =
        new Tagger.Request(
            name,
            OptionValues.parse("--keep", keep, TagSchedule::keep),
            OptionValues.parse("--timeout", timeout, Durations::parse),
            replaces);
    TagReport report = Tagger.tag(option.read(ConfigPart.KAFKA, ConfigPart.LAKE), request);
    json.print(report, report::text);
    return report.ok() ? 0 : 1;
  }
}
