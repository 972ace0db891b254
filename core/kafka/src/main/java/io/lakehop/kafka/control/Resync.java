package io.lakehop.kafka.control;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.ResyncRequest;
import io.lakehop.model.state.TableState;
import java.util.List;
import java.util.UUID;

/** Asks hop 1, through the control topic, for new snapshots of tables. */
public final class Resync {
  private Resync() {}

  /** A mirror that hop 2 is blocked on is always rebuilt if that takes it past the cause. */
  public static void request(
      KafkaClients clients, ControlLog log, List<TableName> tables, boolean rebuild) {
    try (ControlWriter writer = new ControlWriter(clients)) {
      for (TableName table : tables) {
        boolean lakeIsStuck =
            log.table(table).filter(state -> !isChangelog(state)).stream()
                .flatMap(state -> log.lakeStates(state).stream())
                .anyMatch(lake -> lake.problem() != null && lake.problem().code().needsResync());
        writer.tell(
            table.server(),
            new ResyncRequest(
                table.on(null), UUID.randomUUID().toString(), rebuild || lakeIsStuck));
      }
      writer.flush();
    }
  }

  /**
   * Has a merged table built again from its shards' topics, which undoes what other writers did to
   * it.
   */
  public static void rebuildMerged(KafkaClients clients, ControlLog log, TableName merged) {
    log.merges()
        .of(merged)
        .ifPresent(
            merge -> {
              try (ControlWriter writer = new ControlWriter(clients)) {
                writer.report(merge.head().rebuilt());
                writer.flush();
              }
            });
  }

  /** Asks for only the rows with some keys. Hop 1 reads all rows if it can't do that. */
  public static void requestRows(KafkaClients clients, TableName table, List<String> keys) {
    try (ControlWriter writer = new ControlWriter(clients)) {
      writer.tell(
          table.server(),
          new ResyncRequest(table.on(null), UUID.randomUUID().toString(), false, keys));
      writer.flush();
    }
  }

  public static boolean isChangelog(TableState state) {
    return state.feed() != null && state.feed().mode() == Mode.CHANGELOG;
  }
}
