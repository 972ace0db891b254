package io.lakehop.iceberg.table;

import java.util.function.Supplier;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.jspecify.annotations.Nullable;

/**
 * A derived table that has had no result. It takes commits in memory, and comes into the catalog
 * with the first that gives it a current snapshot, so no reader ever takes it for an empty table.
 */
public final class StagedTable extends StagedMetadata {
  private final Transaction creation;
  private final Supplier<Table> loader;
  private volatile @Nullable TableOperations born;
  private volatile boolean mayBeBorn;

  private StagedTable(Transaction creation, Supplier<Table> loader) {
    super(operationsOf(creation.table()), operationsOf(creation.table()).current());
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
    return operationsOf(table) instanceof StagedTable unborn && !unborn.mayBeBorn;
  }

  private static TableOperations operationsOf(Table table) {
    return ((HasTableOperations) table).operations();
  }

  @Override
  public TableMetadata current() {
    TableOperations stored = born;
    return stored == null ? super.current() : stored.current();
  }

  @Override
  public TableMetadata refresh() {
    TableOperations stored = born;
    return stored == null ? super.refresh() : stored.refresh();
  }

  @Override
  public FileIO io() {
    TableOperations stored = born;
    return stored == null ? super.io() : stored.io();
  }

  @Override
  public String metadataFileLocation(String name) {
    TableOperations stored = born;
    return stored == null ? super.metadataFileLocation(name) : stored.metadataFileLocation(name);
  }

  @Override
  public LocationProvider locationProvider() {
    TableOperations stored = born;
    return stored == null ? super.locationProvider() : stored.locationProvider();
  }

  @Override
  public void commit(TableMetadata base, TableMetadata next) {
    TableOperations stored = born;
    if (stored != null) {
      stored.commit(base, next);
    } else if (next.currentSnapshot() == null) {
      super.commit(base, next);
    } else {
      TableOperations staged = operationsOf(creation.table());
      staged.commit(staged.current(), next);
      mayBeBorn = true;
      creation.commitTransaction();
      born = operationsOf(loader.get());
    }
  }
}
