package io.lakehop.cli;

import io.lakehop.contract.config.Config;
import io.lakehop.contract.config.Part;
import io.lakehop.contract.error.LakehopException;
import io.lakehop.contract.kafka.ControlLog;
import io.lakehop.contract.kafka.KafkaClients;
import io.lakehop.contract.wire.ControlCodec;
import io.lakehop.contract.wire.Mode;
import io.lakehop.contract.wire.ResyncRequest;
import io.lakehop.contract.wire.TableName;
import io.lakehop.contract.wire.TableState;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.apache.kafka.clients.producer.KafkaProducer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "resync",
    description =
        "Has tables read from MySQL again, while the others keep flowing. It recovers a blocked table.")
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
          "Also empty the lake table and fill it afresh, which undoes what other writers did to it. Its last snapshot is tagged.")
  private boolean rebuild;

  @Override
  public Integer call() {
    Config config = option.read(Part.KAFKA);
    KafkaClients clients = new KafkaClients(config);

    try (ControlLog log = ControlLog.read(clients);
        KafkaProducer<byte[], byte[]> producer = clients.plainProducer()) {
      List<TableName> known = log.mirroredTables();
      if (config.streams().stream()
          .anyMatch(stream -> tables.contains(stream.table().toString()))) {
        throw LakehopException.usage(
            "A stream has no MySQL table to read. To read its topic again, use `lakehop replay`.");
      }
      if (known.isEmpty()) {
        throw LakehopException.usage(
            "Pipeline " + config.name() + " has no tables yet. Start it with `lakehop run`.");
      }
      for (TableName table : TableChoice.among(known, tables)) {
        TableState state = log.table(table).orElseThrow();
        boolean isChangelog = state.feed() != null && state.feed().mode() == Mode.CHANGELOG;
        if (isChangelog && rebuild) {
          throw LakehopException.usage(
              table + " is a changelog, whose history --rebuild would lose. Leave the option out.");
        }
        boolean lakeIsStuck =
            !isChangelog
                && log.lakeStates(state).stream()
                    .anyMatch(
                        lake ->
                            lake.problem() != null
                                && lake.problem().contains(table.resyncCommand()));
        ResyncRequest request =
            new ResyncRequest(table, UUID.randomUUID().toString(), rebuild || lakeIsStuck);
        clients.get(producer.send(ControlCodec.encode(clients.controlTopic(), request)));
        System.out.println(
            table + " will be read again: now if cdc-to-kafka is running, else when it starts.");
      }
    }
    return 0;
  }
}
