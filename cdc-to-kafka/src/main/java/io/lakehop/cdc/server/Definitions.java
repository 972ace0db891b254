package io.lakehop.cdc.server;

import io.lakehop.cdc.conceal.Concealment;
import io.lakehop.contract.config.Config;
import io.lakehop.contract.config.TableOptions;
import io.lakehop.contract.error.TableProblem;
import io.lakehop.contract.wire.Column;
import io.lakehop.contract.wire.Mask;
import io.lakehop.contract.wire.TableName;
import io.lakehop.contract.wire.TableSchema;
import io.lakehop.contract.wire.ValueType;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Whether a stored schema still holds. */
public final class Definitions {
  private Definitions() {}

  /** Whether two schemas differ in nothing but their version and their columns' ids. */
  public static boolean areSame(@Nullable TableSchema known, TableSchema now) {
    return known != null
        && known.key().equals(now.key())
        && known.hiddenColumns() == now.hiddenColumns()
        && known.excluded().equals(now.excluded())
        && Objects.equals(known.hashKeyId(), now.hashKeyId())
        && withoutIds(known).equals(withoutIds(now));
  }

  private static List<Column> withoutIds(TableSchema schema) {
    return schema.columns().stream().map(column -> column.withId(0)).toList();
  }

  /** Whether a schema has the key, the columns and the text dates that the config asks for. */
  public static boolean fitsConfig(TableSchema schema, Config config) {
    TableOptions options = config.optionsFor(schema.table());
    List<String> key = Objects.requireNonNullElse(options.key(), List.of());
    List<String> asText =
        Objects.requireNonNullElse(options.columns().zeroDatesAsText(), List.of());
    return new Concealment(config).fits(schema)
        && (key.isEmpty()
            || key.stream()
                .distinct()
                .map(schema::column)
                .toList()
                .equals(schema.key().stream().map(schema::column).toList()))
        && schema.columns().stream()
            .filter(
                column ->
                    column.mask() != Mask.HASH && MySqlType.of(column).family().canBeZeroDate())
            .allMatch(
                column ->
                    asText.stream().anyMatch(column.name()::equalsIgnoreCase)
                        == (column.type().kind() == ValueType.Kind.STRING));
  }

  public static TableProblem changed(TableName table) {
    return new TableProblem(
        "Its columns or its key changed in MySQL. To rebuild it with the new ones, run %s."
            .formatted(table.resyncCommand()));
  }
}
