package io.lakehop.mysql.ddl;

import io.lakehop.model.schema.TableName;
import io.lakehop.mysql.binlog.LoggedStatement;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * What a statement in the binlog did, and to which tables. Where it is not sure, it says more.
 *
 * @param clauses those of an {@link Kind#ALTER}
 */
public record StatementEffect(Kind kind, TableSet touches, List<Clause> clauses) {
  /** How far a statement goes. */
  public enum Kind {
    NONE,
    /** It changes no table, but may change which of them we can see. */
    GRANT,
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

  StatementEffect(Kind kind, TableSet touches) {
    this(kind, touches, List.of());
  }

  /** {@code fold} gives one spelling for all names that the server takes for the same table. */
  public static StatementEffect of(LoggedStatement statement, UnaryOperator<TableName> fold) {
    return new StatementReader(statement, fold).read();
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
}
