package io.lakehop.mysql.ddl;

import io.lakehop.model.schema.TableName;
import io.lakehop.mysql.binlog.LoggedStatement;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * What a logged statement did, and to which tables. In doubt it overstates both.
 *
 * @param clauses empty unless the kind is {@link Kind#ALTER}
 */
public record StatementEffect(Kind kind, TableSet touches, List<Clause> clauses) {
  public enum Kind {
    NONE,
    /** Changes no table, but may change which tables the user can see. */
    GRANT,
    /** Changes an existing table exactly as its clauses say. */
    ALTER,
    TRUNCATE,
    /** Drops or creates the tables. */
    REPLACE,
    /** May change anything about the tables, including whether they exist. */
    UNKNOWN,
    /** Writes rows, and was logged as a statement instead of as row events. */
    WRITE
  }

  StatementEffect(Kind kind, TableSet touches) {
    this(kind, touches, List.of());
  }

  /** {@code fold} maps all spellings that the server takes for one table to the same name. */
  public static StatementEffect of(LoggedStatement statement, UnaryOperator<TableName> fold) {
    return new StatementReader(statement, fold).read();
  }

  /** Whether the tables may have lost a foreign key, or have been replaced. */
  public boolean mayChangeForeignKeys() {
    return kind == Kind.REPLACE || kind == Kind.UNKNOWN || dropsConstraint();
  }

  public boolean dropsConstraint() {
    return clauses.stream().anyMatch(Clause.DropConstraint.class::isInstance);
  }

  public boolean movesColumns() {
    return clauses.stream().anyMatch(Clause::movesColumns);
  }
}
