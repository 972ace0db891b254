package io.lakehop.mysql.schema;

import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.ForeignKey;
import io.lakehop.model.state.ForeignKey.Equality;
import io.lakehop.model.state.ForeignKey.Rule;
import io.lakehop.model.state.ForeignKeys;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a table's cascading foreign keys as the server has them now. They come from SHOW CREATE
 * TABLE, because MariaDB's {@code information_schema} hides them from a user who only has SELECT.
 */
public record ForeignKeyReader(Catalog catalog) {
  private static final String NAME = "`(?:[^`]|``)+`";
  private static final String ACTION = "(CASCADE|SET NULL|SET DEFAULT|RESTRICT|NO ACTION)";
  private static final Pattern IDENTIFIER = Pattern.compile(NAME);
  private static final Pattern FOREIGN_KEY =
      Pattern.compile(
          "^ +CONSTRAINT (N) FOREIGN KEY \\((L)\\) REFERENCES (N(?:\\.N)?) \\((L)\\)"
                  .replaceAll("\\bL\\b", "N(?:, ?N)*")
                  .replaceAll("\\bN\\b", NAME)
              + ("(?: ON DELETE " + ACTION + ")?(?: ON UPDATE " + ACTION + ")?"),
          Pattern.MULTILINE);

  private static final Pattern SYSTEM_VERSIONED =
      Pattern.compile("^\\).* WITH SYSTEM VERSIONING", Pattern.MULTILINE);

  /**
   * The collations under which two texts of printable ASCII are equal only if they are the same, or
   * differ in case.
   */
  private static final Pattern PLAIN_COLLATION =
      Pattern.compile(
          "latin1_swedish_(nopad_)?ci|(ascii|latin1|utf8|utf8mb3|utf8mb4)_((nopad_|0900_)?bin|(general|unicode|unicode_520)_(nopad_)?ci|(0900|uca1400)_(nopad_)?a[is]_c[is])");

  /** What is asked of the server. {@link InformationSchema} answers it. */
  public interface Catalog {
    TableName fold(TableName name);

    Optional<String> createStatement(TableName table);

    List<ColumnFacts> columnFacts(TableName table);
  }

  /**
   * A column as {@code information_schema} prints it. Its collation and its expression may be
   * empty.
   */
  public record ColumnFacts(String name, String type, String collation, String expression) {}

  /** The result has no {@code since}. */
  public ForeignKeys read(TableName child) {
    Optional<String> definition = catalog.createStatement(child);
    Map<TableName, List<ColumnFacts>> columns = new HashMap<>();
    List<ForeignKey> keys =
        FOREIGN_KEY
            .matcher(definition.orElse(""))
            .results()
            .filter(key -> rule(key.group(5)) != Rule.NONE || rule(key.group(6)) != Rule.NONE)
            .map(
                key ->
                    key(child, key, table -> columns.computeIfAbsent(table, catalog::columnFacts)))
            .toList();
    return new ForeignKeys(
        child,
        keys,
        SYSTEM_VERSIONED.matcher(definition.orElse("")).find(),
        definition.isEmpty(),
        null);
  }

  private ForeignKey key(
      TableName child, MatchResult text, Function<TableName, List<ColumnFacts>> columnsOf) {
    List<String> name = identifiers(text.group(3));
    TableName parent =
        catalog.fold(
            new TableName(
                name.size() == 1 ? child.database() : name.get(0), name.get(name.size() - 1)));
    List<ColumnFacts> own = columnsOf.apply(child);
    List<ColumnFacts> parents = columnsOf.apply(parent);
    List<String> columns = identifiers(text.group(2));
    List<String> referred = identifiers(text.group(4));
    List<ForeignKey.Part> parts = new ArrayList<>();
    String obstacle =
        text.group().endsWith("SET DEFAULT") || "SET DEFAULT".equals(text.group(5))
            ? "it sets a default"
            : null;
    boolean updatesRows = rule(text.group(5)) == Rule.SET_NULL || rule(text.group(6)) != Rule.NONE;
    for (int i = 0; i < columns.size(); i++) {
      int at = position(own, columns.get(i));
      int parentAt = position(parents, referred.get(i));
      if (obstacle == null) {
        obstacle =
            at < 0 || parentAt < 0
                ? "its columns can't be seen"
                : obstacle(own.get(at), parents.get(parentAt), updatesRows ? own : List.of());
      }
      parts.add(
          new ForeignKey.Part(
              columns.get(i),
              referred.get(i),
              parentAt,
              equality(at < 0 ? "" : own.get(at).collation)));
    }
    return new ForeignKey(
        identifiers(text.group(1)).get(0),
        child,
        parent,
        List.copyOf(parts),
        rule(text.group(5)),
        rule(text.group(6)),
        obstacle);
  }

  private static int position(List<ColumnFacts> columns, String name) {
    return IntStream.range(0, columns.size())
        .filter(i -> columns.get(i).name.equalsIgnoreCase(name))
        .findFirst()
        .orElse(-1);
  }

  /** {@code siblings} are the columns that must not be computed from this one. */
  private static @Nullable String obstacle(
      ColumnFacts column, ColumnFacts parent, List<ColumnFacts> siblings) {
    MySqlType type = MySqlType.parse(column.type).orElse(null);
    MySqlType parentType = MySqlType.parse(parent.type).orElse(null);
    if (type == null || !(type.isInteger() || type.name().matches("(var)?(char|binary)|uuid"))) {
      return "column %s is a %s, and not an integer, binary or text"
          .formatted(column.name, column.type);
    }
    // InnoDB compares and copies a CHAR or a BINARY with its padding.
    if (parentType == null
        || !column.collation.equals(parent.collation)
        || !(type.name().startsWith("var")
            ? type.name().equals(parentType.name())
            : type.bare().equals(parentType.bare()))) {
      return "column %s is a %s and its parent's a %s"
          .formatted(column.name, column.type, parent.type);
    }
    if (!column.collation.isEmpty() && !PLAIN_COLLATION.matcher(column.collation).matches()) {
      return "only the server knows which texts are equal under %s".formatted(column.collation);
    }
    if (!column.expression.isEmpty() || !parent.expression.isEmpty()) {
      return "column %s or its parent's is generated".formatted(column.name);
    }
    String quoted = TableName.quote(column.name).toLowerCase(Locale.ROOT);
    return siblings.stream()
        .filter(other -> other.expression.toLowerCase(Locale.ROOT).contains(quoted))
        .findFirst()
        .map(other -> "column %s is generated from %s".formatted(other.name, column.name))
        .orElse(null);
  }

  private static Equality equality(String collation) {
    return collation.isEmpty()
        ? Equality.EXACT
        : collation.endsWith("_ci") ? Equality.CASELESS_TEXT : Equality.TEXT;
  }

  private static Rule rule(@Nullable String action) {
    return "CASCADE".equals(action)
        ? Rule.CASCADE
        : action != null && action.startsWith("SET") ? Rule.SET_NULL : Rule.NONE;
  }

  private static List<String> identifiers(String list) {
    return IDENTIFIER
        .matcher(list)
        .results()
        .map(found -> found.group().substring(1, found.group().length() - 1).replace("``", "`"))
        .toList();
  }
}
