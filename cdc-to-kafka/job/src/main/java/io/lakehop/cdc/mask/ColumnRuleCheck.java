package io.lakehop.cdc.mask;

import io.lakehop.kafka.control.ControlLog;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.text.Spelling;
import io.lakehop.mysql.mask.ColumnMasking;
import io.lakehop.mysql.schema.InformationSchema;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Refuses a column rule that matches nothing, since the column it meant would be sent. */
public final class ColumnRuleCheck {
  private ColumnRuleCheck() {}

  /**
   * Throws for the first such rule. Tables and columns that hop 1 has met before count too: they
   * were no typo, and their loss blocks only their own table.
   */
  public static void run(Config config, InformationSchema catalog, ControlLog log) {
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
      // Another server may have the table, which Preflights checks.
      if (tables.isEmpty() && config.serverNames().isEmpty()) {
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
      Optional<String> problem = ColumnMasking.unmatched(entry, columns);
      if (!columns.isEmpty() && problem.isPresent()) {
        throw LakehopException.usage(problem.get());
      }
    }
  }
}
