package io.lakehop.cdc.ddl;

import io.lakehop.cdc.binlog.LoggedStatement;
import io.lakehop.contract.wire.TableName;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a statement in the binlog did, and to which tables. Where it is not sure, it says more. DDL
 * names its tables in its first words, so a part that can't be read involves no other table.
 *
 * @param clauses those of an {@link Kind#ALTER}
 */
public record StatementEffect(Kind kind, Predicate<TableName> touches, List<Clause> clauses) {
  private static final StatementEffect NONE =
      new StatementEffect(Kind.NONE, table -> false, List.of());

  /** How far a statement goes. */
  public enum Kind {
    NONE,
    /** It does to a table that exists what its clauses say, and no more. */
    ALTER,
    TRUNCATE,
    /** It drops or creates them. */
    REPLACE,
    /** It may change anything about them, including whether they exist. */
    UNKNOWN,
    /** It writes rows, and was logged in their place. */
    WRITE
  }

  /** {@code fold} gives one spelling for all names that the server takes for the same table. */
  public static StatementEffect of(LoggedStatement statement, UnaryOperator<TableName> fold) {
    return new Reader(statement, fold, new Tokens(statement)).read();
  }

  /** Whether the tables may have lost a foreign key, or be others than before. */
  public boolean mayChangeForeignKeys() {
    return kind == Kind.REPLACE || kind == Kind.UNKNOWN || dropsConstraint();
  }

  public boolean dropsConstraint() {
    return clauses.stream().anyMatch(Clause.DropConstraint.class::isInstance);
  }

  public boolean movesColumns() {
    return clauses.stream().anyMatch(Clause::movesColumns);
  }

  private record Reader(LoggedStatement statement, UnaryOperator<TableName> fold, Tokens tokens) {

    StatementEffect read() {
      return switch (tokens.word()) {
        case "", "GRANT", "REVOKE", "FLUSH", "ANALYZE", "OPTIMIZE", "SET", "INSTALL", "UNINSTALL" ->
            NONE;
        case "ALTER" -> alter();
        case "CREATE" -> create();
        case "DROP" -> drop();
        case "RENAME" -> on(Kind.UNKNOWN, renamed());
        case "REPAIR" -> {
          tokens.takeAny("NO_WRITE_TO_BINLOG", "LOCAL");
          yield tokens.takeAny("TABLE", "TABLES") ? on(Kind.UNKNOWN, tables()) : NONE;
        }
        case "TRUNCATE" -> {
          tokens.take("TABLE");
          yield on(isPlain() ? Kind.TRUNCATE : Kind.UNKNOWN, tables());
        }
        default -> write();
      };
    }

    private boolean isPlain() {
      return !statement.garbled() && !statement.doubtful();
    }

    private StatementEffect alter() {
      tokens.takeAny("ONLINE", "OFFLINE");
      boolean dropsDuplicates = tokens.take("IGNORE");
      if (!tokens.take("TABLE")) {
        return NONE;
      }
      TableName table = tokens.table();
      Optional<List<Clause>> clauses =
          isPlain() && !dropsDuplicates ? AlterReader.read(tokens, statement) : Optional.empty();
      return clauses
          .map(all -> alter(table, all))
          .orElseGet(
              () -> on(Kind.UNKNOWN, Stream.concat(Stream.of(table), renamed().stream()).toList()));
    }

    private StatementEffect alter(TableName table, List<Clause> clauses) {
      return new StatementEffect(Kind.ALTER, among(List.of(table)), clauses);
    }

    private StatementEffect create() {
      boolean replaces = tokens.take("OR", "REPLACE");
      if (tokens.takeAny("DATABASE", "SCHEMA")) {
        return replaces ? database() : NONE;
      }
      if (tokens.take("TABLE")) {
        // Applications run this at each start, and it leaves a table that exists as it is.
        return tokens.take("IF", "NOT", "EXISTS")
            ? alter(tokens.table(), List.of())
            : on(Kind.REPLACE, List.of(tokens.table()));
      }
      tokens.takeAny("ONLINE", "OFFLINE");
      tokens.takeAny("UNIQUE", "FULLTEXT", "SPATIAL", "VECTOR");
      if (!tokens.take("INDEX")) {
        return NONE;
      }
      tokens.skipPast("ON");
      return alter(tokens.table(), List.of());
    }

    private StatementEffect drop() {
      if (tokens.takeAny("DATABASE", "SCHEMA")) {
        return database();
      }
      if (tokens.takeAny("TABLE", "TABLES")) {
        return on(Kind.REPLACE, tables());
      }
      tokens.takeAny("ONLINE", "OFFLINE");
      if (!tokens.take("INDEX")) {
        return NONE;
      }
      tokens.take("IF", "EXISTS");
      Clause clause = new Clause.DropIndex(tokens.name());
      tokens.skipPast("ON");
      return alter(tokens.table(), List.of(clause));
    }

    private StatementEffect database() {
      tokens.take("IF", "EXISTS");
      return inDatabases(Kind.REPLACE, Set.of(tokens.name()));
    }

    /** Through triggers, views and functions, it can write to tables that it does not name. */
    private StatementEffect write() {
      Set<String> databases = new HashSet<>(Set.of(statement.database()));
      while (!tokens.atEnd()) {
        String name = tokens.name();
        if (tokens.take(".")) {
          databases.add(name);
        }
      }
      return inDatabases(Kind.WRITE, databases);
    }

    private StatementEffect inDatabases(Kind kind, Set<String> databases) {
      Predicate<TableName> named =
          among(databases.stream().map(name -> new TableName(name, "")).toList());
      return new StatementEffect(
          kind, table -> named.test(new TableName(table.database(), "")), List.of());
    }

    private List<TableName> renamed() {
      return RenameScanner.scan(statement).stream()
          .flatMap(rename -> Stream.of(rename.from(), rename.to()))
          .toList();
    }

    private List<TableName> tables() {
      List<TableName> tables = new ArrayList<>();
      do {
        tables.add(tokens.table());
      } while (tokens.take(","));
      return tables;
    }

    private StatementEffect on(Kind kind, List<TableName> tables) {
      return tables.isEmpty() ? NONE : new StatementEffect(kind, among(tables), List.of());
    }

    /** In garbled text, a name that is not ASCII could be any other such name. */
    private Predicate<TableName> among(List<TableName> tables) {
      Set<TableName> named = tables.stream().map(this::comparable).collect(Collectors.toSet());
      return table -> named.contains(comparable(table));
    }

    private TableName comparable(TableName table) {
      TableName folded = fold.apply(table);
      return statement.garbled()
          ? new TableName(asciiOrNothing(folded.database()), asciiOrNothing(folded.table()))
          : folded;
    }

    private static String asciiOrNothing(String name) {
      return name.chars().allMatch(c -> c < 128) ? name : "";
    }
  }
}
