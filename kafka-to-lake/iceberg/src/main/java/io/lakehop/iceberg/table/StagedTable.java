package io.lakehop.iceberg.table;

import java.util.function.Supplier;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.Transaction;

/**
 * A derived table that has had no result. It takes commits in memory, and comes into the catalog
 * with the first that gives it a current snapshot, so no reader ever takes it for an empty table.
 */
public final class StagedTable extends ForwardingOperations {
  private final Transaction creation;
  private final Supplier<Table> loader;

  private volatile boolean mayExist;

  private StagedTable(Transaction creation, Supplier<Table> loader) {
    super(
        new StagedMetadata(
            operationsOf(creation.table()), operationsOf(creation.table()).current()));
    this.creation = creation;
    this.loader = loader;
  }

  /** {@code loader} gives the table once it is in the catalog. */
  public static Table of(Transaction creation, Supplier<Table> loader) {
    return new BaseTable(new StagedTable(creation, loader), creation.table().name());
  }

  /**
   * False from the moment at which the catalog is asked to create it, since its answer can be lost.
   */
  public static boolean is(Table table) {
    return operationsOf(table) instanceof StagedTable staging && !staging.mayExist;
  }

  @Override
  public void commit(TableMetadata base, TableMetadata next) {
    TableOperations current = delegate;
    if (!(current instanceof StagedMetadata) || next.currentSnapshot() == null) {
      current.commit(base, next);
    } else {
      TableOperations staged = operationsOf(creation.table());
      staged.commit(staged.current(), next);
      mayExist = true;
      creation.commitTransaction();
      delegate = operationsOf(loader.get());
    }
  }
}
