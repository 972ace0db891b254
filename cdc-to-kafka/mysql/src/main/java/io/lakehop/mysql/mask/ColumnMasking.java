package io.lakehop.mysql.mask;

import io.lakehop.model.config.ColumnRules;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.Mask;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.schema.ValueType;
import io.lakehop.model.text.Spelling;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Applies a table's {@code include}, {@code exclude} and {@code mask} rules to its schema. */
public record ColumnMasking(Config config) {
  /**
   * The schema to send for a table of this definition.
   *
   * @param expressions of the generated columns, by name
   * @throws TableProblem if the rules don't fit it
   */
  public TableSchema apply(TableSchema whole, Map<String, String> expressions) {
    ColumnRules rules = config.optionsFor(whole.table()).columns();

    List<Column> sent = new ArrayList<>();
    List<TableSchema.Excluded> excluded = new ArrayList<>();
    for (Column column : whole.columns()) {
      Mask mask = rules.maskOf(column.name()).orElse(null);
      boolean left = rules.excludes(column.name());
      if (whole.key().contains(column.name()) && (left || mask == Mask.NULL)) {
        throw new TableProblem(
            ProblemCode.BAD_SETTINGS,
            "Column %s is part of its key, so %s would merge rows. Send it, mask it with `hash`, or set another `key`."
                .formatted(column.name(), left ? "leaving it out" : "NULL in its place"));
      }
      if (left) {
        excluded.add(new TableSchema.Excluded(column.name(), sent.size() + excluded.size()));
      } else {
        ValueType type = mask == Mask.HASH ? ValueType.of(ValueType.Kind.STRING) : column.type();
        sent.add(
            new Column(
                sent.size() + 1,
                column.name(),
                type,
                column.mysqlType(),
                column.charset(),
                column.labels(),
                mask));
      }
    }
    if (sent.isEmpty()) {
      throw new TableProblem(
          ProblemCode.BAD_SETTINGS,
          "Its `columns` rules leave no column. Add it to mysql.exclude.");
    }
    boolean hashes = sent.stream().anyMatch(column -> column.mask() == Mask.HASH);
    TableSchema schema =
        new TableSchema(
            whole.table(),
            whole.version(),
            List.copyOf(sent),
            whole.key(),
            whole.hiddenColumns(),
            List.copyOf(excluded),
            hashes ? keyId() : null);
    expressions.forEach((name, expression) -> checkGenerated(schema, rules, name, expression));
    return schema;
  }

  /** Whether a stored schema conceals exactly what the config asks, with the current hash key. */
  public boolean fits(TableSchema schema) {
    ColumnRules rules = config.optionsFor(schema.table()).columns();
    return schema.excluded().stream().allMatch(column -> rules.excludes(column.name()))
        && schema.columns().stream()
            .allMatch(
                column ->
                    !rules.excludes(column.name())
                        && rules.maskOf(column.name()).orElse(null) == column.mask())
        && (schema.hashKeyId() == null || schema.hashKeyId().equals(keyId()));
  }

  private String keyId() {
    return new HashKey(config.requireMysql()).id();
  }

  /** Throws if a rule for this exact table names no column. A rule under a glob need not match. */
  public void checkNames(TableSchema whole) {
    for (Config.TableRule entry : config.tables()) {
      if (entry.glob().toString().equals(whole.table().toString())) {
        Optional<String> problem = unmatched(entry, whole.sourceNames());
        if (problem.isPresent()) {
          throw new TableProblem(
              ProblemCode.BAD_SETTINGS,
              problem.get() + " If it was renamed, put its new name in the rule and restart.");
        }
      }
    }
  }

  /** Describes the first rule of a config entry that names none of these columns. */
  public static Optional<String> unmatched(Config.TableRule entry, Collection<String> columns) {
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

  /** The problem of a column that may hold concealed values, and has no rule. */
  public static TableProblem exposed(String column, String reason) {
    return new TableProblem(
        ProblemCode.EXPOSED_COLUMN,
        "Column %s %s. Name it under this table's `columns.exclude` or `columns.mask`, or under `columns.allow` to send it as it is, and restart."
            .formatted(column, reason));
  }

  private static void checkGenerated(
      TableSchema schema, ColumnRules rules, String name, String expression) {
    if (!schema.isClear(name) || rules.allows(name)) {
      return;
    }
    for (String source : schema.concealed()) {
      if (expression
          .toLowerCase(Locale.ROOT)
          .contains(TableName.quote(source).toLowerCase(Locale.ROOT))) {
        throw exposed(name, "is filled from " + source + ", which is excluded or masked");
      }
    }
  }
}
