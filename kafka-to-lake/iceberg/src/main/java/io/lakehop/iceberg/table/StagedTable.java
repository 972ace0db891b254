package io.lakehop.iceberg.table;

import java.util.function.Supplier;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.Transaction;

/**
 * A derived table that has no result yet. It takes commits in memory, and enters the catalog with
 * the first commit that gives it a current snapshot, so no reader ever sees it empty.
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

  /** {@code loader} loads the table once it is in the catalog. */
  public static Table of(Transaction creation, Supplier<Table> loader) {
    return new BaseTable(new StagedTable(creation, loader), creation.table().name());
  }

  /** Whether the table is surely not in the catalog. False once its creation has been requested. */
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
