package io.lakehop.iceberg.catalog;

import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.iceberg.table.Partitioning;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import java.util.Optional;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;

/**
 * One store's tables. Rows are always committed to an Iceberg table: in an Iceberg catalog that is
 * the table which readers see, and in another store it is a private ledger behind theirs.
 */
public interface Warehouse extends AutoCloseable {
  /** Throws unless the store can be used, and says what it is. It changes nothing. */
  String check();

  /** Throws an outage unless its server answers now. */
  default void ping() {}

  /**
   * Where a table of this name goes.
   *
   * @throws TableProblem if the store can't take the name
   */
  LakeTableId place(String database, String name);

  Partitioning partitioning();

  Optional<Table> find(LakeTableId place);

  Table load(LakeTableId place);

  /** It creates the table's database if that is missing. */
  Catalog.TableBuilder build(LakeTableId place, Schema schema);

  /** Hears of a table that is about to be written. */
  default void willWrite(LakeTableId place) {}

  /**
   * Looks at the table that readers see in front of a ledger, and changes nothing.
   *
   * @return the step that makes it ours; empty if it is ours already, or there is none
   * @throws TableProblem if we may not write to it
   */
  default Optional<Runnable> takeover(Destination wanted) {
    return Optional.empty();
  }

  /**
   * Throws a {@link TableProblem} if a new table there would take in files that are not its own.
   */
  default void checkVacant(LakeTableId place) {}

  @Override
  void close();

  /** The problem of a name that would lead out of the table's own folder. */
  static TableProblem unfitName(String database, String name) {
    return new TableProblem(
        ProblemCode.UNFIT_NAME,
        "%s.%s can't name a folder in the lake. Give the table another name in the config, with `name: database.table`, and restart."
            .formatted(database, name));
  }
}
