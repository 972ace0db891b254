package io.lakehop.mysql.ddl;

import io.lakehop.model.schema.TableName;
import io.lakehop.mysql.binlog.LoggedStatement;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Tells which tables a write may have changed, if it was logged as a statement. */
final class WriteReader {
  /** Where pt-table-checksum and pt-heartbeat write by default. */
  private static final Set<String> TOOL_TABLES = Set.of("checksums", "checksum", "heartbeat");

  /** Each of pt-table-checksum's writes has one of these sets of its columns. */
  private static final List<Set<String>> CHECKSUM_COLUMNS =
      List.of(Set.of("THIS_CRC"), Set.of("MASTER_CRC"), Set.of("SOURCE_CRC"), Set.of("DB", "TBL"));

  private static final List<Set<String>> CHECKSUM_FUNCTIONS =
      List.of(Set.of("BIT_XOR", "CRC32"), Set.of("BIT_XOR", "MD5"));

  private static final Set<String> CHECKSUM_WORDS =
      Stream.concat(CHECKSUM_COLUMNS.stream(), CHECKSUM_FUNCTIONS.stream())
          .flatMap(Set::stream)
          .collect(Collectors.toSet());

  private WriteReader() {}

  /**
   * Triggers, views and functions let a write reach tables that it does not name, and a read-only
   * user can't see them. So a write counts for whole databases, unless its target is a table of the
   * server or of a known tool, which has no triggers.
   */
  static TableSet tablesWritten(LoggedStatement statement, UnaryOperator<TableName> fold) {
    if (statement.garbled() || !statement.mode().hasKnownSyntax()) {
      return TableSet.inDatabasesNamedIn(statement)
          .union(TableSet.inDatabases(statement.databasesUsed(), fold));
    }
    Tokens tokens = new Tokens(statement);
    // This is how the call of a stored function is logged.
    if (tokens.isAt("SELECT") && statement.databasesUsed().isEmpty()) {
      return TableSet.ALL;
    }
    return target(tokens)
        .filter(
            target ->
                target.database().equals("mysql")
                    || isOfATool(target, tokens, statement.database()))
        .map(target -> TableSet.of(List.of(target), fold))
        .orElseGet(() -> TableSet.inDatabases(databases(statement), fold));
  }

  private static Set<String> databases(LoggedStatement statement) {
    Set<String> databases = new HashSet<>(statement.databasesUsed());
    databases.add(statement.database());
    for (Tokens tokens = new Tokens(statement); !tokens.atEnd(); ) {
      String name = Tokens.unquoted(tokens.next());
      if (tokens.take(".")) {
        databases.add(name);
      }
    }
    return databases;
  }

  /** The table of an INSERT or a REPLACE, or of an UPDATE or a DELETE of one table. */
  private static Optional<TableName> target(Tokens tokens) {
    String verb = tokens.word();
    while (tokens.isAt("LOW_PRIORITY", "HIGH_PRIORITY", "QUICK", "IGNORE", "INTO")) {
      tokens.next();
    }
    try {
      return switch (verb) {
        case "INSERT", "REPLACE" -> Optional.of(tokens.table());
        case "UPDATE" -> Optional.of(tokens.table()).filter(only -> tokens.isAt("SET"));
        case "DELETE" -> {
          tokens.expect("FROM");
          yield Optional.of(tokens.table()).filter(only -> tokens.isAt("WHERE", ""));
        }
        default -> Optional.empty();
      };
    } catch (Tokens.Unreadable e) {
      return Optional.empty();
    }
  }

  /**
   * An application could use a tool's table name or functions too, so these count only if the
   * target is outside the session's default database.
   */
  private static boolean isOfATool(TableName target, Tokens rest, String sessionDatabase) {
    Set<String> words = new HashSet<>();
    while (!rest.atEnd()) {
      String word = rest.word().replace("`", "");
      if (CHECKSUM_WORDS.contains(word)) {
        words.add(word);
      }
    }
    return CHECKSUM_COLUMNS.stream().anyMatch(words::containsAll)
        || (!target.database().equals(sessionDatabase)
            && (TOOL_TABLES.contains(target.table())
                || CHECKSUM_FUNCTIONS.stream().anyMatch(words::containsAll)));
  }
}
