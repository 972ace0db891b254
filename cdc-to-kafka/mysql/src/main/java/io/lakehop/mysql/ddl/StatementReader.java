package io.lakehop.mysql.ddl;

import io.lakehop.model.schema.TableName;
import io.lakehop.mysql.binlog.LoggedStatement;
import io.lakehop.mysql.ddl.StatementEffect.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Classifies a logged statement. Only the forms listed here count as harmless. For an unknown form,
 * it reports every table that the statement may name.
 */
final class StatementReader {
  private static final StatementEffect HARMLESS = new StatementEffect(Kind.NONE, TableSet.NONE);
  private static final StatementEffect GRANT = new StatementEffect(Kind.GRANT, TableSet.NONE);

  /** The first keywords of the objects whose DDL affects no table. */
  private static final String[] OTHER_OBJECTS =
      Tokens.keywords(
          """
          AGGREGATE EVENT FUNCTION INSTANCE LIBRARY LOGFILE PACKAGE PROCEDURE RESOURCE ROLE SERVER
          TABLESPACE TEMPORARY TRIGGER UNDO USER VIEW""");

  private static final Pattern MOVES_ROWS = Pattern.compile("(?i)\\b(RENAME|PARTITION)\\b");

  private final LoggedStatement statement;
  private final UnaryOperator<TableName> fold;
  private final Tokens tokens;
  private final String verb;

  StatementReader(LoggedStatement statement, UnaryOperator<TableName> fold) {
    this.statement = statement;
    this.fold = fold;
    this.tokens = new Tokens(statement);
    this.verb = tokens.word();
  }

  StatementEffect read() {
    try {
      return switch (verb) {
        case "", "INSTALL", "UNINSTALL" -> HARMLESS;
        case "GRANT", "REVOKE" -> GRANT;
        case "FLUSH" -> afterLocal().isAt("PRIVILEGES") ? GRANT : HARMLESS;
        case "SET" -> tokens.isAt("PASSWORD", "DEFAULT") ? GRANT : write();
        case "ANALYZE" -> afterLocal().isAt("TABLE", "TABLES") ? HARMLESS : write();
        case "ALTER" -> alter();
        case "CREATE" -> create();
        case "DROP" -> drop();
        case "RENAME" -> tokens.isAt("USER") ? GRANT : rename();
        case "OPTIMIZE" -> altering(maintained(), new Clause.Rebuild());
        case "REPAIR" -> afterLocal().isAt("VIEW") ? HARMLESS : on(Kind.UNKNOWN, maintained());
        case "TRUNCATE" -> truncate();
        default -> write();
      };
    } catch (Tokens.Unreadable e) {
      return unknown();
    }
  }

  private StatementEffect write() {
    return new StatementEffect(Kind.WRITE, WriteReader.tablesWritten(statement, fold));
  }

  private StatementEffect unknown() {
    return new StatementEffect(Kind.UNKNOWN, TableSet.namedIn(statement.sql(), statement));
  }

  private Tokens afterLocal() {
    tokens.takeAny("NO_WRITE_TO_BINLOG", "LOCAL");
    return tokens;
  }

  /** The tables of an OPTIMIZE or a REPAIR. */
  private List<TableName> maintained() {
    if (!afterLocal().takeAny("TABLE", "TABLES")) {
      throw new Tokens.Unreadable();
    }
    return tablesBefore("QUICK", "EXTENDED", "USE_FRM", "FORCE");
  }

  private StatementEffect truncate() {
    tokens.take("TABLE");
    return on(statement.doubtful() ? Kind.UNKNOWN : Kind.TRUNCATE, tablesBefore());
  }

  private StatementEffect rename() {
    List<TableName> renamed = renamed();
    return renamed.isEmpty() ? unknown() : on(Kind.UNKNOWN, renamed);
  }

  private StatementEffect alter() {
    tokens.takeAny("ONLINE", "OFFLINE");
    boolean dropsDuplicates = tokens.take("IGNORE");
    if (!tokens.take("TABLE")) {
      return tokens.isAt("DATABASE", "SCHEMA", "SEQUENCE") ? HARMLESS : otherObject();
    }
    TableName table = tokens.table();
    AlterReader.Reading reading = AlterReader.read(tokens, statement);
    if (reading.isWhole() && !dropsDuplicates) {
      return altering(List.of(table), reading.clauses().toArray(Clause[]::new));
    }
    List<TableName> tables =
        Stream.concat(Stream.of(table), renamed().stream()).distinct().toList();
    StatementEffect named = on(Kind.UNKNOWN, tables);
    // If a rename was found, that is the unknown clause, and its tables are already listed.
    return reading.unread().isEmpty() || tables.size() > 1
        ? named
        : new StatementEffect(
            Kind.UNKNOWN, named.touches().union(TableSet.namedIn(reading.unread(), statement)));
  }

  private StatementEffect create() {
    boolean replaces = tokens.take("OR", "REPLACE");
    if (tokens.takeAny("DATABASE", "SCHEMA")) {
      return replaces ? database() : HARMLESS;
    }
    // MariaDB's sequences are tables, and CREATE OR REPLACE SEQUENCE can replace a table.
    if (tokens.takeAny("TABLE", "SEQUENCE")) {
      // Applications run IF NOT EXISTS at each start, and it leaves an existing table alone.
      return tokens.take("IF", "NOT", "EXISTS")
          ? altering(List.of(tokens.table()), new Clause.InPlace())
          : on(Kind.REPLACE, List.of(tokens.table()));
    }
    tokens.takeAny("ONLINE", "OFFLINE");
    if (tokens.isAt("INDEX") || tokens.peek(1).equalsIgnoreCase("INDEX")) {
      boolean isBTree = tokens.isAt("INDEX", "UNIQUE");
      boolean isUnique = tokens.isAt("UNIQUE");
      tokens.skipPast("ON");
      return index(isBTree && !replaces ? List.of() : List.of(new Clause.Copy()), isUnique);
    }
    return otherObject();
  }

  private StatementEffect drop() {
    if (tokens.takeAny("DATABASE", "SCHEMA")) {
      return database();
    }
    if (tokens.takeAny("TABLE", "TABLES", "SEQUENCE")) {
      return on(Kind.REPLACE, tablesBefore("RESTRICT", "CASCADE"));
    }
    tokens.takeAny("ONLINE", "OFFLINE");
    if (!tokens.take("INDEX")) {
      return otherObject();
    }
    tokens.take("IF", "EXISTS");
    Clause clause = new Clause.DropIndex(tokens.name());
    tokens.expect("ON");
    return index(List.of(clause), false);
  }

  /** The rest of a CREATE INDEX or a DROP INDEX, from the table's name on. */
  private StatementEffect index(List<Clause> said, boolean isUnique) {
    TableName table = tokens.table();
    List<Clause> clauses = new ArrayList<>(said);
    clauses.addAll(AlterReader.readIndex(tokens, statement, isUnique));
    return altering(List.of(table), clauses.toArray(Clause[]::new));
  }

  private StatementEffect otherObject() {
    while (!tokens.isAt(OTHER_OBJECTS)
        && !tokens.take("SPATIAL", "REFERENCE")
        && !tokens.take("JSON")) {
      switch (tokens.word()) {
        case "ALGORITHM", "SQL" -> {
          tokens.next();
          tokens.next();
        }
        case "DEFINER" -> {
          tokens.expect("=");
          tokens.next();
          // The rest of an account: a host in any spelling, or the brackets of CURRENT_USER().
          while (!tokens.atEnd() && !tokens.isAt(OTHER_OBJECTS) && !tokens.isAt("SQL")) {
            tokens.next();
          }
        }
        default -> throw new Tokens.Unreadable();
      }
    }
    return HARMLESS;
  }

  private StatementEffect database() {
    tokens.take("IF", "EXISTS");
    return new StatementEffect(
        Kind.REPLACE,
        isLegible()
            ? TableSet.inDatabases(List.of(tokens.name()), fold)
            : TableSet.inDatabasesNamedIn(statement));
  }

  private List<TableName> renamed() {
    return RenameScanner.scan(statement).stream()
        .flatMap(rename -> Stream.of(rename.from(), rename.to()))
        .toList();
  }

  /** Reads a list of tables, after which the statement may have only these options. */
  private List<TableName> tablesBefore(String... options) {
    List<TableName> tables = new ArrayList<>();
    do {
      tables.add(tokens.table());
    } while (tokens.take(","));
    tokens.skipWait();
    while (tokens.isAt(options)) {
      tokens.next();
    }
    tokens.expectEnd();
    return tables;
  }

  private StatementEffect altering(List<TableName> tables, Clause... clauses) {
    return (isLegible() || (!verb.equals("ALTER") && isGarbledElsewhere(tables)))
            && !statement.doubtful()
        ? new StatementEffect(Kind.ALTER, TableSet.of(tables, fold), List.of(clauses))
        : on(Kind.UNKNOWN, tables);
  }

  private StatementEffect on(Kind kind, List<TableName> tables) {
    return isLegible() || isGarbledElsewhere(tables)
        ? new StatementEffect(kind, TableSet.of(tables, fold))
        : unknown();
  }

  /** Whether the garbled text, such as a comment, can neither be nor hide a table's name. */
  private boolean isGarbledElsewhere(List<TableName> tables) {
    return statement.mode().hasKnownSyntax()
        && tables.stream().allMatch(table -> (table.database() + table.table()).matches("[\\w$-]+"))
        && !(verb.matches("ALTER|RENAME") && MOVES_ROWS.matcher(statement.sql()).find());
  }

  /** Whether the tokens are the ones that the server read. */
  private boolean isLegible() {
    return !statement.garbled() && statement.mode().hasKnownSyntax();
  }
}
