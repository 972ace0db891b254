package io.lakehop.verify.compare;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.Resync;
import io.lakehop.lake.table.Lakes;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.TableOptions;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.text.Output;
import io.lakehop.mysql.connect.MySqlSession;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Mends the mirrors that a verification found wrong, through the running pipeline, and verifies
 * them again.
 *
 * <p>It first has them read again, which keeps them flowing. Rows that another engine wrote outlast
 * that, so a table that still differs is then rebuilt.
 */
public final class Repair {
  /** A read takes as long as its table needs. The wait ends early if a hop goes down. */
  private static final Duration PATIENCE = Duration.ofDays(365);

  private Repair() {}

  /** Gives the verdicts as they stand afterwards. */
  public static Verdicts run(Config config, Verdicts found, Duration patience, int show)
      throws IOException {
    Verdicts verdicts = found;
    for (boolean rebuild : List.of(false, true)) {
      List<TableName> tables;
      try (Lake lake = Lakes.open(config);
          PipelineWatch watch = new PipelineWatch(config, lake, PATIENCE)) {
        tables = mendable(verdicts, watch.mirroredTables(), rebuild);
        if (tables.isEmpty()) {
          break;
        }
        tables.forEach(
            table ->
                System.err.println(
                    Output.printable((rebuild ? "Rebuilding " : "Reading again: ") + table)));
        Resync.request(new KafkaClients(config), watch.log(), tables, rebuild);
        if (!await(config, lake, watch, tables)) {
          return new Verdicts(
              false,
              watch.stopped().orElseThrow(),
              verdicts.tables(),
              verdicts.repaired(),
              names(tables));
        }
      }
      verdicts = merged(verdicts, Verifier.verify(config, all -> tables, patience, show));
    }
    return verdicts;
  }

  private static List<TableName> mendable(
      Verdicts verdicts, List<TableName> mirrored, boolean rebuild) {
    return mirrored.stream()
        .filter(
            table ->
                verdicts.tables().stream()
                    .filter(
                        each ->
                            each.table().equals(table.toString())
                                && each.source().equals(Verdicts.MYSQL))
                    .anyMatch(
                        each ->
                            each.result().equals("differs")
                                || (each.problem() != null
                                    && each.problem().code().needsResync()
                                    && (!rebuild || each.result().equals("not compared")))))
        .toList();
  }

  private static boolean await(
      Config config, Lake lake, PipelineWatch watch, List<TableName> tables) {
    List<Watched> watched = new ArrayList<>();
    for (TableName table : tables) {
      TableOptions options = config.optionsFor(table);
      config
          .storesFor(options)
          .forEach(
              store ->
                  watched.add(new Watched(table, lake.place(store, table, options.name()), true)));
    }
    try (MySqlSession session = MySqlSession.open(config.requireMysql())) {
      return watch.awaitRequests(tables) == PipelineWatch.Outcome.CAUGHT_UP
          && watch.await(session.position(), watched) == PipelineWatch.Outcome.CAUGHT_UP;
    }
  }

  private static Verdicts merged(Verdicts before, Verdicts again) {
    Map<String, List<Verdicts.Table>> tables = new TreeMap<>(byName(before));
    tables.putAll(byName(again));
    Set<String> repaired = new TreeSet<>(before.repaired());
    byName(again)
        .forEach(
            (name, targets) -> {
              if (targets.stream().allMatch(Verdicts.Table::isEqual)) {
                repaired.add(name);
              }
            });
    List<Verdicts.Table> all = tables.values().stream().flatMap(List::stream).toList();
    return new Verdicts(
        all.stream().allMatch(Verdicts.Table::isEqual),
        again.stopped(),
        all,
        List.copyOf(repaired),
        List.of());
  }

  private static Map<String, List<Verdicts.Table>> byName(Verdicts verdicts) {
    return verdicts.tables().stream().collect(Collectors.groupingBy(Verdicts.Table::table));
  }

  private static List<String> names(List<TableName> tables) {
    return tables.stream().map(TableName::toString).toList();
  }
}
