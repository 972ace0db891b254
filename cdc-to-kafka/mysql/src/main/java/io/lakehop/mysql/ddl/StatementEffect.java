package io.lakehop.mysql.ddl;

import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.ForeignKey;
import io.lakehop.model.state.ForeignKeys;
import io.lakehop.mysql.binlog.LoggedStatement;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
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

  /**
   * Whether a table may have other cascading foreign keys after this, or ones that act otherwise.
   */
  public boolean mayAlter(ForeignKeys known) {
    if (kind != Kind.ALTER && kind != Kind.REPLACE && kind != Kind.UNKNOWN) {
      return false;
    }
    if (touches.test(known.table())
        && (mayChangeForeignKeys() || clauses.contains(new Clause.AddForeignKey()))) {
      return true;
    }
    for (ForeignKey key : known.keys()) {
      // The obstacle may be any generated column.
      boolean mayLoseObstacle =
          key.obstacle() != null
              && clauses.stream()
                  .anyMatch(
                      clause ->
                          clause instanceof Clause.Drop
                              || clause instanceof Clause.Change
                              || clause instanceof Clause.RenameColumn);
      if (touches.test(key.child()) && (mayLoseObstacle || redefines(key.columns()))) {
        return true;
      }
      if (touches.test(key.parent())
          && (kind != Kind.ALTER || redefines(key.parentColumns()) || mayMove(key))) {
        return true;
      }
    }
    return false;
  }

  private boolean redefines(List<String> columns) {
    Predicate<String> isAmong = name -> columns.stream().anyMatch(name::equalsIgnoreCase);
    return clauses.stream()
        .anyMatch(
            clause ->
                clause instanceof Clause.Engine
                    || (clause instanceof Clause.Charset charset && charset.converts())
                    || (clause instanceof Clause.Drop drop && isAmong.test(drop.name()))
                    || (clause instanceof Clause.RenameColumn rename
                        && (isAmong.test(rename.name()) || isAmong.test(rename.newName())))
                    || (clause instanceof Clause.Change change && isAmong.test(change.name()))
                    || definition(clause)
                        .filter(
                            column ->
                                isAmong.test(column.name())
                                    || column.mentions().stream()
                                        .map(Tokens::unquoted)
                                        .anyMatch(isAmong))
                        .isPresent());
  }

  /** A table's first column, which most keys refer to, moves only if another is put first. */
  private boolean mayMove(ForeignKey key) {
    return key.parts().stream().allMatch(part -> part.parentPosition() == 0)
        ? clauses.stream()
            .flatMap(clause -> definition(clause).stream())
            .anyMatch(column -> "".equals(column.after()))
        : movesColumns();
  }

  private static Optional<ColumnSpec> definition(Clause clause) {
    return Optional.ofNullable(
        clause instanceof Clause.Add add
            ? add.column()
            : clause instanceof Clause.Change change ? change.column() : null);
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
