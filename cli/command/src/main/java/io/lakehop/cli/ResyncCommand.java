package io.lakehop.cli;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.control.Resync;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.DerivedState;
import io.lakehop.model.text.Output;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "resync",
    description =
        "Has tables read from MySQL again, while the others keep flowing. It recovers a blocked table. A derived table is computed afresh.")
final class ResyncCommand implements Callable<Integer> {
  @Mixin private ConfigOption option;

  @Option(
      names = "--table",
      required = true,
      paramLabel = "DB.TABLE",
      description = "A name or a glob. May be repeated.")
  private List<String> tables;

  @Option(
      names = "--rebuild",
      description =
          "Build the lake table afresh and swap that in, which undoes what other writers did to it. Its last snapshot is tagged.")
  private boolean rebuild;

  @Override
  public Integer call() {
    Config config = option.read(ConfigPart.KAFKA);
    KafkaClients clients = new KafkaClients(config);

    try (ControlLog log = ControlLog.read(clients)) {
      // Only an exact name selects a derived table. With a glob it would be computed twice.
      List<TableName> known =
          Stream.concat(
                  Stream.concat(
                      log.mirroredTables().stream(),
                      log.merges().shardsByTable(config).keySet().stream()),
                  log.derived().stream()
                      .map(DerivedState::table)
                      .filter(table -> tables.contains(table.toString())))
              .toList();
      if (log.streams(config).stream()
          .anyMatch(stream -> tables.contains(stream.table().toString()))) {
        throw LakehopException.usage(
            "A stream has no MySQL table to read. To read its topic again, use `lakehop replay`.");
      }
      if (known.isEmpty()) {
        throw LakehopException.usage(
            "Pipeline " + config.name() + " has no tables yet. Start it with `lakehop run`.");
      }
      List<TableName> named = OptionValues.tables(known, tables);
      List<TableName> chosen =
          known.stream()
              .filter(
                  table ->
                      !table.isMerged()
                          && (named.contains(table)
                              || (log.table(table).isPresent()
                                  && config.mergeOf(table).filter(named::contains).isPresent())))
              .toList();
      for (TableName table : chosen) {
        if (rebuild && log.table(table).filter(Resync::isChangelog).isPresent()) {
          throw LakehopException.usage(
              table + " is a changelog, whose history --rebuild would lose. Leave the option out.");
        }
      }
      Resync.request(clients, log, chosen, rebuild);
      named.stream()
          .filter(table -> rebuild && table.isMerged())
          .forEach(merged -> Resync.rebuildMerged(clients, log, merged));
      for (TableName table : named) {
        String outcome =
            log.table(table).isEmpty() && !table.isMerged()
                ? " will be computed afresh: now if derive"
                : " will be read again: now if cdc-to-kafka";
        System.out.println(Output.printable(table + outcome + " is running, else when it starts."));
      }
    }
    return 0;
  }
}
