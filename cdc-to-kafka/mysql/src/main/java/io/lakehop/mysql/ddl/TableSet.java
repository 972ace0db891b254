package io.lakehop.mysql.ddl;

import io.lakehop.model.schema.TableName;
import io.lakehop.mysql.binlog.LoggedStatement;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The tables that a statement may concern, whether or not they exist. */
public final class TableSet implements Predicate<TableName> {
  public static final TableSet ALL = new TableSet(table -> true, null);
  static final TableSet NONE = new TableSet(table -> false, List.of());

  private static final Pattern QUOTES = Pattern.compile("[`\"'\\[\\]\\\\]++");

  private final Predicate<TableName> members;
  private final @Nullable List<TableName> names;

  private TableSet(Predicate<TableName> members, @Nullable List<TableName> names) {
    this.members = members;
    this.names = names;
  }

  static TableSet of(List<TableName> tables, UnaryOperator<TableName> fold) {
    Set<TableName> folded = tables.stream().map(fold).collect(Collectors.toSet());
    return new TableSet(table -> folded.contains(fold.apply(table)), tables);
  }

  static TableSet inDatabases(Collection<String> databases, UnaryOperator<TableName> fold) {
    TableSet named = of(databases.stream().map(name -> new TableName(name, "")).toList(), fold);
    return new TableSet(table -> named.test(new TableName(table.database(), "")), null);
  }

  /**
   * The tables that a part of a statement may name, however it quotes them. A table's name must
   * appear as a word in any letter case, and so must its database unless that is the default.
   */
  public static TableSet namedIn(String text, LoggedStatement statement) {
    Predicate<String> isNamed = mentions(text, statement);
    return new TableSet(
        table -> isInReach(table, statement, isNamed) && isNamed.test(table.table()), null);
  }

  /** All tables of the default database, and of any other that the statement may name. */
  static TableSet inDatabasesNamedIn(LoggedStatement statement) {
    Predicate<String> isNamed = mentions(statement.sql(), statement);
    return new TableSet(table -> isInReach(table, statement, isNamed), null);
  }

  private static boolean isInReach(
      TableName table, LoggedStatement statement, Predicate<String> isNamed) {
    return table.database().equalsIgnoreCase(statement.database())
        || isNamed.test(table.database());
  }

  /** In garbled text, a name that is not ASCII could be anywhere. */
  private static Predicate<String> mentions(String text, LoggedStatement statement) {
    String words = words(text);
    Map<String, Boolean> known = new HashMap<>();
    return name ->
        (statement.garbled() && !name.chars().allMatch(c -> c < 128))
            || known.computeIfAbsent(
                name,
                none ->
                    Pattern.compile("(?<![a-z_$])" + Pattern.quote(words(name)) + "(?![\\w$])")
                        .matcher(words)
                        .find());
  }

  private static String words(String text) {
    return QUOTES.matcher(text.toLowerCase(Locale.ROOT)).replaceAll(" ").strip();
  }

  TableSet union(TableSet other) {
    return new TableSet(
        members.or(other),
        names == null || other.names == null
            ? null
            : Stream.concat(names.stream(), other.names.stream()).toList());
  }

  /** The members, if they are known without listing the server's tables. */
  public Optional<List<TableName>> names() {
    return Optional.ofNullable(names);
  }

  @Override
  public boolean test(TableName table) {
    return members.test(table);
  }
}
