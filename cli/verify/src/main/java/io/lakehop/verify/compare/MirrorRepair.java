package io.lakehop.verify.compare;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.control.Resync;
import io.lakehop.lake.table.Lakes;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.TableOptions;
import io.lakehop.model.config.Target;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.MergedTable;
import io.lakehop.model.text.Output;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Repairs the mirrors that differ, through the running pipeline, and verifies them again.
 *
 * <p>It first has the rows that differ read again, or the whole table if they are many, while
 * changes keep flowing. Rows that another engine wrote survive that, so a table that still differs
 * is then rebuilt.
 */
public final class MirrorRepair {
  /** A snapshot may take any time. The wait still ends if a hop goes down. */
  private static final Duration PATIENCE = Duration.ofDays(365);

  /** Hop 1 keeps the keys in its state, which must stay small. */
  private static final int MOST_KEY_CHARACTERS = 50_000;

  private MirrorRepair() {}

  /** Returns the verdicts as they are after the repair. */
  public static VerifyReport run(Config config, VerifyReport found, Duration patience, int show)
      throws IOException {
    VerifyReport verdicts = found;
    for (boolean rebuild : List.of(false, true)) {
      List<TableName> tables;
      try (Lake lake = Lakes.open(config);
          PipelineWaiter waiter = new PipelineWaiter(config, lake, PATIENCE)) {
        tables =
            repairable(
                verdicts,
                Stream.concat(waiter.mirroredTables().stream(), config.mergedTables().stream())
                    .toList(),
                rebuild);
        if (tables.isEmpty()) {
          break;
        }
        KafkaClients clients = new KafkaClients(config);

        List<TableName> requested = new ArrayList<>();
        for (TableName table : tables) {
          if (table.isMerged()) {
            requested.addAll(repairShards(config, waiter.log(), verdicts, table, rebuild));
            continue;
          }
          requested.add(table);
          List<String> keys = rebuild ? List.of() : fewWrongKeys(verdicts, table);
          if (keys.isEmpty()) {
            System.err.println(
                Output.printable((rebuild ? "Rebuilding " : "Reading again: ") + table));
            Resync.request(clients, waiter.log(), List.of(table), rebuild);
          } else {
            System.err.println(
                Output.printable(
                    "Reading again: " + Output.count(keys.size(), "row") + " of " + table));
            Resync.requestRows(clients, table, keys);
          }
        }
        if (waiter.awaitRequests(requested) != PipelineWaiter.Outcome.CAUGHT_UP
            || !await(config, lake, waiter, tables)) {
          List<String> names = tables.stream().map(TableName::toString).toList();
          String stopped = waiter.stopped().orElseThrow();
          return new VerifyReport(false, stopped, verdicts.tables(), verdicts.repaired(), names);
        }
      }
      verdicts = merged(verdicts, Verifier.verify(config, all -> tables, patience, show));
    }
    return verdicts;
  }

  /**
   * Has the shards read again whose rows differ. Rows of no shard take a rebuild of the merged
   * table.
   */
  private static List<TableName> repairShards(
      Config config, ControlLog log, VerifyReport verdicts, TableName merged, boolean rebuild) {
    Set<List<String>> origins =
        verdicts.tables().stream()
            .filter(each -> each.table().equals(merged.toString()))
            .flatMap(each -> each.wrongShards().stream())
            .collect(Collectors.toSet());
    List<TableName> shards =
        log.mirroredTables().stream()
            .filter(
                table ->
                    config.mergeOf(table).equals(Optional.of(merged))
                        && origins.contains(MergedTable.originOf(table)))
            .toList();
    KafkaClients clients = new KafkaClients(config);
    System.err.println(
        Output.printable(
            (rebuild ? "Rebuilding " : "Reading again: ")
                + Output.count(shards.size(), "shard")
                + " of "
                + merged));
    Resync.request(clients, log, shards, rebuild);
    if (shards.isEmpty() || shards.size() < origins.size()) {
      Resync.rebuildMerged(clients, log, merged);
    }
    return shards;
  }

  private static List<TableName> repairable(
      VerifyReport verdicts, List<TableName> mirrored, boolean rebuild) {
    Set<String> wrong =
        verdicts.tables().stream()
            .filter(table -> needsRepair(table, rebuild))
            .map(VerifyReport.Table::table)
            .collect(Collectors.toSet());
    return mirrored.stream().filter(table -> wrong.contains(table.toString())).toList();
  }

  /**
   * The keys that differ in any of a table's targets. Empty unless that is all that is wrong, and
   * they are few.
   */
  private static List<String> fewWrongKeys(VerifyReport verdicts, TableName table) {
    List<VerifyReport.Table> wrong =
        verdicts.tables().stream()
            .filter(each -> each.table().equals(table.toString()) && needsRepair(each, false))
            .toList();
    List<String> keys =
        wrong.stream().flatMap(each -> each.wrongKeys().stream()).distinct().toList();
    return wrong.stream().allMatch(each -> each.problem() == null && !each.wrongKeys().isEmpty())
            && keys.stream().mapToInt(String::length).sum() <= MOST_KEY_CHARACTERS
        ? keys
        : List.of();
  }

  private static boolean needsRepair(VerifyReport.Table table, boolean rebuild) {
    boolean resyncHelps =
        table.problem() != null
            && table.problem().code().needsResync()
            && (!rebuild || table.result().equals(VerifyReport.NOT_COMPARED));
    return table.source().equals(VerifyReport.MYSQL)
        && (table.result().equals(VerifyReport.DIFFERS) || resyncHelps);
  }

  private static boolean await(
      Config config, Lake lake, PipelineWaiter waiter, List<TableName> tables) {
    List<VerifiedTable> verified = new ArrayList<>();
    for (TableName table :
        tables.stream().map(each -> config.mergeOf(each).orElse(each)).distinct().toList()) {
      TableOptions options = config.optionsFor(table);
      for (Target target : config.targetsFor(options, Mode.MIRROR)) {
        verified.add(
            new VerifiedTable(
                table, target, TargetTable.placeOf(lake, table, options, target), true));
      }
    }
    try (MySqlServers servers = new MySqlServers(config, waiter, PATIENCE)) {
      return waiter.await(servers.start(), verified) == PipelineWaiter.Outcome.CAUGHT_UP;
    }
  }

  private static VerifyReport merged(VerifyReport before, VerifyReport again) {
    Map<String, List<VerifyReport.Table>> tables = new TreeMap<>(byName(before));
    tables.putAll(byName(again));
    Set<String> repaired = new TreeSet<>(before.repaired());
    for (List<VerifyReport.Table> targets : byName(again).values()) {
      if (targets.stream().allMatch(VerifyReport.Table::isEqual)) {
        repaired.add(targets.get(0).table());
      }
    }
    List<VerifyReport.Table> all = tables.values().stream().flatMap(List::stream).toList();
    return VerifyReport.of(all, again.stopped(), List.copyOf(repaired));
  }

  private static Map<String, List<VerifyReport.Table>> byName(VerifyReport verdicts) {
    return verdicts.tables().stream().collect(Collectors.groupingBy(VerifyReport.Table::table));
  }
}
