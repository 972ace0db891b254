package io.lakehop.mysql.server;

import io.lakehop.model.schema.TableName;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One replication channel's table filters. Each list is as the server prints it. */
public record ReplicationFilter(
    String doDatabases,
    String ignoreDatabases,
    String doTables,
    String ignoreTables,
    String wildDoTables,
    String wildIgnoreTables) {
  static final ReplicationFilter NONE = new ReplicationFilter("", "", "", "", "", "");

  /** {@code setting} gives the value of a filter by its name. */
  static ReplicationFilter of(UnaryOperator<String> setting) {
    return new ReplicationFilter(
        setting.apply("replicate_do_db"),
        setting.apply("replicate_ignore_db"),
        setting.apply("replicate_do_table"),
        setting.apply("replicate_ignore_table"),
        setting.apply("replicate_wild_do_table"),
        setting.apply("replicate_wild_ignore_table"));
  }

  /** The filter that excludes a table, if any. Filters are tested in the server's own order. */
  Optional<String> excluding(TableName table, boolean ignoresCase) {
    Predicate<String> isDatabase =
        name ->
            ignoresCase ? name.equalsIgnoreCase(table.database()) : name.equals(table.database());
    Predicate<String> isTable =
        name ->
            ignoresCase ? name.equalsIgnoreCase(table.toString()) : name.equals(table.toString());
    Predicate<String> matches = pattern -> like(pattern).matcher(table.toString()).matches();
    if (doDatabases.isEmpty() ? has(ignoreDatabases, isDatabase) : !has(doDatabases, isDatabase)) {
      return Optional.of(doDatabases.isEmpty() ? "replicate_ignore_db" : "replicate_do_db");
    }
    if (has(doTables, isTable)) {
      return Optional.empty();
    }
    if (has(ignoreTables, isTable)) {
      return Optional.of("replicate_ignore_table");
    }
    if (has(wildDoTables, matches)) {
      return Optional.empty();
    }
    if (has(wildIgnoreTables, matches)) {
      return Optional.of("replicate_wild_ignore_table");
    }
    return Optional.of(doTables.isEmpty() ? "replicate_wild_do_table" : "replicate_do_table")
        .filter(any -> !doTables.isEmpty() || !wildDoTables.isEmpty());
  }

  private static boolean has(String list, Predicate<String> wanted) {
    return !list.isEmpty() && Stream.of(list.split(",")).anyMatch(wanted);
  }

  private static Pattern like(String pattern) {
    StringBuilder regex = new StringBuilder();
    for (Matcher sign = Pattern.compile("(?s)\\\\?(.)").matcher(pattern); sign.find(); ) {
      regex.append(
          switch (sign.group()) {
            case "%" -> ".*";
            case "_" -> ".";
            default -> Pattern.quote(sign.group(1));
          });
    }
    return Pattern.compile(
        regex.toString(), Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE | Pattern.DOTALL);
  }
}
