package io.lakehop.mysql.ddl;

import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.Mask;
import io.lakehop.model.schema.ValueType;
import io.lakehop.model.state.TableTraits;
import io.lakehop.mysql.binlog.SqlMode;
import io.lakehop.mysql.schema.MySqlType;
import io.lakehop.mysql.schema.StorageEngines;
import io.lakehop.mysql.schema.TableDefinition;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Tells whether an ALTER may have changed columns that it does not name. When the server copies a
 * table, it converts each value and computes each stored column again, in the session that asked.
 */
final class TableCopy {
  private static final Pattern FIXED_ZONE =
      Pattern.compile("(?i)|[+-]\\d\\d?:\\d\\d|(Etc/)?(UTC|GMT([+-]\\d+)?)");

  private TableCopy() {}

  /**
   * {@code retypes} says whether a surviving column gets another definition. MariaDB copies the
   * table for any ALTER if it has a hidden column, which a long unique index adds.
   */
  static boolean mayChangeValues(
      TableDefinition table, List<Clause> clauses, boolean retypes, Alteration.Session session) {
    return mayCopy(table.traits(), clauses, retypes || table.schema().hiddenColumns() > 0)
        && !isFaithful(table, session);
  }

  private static boolean mayCopy(TableTraits traits, List<Clause> clauses, boolean retypes) {
    if (clauses.contains(new Clause.InPlace())) {
      return false;
    }
    return retypes
        || !traits.engine().equals(StorageEngines.INNODB)
        || !clauses.stream()
            .allMatch(
                clause -> isOfMetadata(clause) || (traits.rebuildsInPlace() && isInPlace(clause)));
  }

  /** Whether InnoDB is sure to go on rebuilding the table in place after these clauses. */
  static boolean staysInPlace(TableTraits traits, List<Clause> clauses) {
    return traits.rebuildsInPlace()
        && clauses.stream()
            .noneMatch(clause -> clause instanceof Clause.Copy || clause instanceof Clause.Engine);
  }

  private static boolean isOfMetadata(Clause clause) {
    return clause instanceof Clause.SetDefault
        || clause instanceof Clause.RenameIndex
        || clause instanceof Clause.DropConstraint
        || (clause instanceof Clause.DropIndex index
            && !index.name().equalsIgnoreCase(TableTraits.PRIMARY));
  }

  private static boolean isInPlace(Clause clause) {
    return clause instanceof Clause.Add
        || clause instanceof Clause.Drop
        || clause instanceof Clause.Change
        || clause instanceof Clause.RenameColumn
        || clause instanceof Clause.Rebuild
        || clause.equals(new Clause.Engine(StorageEngines.INNODB))
        || (clause instanceof Clause.Charset charset && !charset.converts());
  }

  private static boolean isFaithful(TableDefinition table, Alteration.Session session) {
    return session.mode().copiesFaithfully()
        && table.traits().recomputed().isEmpty()
        && table.schema().columns().stream()
            .allMatch(column -> column.mask() == Mask.NULL || keepsValues(column, session));
  }

  private static boolean keepsValues(Column column, Alteration.Session session) {
    MySqlType.Family family = MySqlType.of(column).family();
    // MySQL copies through local time, which is ambiguous when daylight saving time ends.
    if (family == MySqlType.Family.TIMESTAMP
        && !session.mode().mariaDb()
        && !FIXED_ZONE.matcher(session.timeZone()).matches()) {
      return false;
    }
    // A copy turns an impossible date into the zero date, which shows if dates are sent as text.
    return !family.canBeZeroDate()
        || column.type().kind() != ValueType.Kind.STRING
        || session.mode().has(SqlMode.Flag.STRICT);
  }
}
