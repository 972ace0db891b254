package io.lakehop.mysql.ddl;

import io.lakehop.model.state.TableTraits;
import io.lakehop.mysql.binlog.LoggedStatement;
import io.lakehop.mysql.schema.StorageEngines;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.StringJoiner;

/**
 * Parses the clauses of an ALTER TABLE. An unknown clause is never skipped on a guess: it marks the
 * result as incomplete. The server has run the statement, so its syntax needs no checking.
 */
final class AlterReader {
  private static final String[] INDEXES = {
    "INDEX", "KEY", "UNIQUE", "FULLTEXT", "SPATIAL", "FOREIGN", "CHECK"
  };
  private static final Set<String> METADATA_OPTIONS =
      Set.of(
          Tokens.keywords(
              """
          AUTO_INCREMENT COMMENT LOCK STATS_AUTO_RECALC STATS_PERSISTENT STATS_SAMPLE_PAGES WAIT"""));
  private static final Set<String> STORAGE_OPTIONS =
      Set.of(
          Tokens.keywords(
              """
          AUTOEXTEND_SIZE AVG_ROW_LENGTH CHECKSUM COMPRESSION DELAY_KEY_WRITE ENCRYPTED ENCRYPTION
          KEY_BLOCK_SIZE MAX_ROWS MIN_ROWS PACK_KEYS PAGE_CHECKSUM PAGE_COMPRESSED
          PAGE_COMPRESSION_LEVEL ROW_FORMAT TABLESPACE TRANSACTIONAL"""));
  private static final Set<String> IN_PLACE_ALGORITHMS = Set.of("INSTANT", "NOCOPY", "INPLACE");

  private final Tokens tokens;
  private final LoggedStatement statement;
  private final List<Clause> clauses = new ArrayList<>();
  private boolean isInColumn;

  /** {@code unread} has the words of the unknown clauses, any of which may name a table. */
  record Reading(List<Clause> clauses, boolean isWhole, String unread) {}

  private AlterReader(Tokens tokens, LoggedStatement statement) {
    this.tokens = tokens;
    this.statement = statement;
  }

  /** Starts after the table's name. */
  static Reading read(Tokens tokens, LoggedStatement statement) {
    AlterReader reader = new AlterReader(tokens, statement);
    boolean isWhole = true;
    StringJoiner unread = new StringJoiner(" ");
    while (!tokens.atEnd()) {
      try {
        reader.isInColumn = false;
        reader.clause();
      } catch (Tokens.Unreadable e) {
        isWhole = false;
        // A column's definition changes no other table, whatever it says.
        reader.skipClause().stream()
            .filter(token -> !reader.isInColumn && !token.startsWith("'"))
            .forEach(unread::add);
        tokens.take(")");
      }
    }
    return new Reading(List.copyOf(reader.clauses), isWhole, unread.toString());
  }

  /** Parses what follows the table's name in a CREATE INDEX or a DROP INDEX. */
  static List<Clause> readIndex(Tokens tokens, LoggedStatement statement, boolean isUnique) {
    AlterReader reader = new AlterReader(tokens, statement);
    if (tokens.isAt("(")) {
      reader.indexParts(tokens.unit(), isUnique);
    }
    while (!tokens.atEnd()) {
      if (tokens.word().equals("ALGORITHM")) {
        reader.algorithm();
      }
    }
    return reader.clauses;
  }

  private void clause() {
    if (tokens.peek(1).equalsIgnoreCase("PARTITION") && !tokens.isAt(",", "FORCE", "NOWAIT")) {
      partitions(tokens.word());
      return;
    }
    String word = tokens.word();
    switch (word) {
      case ",", "DEFAULT", "NOWAIT" -> {}
      case "FORCE" -> clauses.add(new Clause.Rebuild());
      case "ALGORITHM" -> algorithm();
      case "ADD" -> add();
      case "CHANGE", "MODIFY" -> change(word.equals("CHANGE"));
      case "DROP" -> drop();
      case "RENAME" -> rename();
      case "ALTER" -> alter();
      case "CONVERT" -> {
        tokens.expect("TO");
        tokens.take("CHARACTER");
        tokens.next();
        charset(tokens.name(), true);
      }
      case "CHARACTER", "CHARSET" -> {
        tokens.take("SET");
        charset(value(), false);
      }
      case "COLLATE" -> ColumnSpec.charsetOf(value()).ifPresent(name -> charset(name, false));
      case "ENGINE" -> engine(value());
      case "DISABLE", "ENABLE" -> tokens.expect("KEYS");
      case "WITH", "WITHOUT" -> tokens.expect("VALIDATION");
      case "REMOVE" -> {
        tokens.expect("PARTITIONING");
        clauses.add(new Clause.Copy());
      }
      case "PARTITION" -> partitions("ADD");
      default -> option(word);
    }
  }

  private void option(String word) {
    if (STORAGE_OPTIONS.contains(word)) {
      clauses.add(new Clause.Copy());
    } else if (!METADATA_OPTIONS.contains(word)) {
      throw new Tokens.Unreadable();
    }
    value();
  }

  private void algorithm() {
    String name = value().toUpperCase(Locale.ROOT);
    if (!name.equals("DEFAULT")) {
      clauses.add(IN_PLACE_ALGORITHMS.contains(name) ? new Clause.InPlace() : new Clause.Copy());
    }
  }

  /** MySQL adds a hidden column for a functional index, and MariaDB for a long unique index. */
  private void indexParts(List<String> definition, boolean isUnique) {
    if ((isUnique && statement.mode().mariaDb())
        || Collections.indexOfSubList(definition, List.of("(", "(")) >= 0
        || Collections.indexOfSubList(definition, List.of(",", "(")) >= 0) {
      clauses.add(new Clause.Copy());
    }
  }

  private String value() {
    tokens.take("=");
    return tokens.name();
  }

  private void engine(String name) {
    if (!StorageEngines.keepsAnyRow(name.toLowerCase(Locale.ROOT))) {
      throw new Tokens.Unreadable();
    }
    clauses.add(new Clause.Engine(name.toLowerCase(Locale.ROOT)));
  }

  private void charset(String name, boolean converts) {
    clauses.add(new Clause.Charset(ColumnSpec.charset(name), converts));
  }

  /** A partition clause is always the last one. Unless it drops rows, it only moves them. */
  private void partitions(String verb) {
    clauses.add(new Clause.Copy());
    switch (verb) {
      case "DROP", "TRUNCATE", "REPAIR" -> clauses.add(new Clause.DropRows());
      case "ADD", "REORGANIZE", "COALESCE", "REBUILD", "OPTIMIZE", "ANALYZE", "CHECK" -> {}
      default -> throw new Tokens.Unreadable();
    }
    while (!tokens.atEnd()) {
      // Rows whose value is in none of the new lists are dropped.
      if (tokens.next().equalsIgnoreCase("VALUES")
          && verb.equals("REORGANIZE")
          && tokens.isAt("IN")) {
        clauses.add(new Clause.DropRows());
      }
    }
  }

  private void add() {
    if (tokens.take("CONSTRAINT")) {
      tokens.take("IF", "NOT", "EXISTS");
      if (!tokens.isAt(INDEXES) && !tokens.isAt("PRIMARY")) {
        tokens.next();
      }
    }
    if (tokens.take("PRIMARY", "KEY")) {
      primaryKey();
    } else if (tokens.isAt("INDEX", "KEY", "UNIQUE")) {
      boolean isUnique = tokens.isAt("UNIQUE");
      indexParts(skipClause(), isUnique);
    } else if (tokens.isAt(INDEXES)) {
      clauses.add(new Clause.Copy());
      if (tokens.isAt("FOREIGN")) {
        clauses.add(new Clause.AddForeignKey());
      }
      skipClause();
    } else {
      tokens.take("COLUMN");
      boolean ifNew = tokens.take("IF", "NOT", "EXISTS");
      boolean many = tokens.take("(");
      do {
        clauses.add(new Clause.Add(column(tokens.name()), ifNew));
      } while (many && tokens.take(","));
      if (many) {
        tokens.expect(")");
      }
    }
  }

  private void primaryKey() {
    if (tokens.isAt("IF")) {
      throw new Tokens.Unreadable();
    }
    tokens.skipPast("(");
    List<String> columns = new ArrayList<>();
    do {
      columns.add(tokens.name());
      skipClause();
    } while (tokens.take(","));
    tokens.expect(")");
    skipClause();
    clauses.add(new Clause.PrimaryKey(columns));
  }

  private void change(boolean renames) {
    tokens.take("COLUMN");
    boolean ifExists = tokens.take("IF", "EXISTS");
    String name = tokens.name();
    clauses.add(new Clause.Change(name, column(renames ? tokens.name() : name), ifExists));
  }

  private ColumnSpec column(String name) {
    isInColumn = true;
    ColumnSpec column = ColumnReader.read(name, tokens, statement.mode(), clauses::add);
    if (column.has(ColumnSpec.Attribute.PRIMARY_KEY)) {
      clauses.add(new Clause.PrimaryKey(List.of(name)));
    }
    return column;
  }

  private void drop() {
    if (tokens.take("PRIMARY", "KEY")) {
      clauses.add(new Clause.DropIndex(TableTraits.PRIMARY));
    } else if (tokens.takeAny("INDEX", "KEY")) {
      clauses.add(new Clause.DropIndex(existingName()));
    } else if (tokens.take("FOREIGN", "KEY") || tokens.take("CONSTRAINT")) {
      clauses.add(new Clause.DropConstraint(existingName()));
    } else if (tokens.take("CHECK")) {
      existingName();
    } else {
      tokens.take("COLUMN");
      boolean ifExists = tokens.take("IF", "EXISTS");
      clauses.add(new Clause.Drop(tokens.name(), ifExists));
      tokens.takeAny("RESTRICT", "CASCADE");
    }
  }

  private String existingName() {
    tokens.take("IF", "EXISTS");
    return tokens.name();
  }

  private void rename() {
    boolean index = tokens.takeAny("INDEX", "KEY");
    if (!index) {
      tokens.expect("COLUMN");
    }
    boolean ifExists = tokens.take("IF", "EXISTS");
    String name = tokens.name();
    tokens.expect("TO");
    clauses.add(
        index
            ? new Clause.RenameIndex(name, tokens.name())
            : new Clause.RenameColumn(name, tokens.name(), ifExists));
  }

  private void alter() {
    if (tokens.isAt("INDEX", "KEY")) {
      skipClause();
    } else if (tokens.isAt("CHECK", "CONSTRAINT")) {
      clauses.add(new Clause.Copy());
      skipClause();
    } else {
      tokens.take("COLUMN");
      clauses.add(new Clause.SetDefault(existingName(), skipClause()));
    }
  }

  private List<String> skipClause() {
    List<String> skipped = new ArrayList<>();
    while (!tokens.atBreak()) {
      skipped.addAll(tokens.unit());
    }
    return skipped;
  }
}
