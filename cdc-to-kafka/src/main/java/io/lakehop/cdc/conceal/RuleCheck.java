package io.lakehop.cdc.conceal;

import io.lakehop.cdc.server.Catalog;
import io.lakehop.contract.config.Config;
import io.lakehop.contract.config.Spelling;
import io.lakehop.contract.error.LakehopException;
import io.lakehop.contract.kafka.ControlLog;
import io.lakehop.contract.wire.TableName;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Refuses a column rule that matches nothing, since what it was meant for would be sent. */
public final class RuleCheck {
  private RuleCheck() {}

  /**
   * Throws for the first such rule. Tables and columns that hop 1 has met before count too: they
   * were no typo, and their loss blocks no more than their own table.
   */
  public static void run(Config config, Catalog catalog, ControlLog log) {
    List<Config.TableRule> entries =
        config.tables().stream()
            .filter(entry -> !entry.options().columns().namesByRule().isEmpty())
            .toList();
    if (entries.isEmpty()) {
      return;
    }
    List<TableName> present = catalog.capturedTables();
    List<TableName> all =
        Stream.concat(present.stream(), log.knownTables().stream()).distinct().toList();
    for (Config.TableRule entry : entries) {
      List<TableName> tables = all.stream().filter(entry.glob()::matches).toList();
      if (tables.isEmpty()) {
        throw LakehopException.usage(
            "tables: %s has column rules, and matches no table that is mirrored. %s"
                .formatted(
                    entry.glob(),
                    Spelling.advice(
                        entry.glob().toString(),
                        present.stream().map(TableName::toString).toList())));
      }
      Set<String> columns = new LinkedHashSet<>();
      for (TableName table : tables) {
        columns.addAll(catalog.columnNames(table));
        log.schemas(table).forEach(version -> columns.addAll(version.sourceNames()));
      }
      Optional<String> problem = unmatched(entry, columns);
      if (!columns.isEmpty() && problem.isPresent()) {
        throw LakehopException.usage(problem.get());
      }
    }
  }

  static Optional<String> unmatched(Config.TableRule entry, Collection<String> columns) {
    for (Map.Entry<String, List<String>> rule :
        entry.options().columns().namesByRule().entrySet()) {
      for (String name : rule.getValue()) {
        if (columns.stream().noneMatch(name::equalsIgnoreCase)) {
          return Optional.of(
              "`columns.%s` of %s names %s, which is not a column. %s"
                  .formatted(rule.getKey(), entry.glob(), name, Spelling.advice(name, columns)));
        }
      }
    }
    return Optional.empty();
  }
}
