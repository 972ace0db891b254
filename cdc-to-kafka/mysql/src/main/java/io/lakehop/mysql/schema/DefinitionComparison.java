package io.lakehop.mysql.schema;

import io.lakehop.model.config.Config;
import io.lakehop.model.config.TableOptions;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.Mask;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.schema.ValueType;
import io.lakehop.mysql.mask.ColumnMasking;
import java.util.List;
import java.util.Objects;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Compares two versions of a table's schema, to decide what schema evolution requires. */
public final class DefinitionComparison {
  private DefinitionComparison() {}

  /** Whether two schemas differ in nothing but their version and their columns' ids. */
  public static boolean areSame(@Nullable TableSchema known, TableSchema now) {
    return known != null
        && known.key().equals(now.key())
        && known.hiddenColumns() == now.hiddenColumns()
        && columnsMatch(known, now, DefinitionComparison::haveSameType);
  }

  public static boolean haveSameType(Column one, Column other) {
    return MySqlType.of(one).bare().equals(MySqlType.of(other).bare())
        && Objects.equals(one.charset(), other.charset())
        && one.labels().equals(other.labels());
  }

  /** Whether both give a row the same JSON value. Keys and the lengths of text types may differ. */
  public static boolean encodeAlike(TableSchema known, TableSchema now) {
    return columnsMatch(
        known,
        now,
        (one, other) ->
            haveSameType(one, other)
                || (MySqlType.of(one).family() == MySqlType.Family.TEXT
                    && MySqlType.of(other).family() == MySqlType.Family.TEXT
                    && Objects.equals(one.charset(), other.charset())));
  }

  private static boolean columnsMatch(
      TableSchema known, TableSchema now, BiPredicate<Column, Column> alike) {
    return known.excluded().equals(now.excluded())
        && Objects.equals(known.hashKeyId(), now.hashKeyId())
        && known.columns().size() == now.columns().size()
        && IntStream.range(0, now.columns().size())
            .allMatch(
                i -> {
                  Column one = known.columns().get(i);
                  Column other = now.columns().get(i);
                  return one.name().equals(other.name())
                      && one.type().equals(other.type())
                      && one.mask() == other.mask()
                      && alike.test(one, other);
                });
  }

  /**
   * Whether a mirror can evolve to the next version within its generation: each key keeps its
   * bytes, each type stays or widens, and the lake's files hold nothing that is now concealed.
   */
  public static boolean continues(TableSchema known, TableSchema next) {
    return haveSameKeyBytes(known, next)
        && Column.ids(known.keyColumns()).equals(Column.ids(next.keyColumns()))
        && next.excluded().stream().noneMatch(column -> known.column(column.name()).isPresent())
        && (known.hashKeyId() == null
            || next.hashKeyId() == null
            || known.hashKeyId().equals(next.hashKeyId()))
        && known.columns().stream()
            .allMatch(
                old ->
                    next.column(old.id())
                        .map(now -> old.mask() == now.mask() && old.type().widensTo(now.type()))
                        .orElse(true));
  }

  /** Whether a row's key has the same bytes under both. */
  public static boolean haveSameKeyBytes(TableSchema known, TableSchema next) {
    return known.key().equals(next.key())
        && known.keyColumns().stream()
            .allMatch(
                column ->
                    keepsSpelling(column, next.column(column.name()).orElseThrow())
                        && (column.mask() == null
                            || Objects.equals(known.hashKeyId(), next.hashKeyId())));
  }

  private static boolean keepsSpelling(Column key, Column next) {
    return key.mask() == next.mask()
        && key.type().widensTo(next.type())
        && switch (key.type().kind()) {
          case TIMESTAMP, TIMESTAMPTZ, FLOAT, ARRAY, MAP, ROW -> haveSameType(key, next);
          case BOOLEAN, INT, LONG, DOUBLE, DECIMAL, DATE, STRING, BINARY -> true;
        };
  }

  /** Whether a schema has the key, the columns and the text dates that the config asks for. */
  public static boolean fitsConfig(TableSchema schema, Config config) {
    TableOptions options = config.optionsFor(schema.table());
    List<String> key = Objects.requireNonNullElse(options.key(), List.of());
    List<String> asText =
        Objects.requireNonNullElse(options.columns().zeroDatesAsText(), List.of());
    return new ColumnMasking(config).fits(schema)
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
}
