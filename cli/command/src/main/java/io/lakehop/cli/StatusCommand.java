package io.lakehop.cli;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.lakehop.cli.print.StatusText;
import io.lakehop.kafka.status.Alert;
import io.lakehop.kafka.status.Status;
import io.lakehop.kafka.status.StatusReader;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.config.ConfigReader;
import io.lakehop.model.config.Durations;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "status",
    description =
        "Shows each table's phase, rows, lag and problems. It needs only Kafka, and works when the jobs are down.")
final class StatusCommand implements Callable<Integer> {
  @Mixin private ConfigOption option;

  @Mixin private JsonOption json;

  @Option(
      names = "--max-lag",
      paramLabel = "TIME",
      description =
          "Exit with 1 if readers of any table are further behind its source than this, such as 5m.")
  private @Nullable String maxLag;

  record Report(boolean ok, @JsonUnwrapped Status status, List<Alert> problems) {}

  @Override
  public Integer call() {
    Duration limit =
        maxLag == null ? null : OptionValues.parse("--max-lag", maxLag, Durations::parse);
    Config config = option.read(ConfigPart.KAFKA);
    boolean hasMySql = ConfigReader.hasMySql(option.file());
    boolean hasLake = ConfigReader.hasLake(option.file());
    try (StatusReader reader = new StatusReader(config, hasLake)) {
      Status status = reader.read();
      List<Alert> alerts = Alert.in(status, hasMySql, hasLake);
      Report report = new Report(!Alert.anyError(alerts), status, alerts);
      json.print(report, () -> StatusText.of(status, alerts));
      List<String> breaches =
          limit == null ? List.of() : StatusText.breaches(status, hasMySql, limit);
      breaches.forEach(line -> System.err.println("Past --max-lag " + maxLag + ": " + line));
      return breaches.isEmpty() && report.ok() ? 0 : 1;
    }
  }
}
