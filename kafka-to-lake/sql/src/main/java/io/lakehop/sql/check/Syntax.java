package io.lakehop.sql.check;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.InvocationTargetException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.flink.table.api.SqlParserException;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * A node of a statement as Flink's own parser and validator see it. Their classes belong to the
 * planner's class loader, so this calls their public methods by name.
 */
final class Syntax {
  private static final String TYPE_FACTORY =
      "org.apache.flink.table.planner.calcite.FlinkTypeFactory";

  private final Object planner;
  private final Object node;

  /** The innermost SELECT around it. */
  private final @Nullable Object select;

  /** A place in a statement's text. Both count from 1. */
  record Position(int line, int column) {}

  private Syntax(Object planner, Object node, @Nullable Object select) {
    this.planner = planner;
    this.node = node;
    this.select = select;
  }

  /** Empty if it does not parse, which Flink reports when it is given the statement. */
  static Optional<Syntax> parse(TableEnvironment sql, String statement) {
    Object planner = get(((TableEnvironmentImpl) sql).getPlanner(), "createFlinkPlanner");
    try {
      return Optional.of(
          new Syntax(planner, get(get(planner, "parser"), "parseSqlList", statement), null));
    } catch (SqlParserException e) {
      return Optional.empty();
    }
  }

  /** A query or an INSERT with its names resolved and its types known. It throws as Flink does. */
  Syntax validated() {
    return new Syntax(planner, get(planner, "validate", node), null);
  }

  /** The query of an INSERT, which the validator has given each column of the table. */
  Syntax source() {
    return new Syntax(planner, get(node, "getSource"), null);
  }

  /** The columns of a SELECT. */
  List<Syntax> selected() {
    return new Syntax(planner, get(node, "getSelectList"), node).parts();
  }

  /** The types of the columns of an INSERT's table, or none if there is no such table. */
  List<LogicalType> targetColumns() {
    try {
      Object names = FieldUtils.readField(get(node, "getTargetTableID"), "names");
      Object table = call(get(validator(), "getCatalogReader"), "getTable", names);
      return table == null ? List.of() : logical(get(table, "getRowType")).getChildren();
    } catch (IllegalAccessException e) {
      throw failure(e);
    }
  }

  /** The name of its {@code SqlKind}, such as {@code NOT_IN}. */
  String kind() {
    return get(node, "getKind").toString();
  }

  boolean isList() {
    return node instanceof List;
  }

  /** The items of a list, or those operands of a call that are given. */
  List<Syntax> parts() {
    Object parts = isList() ? node : is("SqlCall") ? call(node, "getOperandList") : null;
    Object around = is("SqlSelect") ? node : select;
    return parts instanceof List<?> list
        ? list.stream()
            .filter(Objects::nonNull)
            .map(part -> new Syntax(planner, part, around))
            .toList()
        : List.of();
  }

  /** The function or operator that it calls, in upper case, or nothing for any other node. */
  String function() {
    return is("SqlCall") && call(node, "getOperator") != null
        ? get(get(node, "getOperator"), "getName")
            .toString()
            .replaceFirst("^\\{fn (.*)}$", "$1")
            .toUpperCase(Locale.ROOT)
        : "";
  }

  /**
   * The name of its {@code SqlTypeName}, such as {@code INTERVAL_DAY}, or nothing if it has none.
   */
  String typeName() {
    Object type = plannersType();
    return type == null ? "" : Objects.toString(call(type, "getSqlTypeName"), "");
  }

  /** Empty for an interval, and for a node that is no value. */
  Optional<LogicalType> type() {
    return Optional.ofNullable(plannersType())
        .filter(known -> !typeName().matches("|ANY|UNKNOWN|SYMBOL|NULL|INTERVAL.*"))
        .map(this::logical);
  }

  private LogicalType logical(Object type) {
    try {
      return (LogicalType)
          MethodUtils.invokeStaticMethod(
              Class.forName(TYPE_FACTORY, true, planner.getClass().getClassLoader()),
              "toLogicalType",
              type);
    } catch (ReflectiveOperationException e) {
      throw failure(e);
    }
  }

  private Object validator() {
    return get(planner, "getOrCreateSqlValidator");
  }

  /** The validator leaves some nodes without a type, such as those in the ORDER BY of a window. */
  private @Nullable Object plannersType() {
    Object known = ifTyped(() -> call(validator(), "getValidatedNodeTypeIfKnown", node));
    return known != null || select == null
        ? known
        : ifTyped(
            () ->
                call(validator(), "deriveType", get(validator(), "getSelectScope", select), node));
  }

  private static @Nullable Object ifTyped(Supplier<@Nullable Object> type) {
    try {
      return type.get();
    } catch (RuntimeException e) {
      if (e instanceof UnsupportedOperationException
          || e.getClass().getSimpleName().equals("CalciteContextException")) {
        return null;
      }
      throw e;
    }
  }

  boolean isNull() {
    return (is("SqlLiteral") && call(node, "getValue") == null)
        || (kind().equals("CAST") && parts().get(0).isNull());
  }

  /** The value of a number that is written out. */
  Optional<BigDecimal> number() {
    return literal("SqlNumericLiteral", BigDecimal.class);
  }

  /** The value of text that is written out. */
  Optional<String> text() {
    return literal("SqlCharStringLiteral", String.class);
  }

  /** The months or the milliseconds of an interval that is written out. */
  Optional<BigDecimal> interval() {
    return literal("SqlIntervalLiteral", BigDecimal.class);
  }

  /** The unit that it names, such as {@code DAY}. */
  String unit() {
    return get(node, is("SqlLiteral") ? "getValue" : "getStartUnit").toString();
  }

  /** The function that it drops, if it is a {@code DROP TEMPORARY SYSTEM FUNCTION}. */
  Optional<String> droppedSystemFunction() {
    return is("SqlDropFunction") && (Boolean) get(node, "isSystemFunction")
        ? Optional.of(String.join(".", (String[]) get(node, "getFunctionIdentifier")))
        : Optional.empty();
  }

  Position start() {
    return position("getLineNum", "getColumnNum");
  }

  /** The place of its last character. */
  Position end() {
    return position("getEndLineNum", "getEndColumnNum");
  }

  private Position position(String line, String column) {
    Object span = get(node, "getParserPosition");
    return new Position((Integer) get(span, line), (Integer) get(span, column));
  }

  private <T> Optional<T> literal(String className, Class<T> as) {
    return is(className) ? Optional.of(as.cast(get(node, "getValueAs", as))) : Optional.empty();
  }

  private boolean is(String className) {
    Class<?> type = node.getClass();
    while (type != null && !type.getSimpleName().equals(className)) {
      type = type.getSuperclass();
    }
    return type != null;
  }

  private static Object get(Object target, String method, Object... arguments) {
    return requireNonNull(call(target, method, arguments), method);
  }

  private static @Nullable Object call(Object target, String method, Object... arguments) {
    try {
      return MethodUtils.invokeMethod(target, method, arguments);
    } catch (ReflectiveOperationException e) {
      throw failure(e);
    }
  }

  private static RuntimeException failure(ReflectiveOperationException e) {
    return e instanceof InvocationTargetException thrown
        ? ExceptionUtils.<RuntimeException>rethrow(thrown.getTargetException())
        : new IllegalStateException("This is not the planner of Flink 1.20", e);
  }
}
