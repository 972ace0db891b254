package io.lakehop.cli;

import io.lakehop.cli.print.Output;
import io.lakehop.cli.status.Status;
import io.lakehop.cli.status.StreamEnds;
import io.lakehop.contract.config.Config;
import io.lakehop.contract.config.Part;
import io.lakehop.contract.kafka.ControlLog;
import io.lakehop.contract.kafka.KafkaClients;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "status",
    description =
        "Shows each table's phase, rows, lag and problems. It needs only Kafka, and works when the jobs are down.")
final class StatusCommand implements Callable<Integer> {
  @Mixin private ConfigOption option;

  @Option(names = "--json", description = "Print the status as JSON.")
  private boolean json;

  @Override
  public Integer call() {
    Config config = option.read(Part.KAFKA);
    try (ControlLog log = ControlLog.read(new KafkaClients(config))) {
      Status status = Status.of(config, log, StreamEnds.of(config));
      if (json) {
        Output.json(status);
      } else {
        System.out.print(status.text());
      }
      return status.tables().stream().anyMatch(table -> table.problem() != null) ? 1 : 0;
    }
  }
}
