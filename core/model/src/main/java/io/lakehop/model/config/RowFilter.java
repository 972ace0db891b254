package io.lakehop.model.config;

import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.schema.ValueType;
import io.lakehop.model.text.Spelling;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Where} on a table's columns. Snapshots, the binlog and {@code verify} all test rows with
 * it, on the values that the lake would get, so neither a collation nor a session's settings count.
 * Thread-safe.
 */
public final class RowFilter {
  private final TableSchema schema;
  private final List<Column> tested = new ArrayList<>();
  private final Test test;
  private boolean comparesText;

  /** SQL's truth values, in the order in which AND takes the least. */
  private enum Truth {
    FALSE,
    UNKNOWN,
    TRUE;

    static Truth of(boolean holds) {
      return holds ? TRUE : FALSE;
    }

    Truth not() {
      return this == UNKNOWN ? this : of(this == FALSE);
    }
  }

  private interface Test {
    Truth on(@Nullable String[] values);
  }

  /** Throws a {@link TableProblem} if the condition does not fit the columns. */
  public RowFilter(Where where, TableSchema schema) {
    this.schema = schema;
    this.test = bind(where.condition());
  }

  /**
   * Null for a table that keeps all rows.
   *
   * @throws TableProblem if the condition does not fit the columns
   */
  public static @Nullable RowFilter of(Config config, TableSchema schema) {
    Where where = config.optionsFor(schema.table()).rows().where();
    return where == null ? null : new RowFilter(where, schema);
  }

  /** The positions of the columns that it tests. */
  public int[] positions() {
    return tested.stream().mapToInt(schema.columns()::indexOf).toArray();
  }

  public boolean comparesText() {
    return comparesText;
  }

  /** Takes the value at each of the {@link #positions} as plain text, or null for NULL. */
  public boolean keeps(@Nullable String[] values) {
    return test.on(values) == Truth.TRUE;
  }

  private Test bind(Where.Condition condition) {
    if (condition instanceof Where.And and) {
      List<Test> parts = and.parts().stream().map(this::bind).toList();
      return values -> {
        Truth least = Truth.TRUE;
        for (int i = 0; i < parts.size() && least != Truth.FALSE; i++) {
          Truth next = parts.get(i).on(values);
          least = next == Truth.TRUE ? least : next;
        }
        return least;
      };
    }
    if (condition instanceof Where.Not not) {
      Test part = bind(not.part());
      return values -> part.on(values).not();
    }
    if (condition instanceof Where.IsNull isNull) {
      int index = indexOf(isNull.column());
      return values -> Truth.of(values[index] == null);
    }
    Where.Comparison comparison = (Where.Comparison) condition;
    int index = indexOf(comparison.column());
    Predicate<String> holds = bind(comparison, tested.get(index));
    return values -> {
      String value = values[index];
      return value == null ? Truth.UNKNOWN : Truth.of(holds.test(value));
    };
  }

  private int indexOf(String name) {
    if (schema.concealed().stream().anyMatch(name::equalsIgnoreCase)) {
      throw refusal(
          "tests "
              + name
              + ", which is excluded or masked, and so is never read as it is. Test another column, or send this one.");
    }
    Column column =
        schema
            .column(name)
            .orElseThrow(
                () ->
                    refusal(
                        "names %s, which is not a column. %s"
                            .formatted(name, Spelling.advice(name, schema.sourceNames()))));
    if (!tested.contains(column)) {
      tested.add(column);
    }
    return tested.indexOf(column);
  }

  private Predicate<String> bind(Where.Comparison comparison, Column column) {
    String type = column.mysqlType().split("[( ]", -1)[0];
    if (type.matches("\\w*int|decimal|bit|year") && !type.endsWith("point")) {
      return compare(comparison, false, RowFilter::number, "a number without quotes");
    }
    if (type.matches("date|datetime|timestamp") && column.type().kind() != ValueType.Kind.STRING) {
      return compare(
          comparison,
          true,
          text -> TimeText.parse(text).instantOr(ZoneOffset.UTC),
          "a date or a time in quotes, such as '2024-01-05 10:00:00'");
    }
    if (column.type().kind() != ValueType.Kind.STRING
        || !type.matches("(var)?char|\\w*text|enum|set")) {
      throw refusal(
          "compares %s, and the values of a %s can't be compared exactly. Only IS NULL can test it."
              .formatted(column.name(), type));
    }
    if (comparison.operator() != Where.Operator.IN) {
      throw refusal(
          "orders the text in %s, whose order depends on its collation. Use =, <> or IN."
              .formatted(column.name()));
    }
    for (Where.Literal value : comparison.values()) {
      if (type.equals("enum")
          && value.isQuoted()
          && !value.text().isEmpty()
          && !column.labels().contains(value.text())) {
        throw refusal(
            "compares %s with '%s', which it can't hold. %s"
                .formatted(
                    column.name(), value.text(), Spelling.advice(value.text(), column.labels())));
      }
    }
    comparesText |= !type.equals("enum");
    return compare(comparison, true, text -> text, "text in quotes");
  }

  private static BigDecimal number(String text) {
    return text.equals("true")
        ? BigDecimal.ONE
        : text.equals("false") ? BigDecimal.ZERO : new BigDecimal(text);
  }

  private static <T extends Comparable<T>> Predicate<String> compare(
      Where.Comparison comparison, boolean needsQuotes, Function<String, T> parser, String form) {
    NavigableSet<T> constants = new TreeSet<>();
    for (Where.Literal value : comparison.values()) {
      try {
        if (value.isQuoted() == needsQuotes) {
          constants.add(parser.apply(value.text()));
          continue;
        }
      } catch (DateTimeException noTime) {
        // The refusal below gives the form.
      }
      throw refusal(
          "compares %s with %s. Write %s."
              .formatted(
                  comparison.column(),
                  value.isQuoted() ? "'" + value.text() + "'" : value.text(),
                  form));
    }
    T only = constants.first();
    return switch (comparison.operator()) {
      case IN -> text -> constants.contains(parser.apply(text));
      case LESS -> text -> parser.apply(text).compareTo(only) < 0;
      case GREATER -> text -> parser.apply(text).compareTo(only) > 0;
    };
  }

  private static TableProblem refusal(String why) {
    return new TableProblem(
        ProblemCode.BAD_SETTINGS, "Its `where` " + why + " Mend the config, and restart.");
  }
}
