package io.lakehop.sql.check;

import static java.util.Objects.requireNonNull;

import io.lakehop.model.error.TableProblem;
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
 * A node of a statement as Flink's own parser and validator see it. Their Calcite classes belong to
 * the planner's class loader, so this calls their public methods by reflection.
 */
final class SyntaxNode {
  private static final String TYPE_FACTORY =
      "org.apache.flink.table.planner.calcite.FlinkTypeFactory";

  private final Object planner;
  private final Object node;

  /** The innermost SELECT around this node. */
  private final @Nullable Object select;

  /** A place in a statement's text. Both count from 1. */
  record Position(int line, int column) {}

  private SyntaxNode(Object planner, Object node, @Nullable Object select) {
    this.planner = planner;
    this.node = node;
    this.select = select;
  }

  /** Empty for a syntax error, which Flink reports itself when it is given the statement. */
  static Optional<SyntaxNode> parse(TableEnvironment sql, String statement) {
    Object planner = get(((TableEnvironmentImpl) sql).getPlanner(), "createFlinkPlanner");
    try {
      return Optional.of(
          new SyntaxNode(planner, get(get(planner, "parser"), "parseSqlList", statement), null));
    } catch (SqlParserException e) {
      return Optional.empty();
    }
  }

  /** This query or INSERT with its names and types resolved. Throws Flink's validation errors. */
  SyntaxNode validated() {
    return new SyntaxNode(planner, get(planner, "validate", node), null);
  }

  /** The query of an INSERT, which the validator has padded to all of the table's columns. */
  SyntaxNode source() {
    return new SyntaxNode(planner, get(node, "getSource"), null);
  }

  /** The columns of a SELECT. */
  List<SyntaxNode> selected() {
    return new SyntaxNode(planner, get(node, "getSelectList"), node).parts();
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
  List<SyntaxNode> parts() {
    Object parts = isList() ? node : is("SqlCall") ? call(node, "getOperandList") : null;
    Object around = is("SqlSelect") ? node : select;
    return parts instanceof List<?> list
        ? list.stream()
            .filter(Objects::nonNull)
            .map(part -> new SyntaxNode(planner, part, around))
            .toList()
        : List.of();
  }

  /** The function or operator that this node calls, in upper case. Empty if it is no call. */
  String function() {
    return is("SqlCall") && call(node, "getOperator") != null
        ? get(get(node, "getOperator"), "getName")
            .toString()
            .replaceFirst("^\\{fn (.*)}$", "$1")
            .toUpperCase(Locale.ROOT)
        : "";
  }

  /** The name of its {@code SqlTypeName}, such as {@code INTERVAL_DAY}. Empty if it has none. */
  String typeName() {
    Object type = plannersType();
    return type == null ? "" : Objects.toString(call(type, "getSqlTypeName"), "");
  }

  /** This node's type. Empty for an interval, and for a node that is no value. */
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

  /** The value of a numeric literal. */
  Optional<BigDecimal> number() {
    return literal("SqlNumericLiteral", BigDecimal.class);
  }

  /** The value of a text literal. */
  Optional<String> text() {
    return literal("SqlCharStringLiteral", String.class);
  }

  /** The months or the milliseconds of an interval literal. */
  Optional<BigDecimal> interval() {
    return literal("SqlIntervalLiteral", BigDecimal.class);
  }

  /** The time unit that this node names, such as {@code DAY}. */
  String unit() {
    return get(node, is("SqlLiteral") ? "getValue" : "getStartUnit").toString();
  }

  /** The function's name, if this node is a {@code DROP TEMPORARY SYSTEM FUNCTION}. */
  Optional<String> droppedSystemFunction() {
    return is("SqlDropFunction") && (Boolean) get(node, "isSystemFunction")
        ? Optional.of(String.join(".", (String[]) get(node, "getFunctionIdentifier")))
        : Optional.empty();
  }

  TableProblem refusal(String reason) {
    return SqlErrors.badQuery("At line %d: %s".formatted(start().line(), reason));
  }

  Position start() {
    return position("getLineNum", "getColumnNum");
  }

  /** The position of this node's last character. */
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
