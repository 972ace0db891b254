package io.lakehop.mysql.schema;

import io.lakehop.model.config.Config;
import io.lakehop.model.config.TableOptions;
import io.lakehop.model.config.Where;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.schema.ValueType;
import io.lakehop.model.state.TableTraits;
import io.lakehop.model.text.Spelling;
import io.lakehop.mysql.mask.ColumnMasking;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Applies a table's settings to its definition in MySQL. */
public final class SchemaMapping {
  private SchemaMapping() {}

  /**
   * The definition to send. It has no key if neither MySQL nor the config gives one.
   *
   * @param expressions the default or generating expression of each column, by name
   * @param uniqueIndexes the columns of each known unique index
   * @throws TableProblem if the settings don't fit the table
   */
  public static TableDefinition configure(
      Config config,
      TableSchema whole,
      TableTraits traits,
      Map<String, String> expressions,
      List<List<String>> uniqueIndexes) {
    TableOptions options = config.optionsFor(whole.table());
    List<String> asText = named(options.columns().zeroDatesAsText(), whole, "zero-dates-as-text");
    List<String> key = named(options.key(), whole, "key");
    List<Column> columns = new ArrayList<>();
    for (Column column : whole.columns()) {
      boolean isText =
          asText.contains(column.name()) && MySqlType.of(column).family().canBeZeroDate();
      columns.add(
          new Column(
              columns.size() + 1,
              column.name(),
              isText ? ValueType.of(ValueType.Kind.STRING) : column.type(),
              column.mysqlType(),
              column.charset(),
              column.labels()));
    }
    TableSchema keyed =
        new TableSchema(
            whole.table(),
            1,
            List.copyOf(columns),
            key.isEmpty() ? whole.key() : key,
            whole.hiddenColumns());
    TableSchema sent = new ColumnMasking(config).apply(keyed, expressions);
    Where where = options.rows().where();
    TableTraits filtered = traits.withWhere(where == null ? null : where.text());
    TableDefinition definition =
        new TableDefinition(
            sent,
            key.isEmpty()
                ? filtered
                : filtered.withConfiguredKey(uniqueIndexes.stream().anyMatch(key::containsAll)));
    definition.filter();
    return definition;
  }

  private static List<String> named(
      @Nullable List<String> names, TableSchema table, String setting) {
    Set<String> found = new LinkedHashSet<>();
    for (String name : Objects.requireNonNullElse(names, List.<String>of())) {
      Column column = table.column(name).orElse(null);
      if (column == null) {
        throw new TableProblem(
            ProblemCode.BAD_SETTINGS,
            "Its `%s` in the config names %s, which is not a column. %s If it was renamed or dropped, mend the config and restart."
                .formatted(setting, name, Spelling.advice(name, table.sourceNames())));
      }
      found.add(column.name());
    }
    return List.copyOf(found);
  }
}
