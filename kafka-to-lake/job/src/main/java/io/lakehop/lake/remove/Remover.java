package io.lakehop.lake.remove;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.metastore.HiveNames;
import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.iceberg.table.Ownership;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.control.ControlWriter;
import io.lakehop.lake.table.Destinations;
import io.lakehop.lake.table.Lakes;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.Store;
import io.lakehop.model.config.Target;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.merge.Merge;
import io.lakehop.model.position.Feed;
import io.lakehop.model.process.Quietly;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.ControlRecord;
import io.lakehop.model.state.KnownRows;
import io.lakehop.model.state.LakeState;
import io.lakehop.model.state.Removal;
import io.lakehop.model.state.Shard;
import io.lakehop.model.state.TableState;
import io.lakehop.model.text.Output;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;

/**
 * Removes retired tables and shards. A table's state goes last, so a removal that was cut short can
 * be run again.
 */
public final class Remover implements AutoCloseable {
  private final Config config;
  private final KafkaClients clients;
  private final ControlLog log;
  private final Admin admin;
  private final @Nullable Lake lake;

  /** One thing that is deleted, and the words for it. */
  public record Deletion(String what, Runnable work) {}

  /** The deletions for some tables, and what users should know before they agree. */
  public record Plan(List<Deletion> deletions, List<String> notes) {}

  /** The lake's rows are deleted too if the config has its lake section. */
  public Remover(Config config) {
    this.config = config;
    this.clients = new KafkaClients(config);
    this.log = ControlLog.read(clients);
    this.admin = clients.admin();
    this.lake = config.lake() == null ? null : Lakes.open(config);
  }

  /** The MySQL tables, and the removed shards whose rows are still in a merged table. */
  public List<TableName> tables() {
    return Stream.concat(log.knownTables().stream(), inputs().map(Shard::table))
        .distinct()
        .toList();
  }

  private Stream<Shard> inputs() {
    return config.mergedTables().stream()
        .flatMap(merged -> log.merges().of(merged).stream())
        .flatMap(merge -> merge.shards().stream())
        .filter(shard -> !shard.isErased());
  }

  public boolean isRemovable(TableName table) {
    return log.table(table).filter(state -> state.phase() != TableState.Phase.RETIRED).isEmpty();
  }

  /** Changes nothing. */
  public Plan plan(List<TableName> tables) {
    Plan plan = new Plan(new ArrayList<>(), new ArrayList<>());
    Set<String> topics = clients.allTopicIds(admin);
    Map<TableName, List<Shard>> inputs = inputs().collect(Collectors.groupingBy(Shard::table));
    for (TableName table : tables) {
      TableState state = log.table(table).orElse(null);
      if (state != null) {
        KnownRows rows = requireNonNullElse(state.knownRows(), KnownRows.NONE);
        Stream.of(state.feed(), rows.copy(), rows.abandonedCopy())
            .filter(Objects::nonNull)
            .filter(feed -> topics.contains(feed.topicId()))
            .map(Feed::topic)
            .distinct()
            .forEach(
                topic ->
                    plan.deletions.add(new Deletion("topic " + topic, () -> deleteTopic(topic))));
      }
      inputs.getOrDefault(table, List.of()).forEach(input -> planRows(input, plan));
      if (state != null) {
        planTables(state, plan);
        plan.deletions.add(
            new Deletion("what the control topic has of " + table, () -> forget(state)));
      }
    }
    return plan;
  }

  private void planRows(Shard input, Plan plan) {
    Merge merge = log.merges().of(input.into()).orElseThrow();
    if (lake == null) {
      plan.notes.add(
          "The rows of %s stay in %s, which can then no longer be built again from Kafka. --lake deletes them."
              .formatted(input.table(), input.into()));
      Feed feed = log.table(input.table()).map(TableState::feed).orElse(null);
      List<LakeState> reports = log.lakeStates(input.into());
      if (feed != null
          && (!input.reads(feed)
              || reports.isEmpty()
              || reports.stream()
                  .anyMatch(
                      report ->
                          feed.remainingAfter(
                                  report.offsets().stream().skip(input.slot() + 1L).toList())
                              > 0))) {
        plan.notes.add(lagging(input.table()));
      }
    } else if (merge.head().mode() == Mode.MIRROR) {
      plan.deletions.add(
          new Deletion(
              "the rows of %s in %s, now if kafka-to-lake is running, else when it starts"
                  .formatted(input.table(), input.into()),
              () -> write(null, input.erased())));
    } else {
      throw LakehopException.usage(
          Output.printable(
              "%s is a shard of the changelog %s, whose rows Lakehop never rewrites. Leave --lake out, and DELETE them with your engine."
                  .formatted(input.table(), input.into())));
    }
  }

  private static String lagging(TableName table) {
    return "warning: The lake lacks the last records of %s, and will never get them. To keep them, run `lakehop run --until-caught-up` first."
        .formatted(table);
  }

  private void planTables(TableState state, Plan plan) {
    TableName table = state.table();
    Feed feed = state.feed();
    if (lake == null) {
      List<LakeState> reports = log.lakeStates(state);
      if (feed != null
          && config.mergeOf(table).isEmpty()
          && !state.isAbandoned()
          && (reports.isEmpty() || reports.stream().anyMatch(report -> !report.shows(feed)))) {
        plan.notes.add(lagging(table));
      }
      return;
    }
    Lake opened = lake;
    for (Store store : config.requireLake().stores()) {
      for (Target target : List.of(Target.of(store), new Target(store, true))) {
        LakeTableId place = TargetTable.placeOf(opened, table, config.optionsFor(table), target);
        String owner = Destinations.ownerOf(config, table, target.isHistory());
        opened
            .find(place)
            .filter(
                found ->
                    owner.equals(
                        HiveNames.inLatin1(found.properties().getOrDefault(Ownership.OWNER, ""))))
            .ifPresent(
                found ->
                    plan.deletions.add(
                        new Deletion(
                            "the %s table %s, with all its files".formatted(store.title(), place),
                            () -> opened.warehouse(store).drop(place))));
      }
    }
  }

  /** Deletes nothing if a table has come back while the user was asked. */
  public void run(List<TableName> tables, Plan plan) {
    log.refresh();
    for (TableName table : tables) {
      if (!isRemovable(table)) {
        throw LakehopException.setup(
            Output.printable(table + " has just come back in MySQL, so nothing was deleted."));
      }
    }
    plan.deletions.forEach(deletion -> deletion.work.run());
  }

  private void deleteTopic(String topic) {
    clients.get(admin.deleteTopics(List.of(topic)).all());
  }

  private void forget(TableState state) {
    TableName table = state.table();
    log.lakeStates(table)
        .forEach(report -> write(null, LakeState.withdrawn(table, report.target())));
    write(table.server(), new Removal(table.on(null), state.since()));
  }

  private void write(@Nullable String server, ControlRecord record) {
    try (ControlWriter writer = new ControlWriter(clients)) {
      writer.tell(server, record);
      writer.flush();
    }
  }

  @Override
  public void close() {
    Quietly.close(lake, log, () -> admin.close(Duration.ZERO));
  }
}
