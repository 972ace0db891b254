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
  /** Throws unless the store can be used, and returns a description of it. Changes nothing. */
  String check();

  /** Throws an outage unless the store's server answers now. */
  default void ping() {}

  /** Names a table in this store. Throws a {@link TableProblem} if the name is not allowed. */
  LakeTableId place(String database, String name);

  Partitioning partitioning();

  Optional<Table> find(LakeTableId place);

  Table load(LakeTableId place);

  /** Begins to create a table, and creates its database if that is missing. */
  Catalog.TableBuilder build(LakeTableId place, Schema schema);

  /** Drops a table that this pipeline has written, with all its files. */
  void drop(LakeTableId place);

  /** Called before a table is written. */
  default void willWrite(LakeTableId place) {}

  /**
   * Inspects the readers' table in front of a ledger, and returns the step that takes it over, if
   * one is needed. Throws a {@link TableProblem} if this pipeline may not write that table.
   */
  default Optional<Runnable> takeover(Destination wanted) {
    return Optional.empty();
  }

  /** Throws a {@link TableProblem} if a new table's folder already holds foreign files. */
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
