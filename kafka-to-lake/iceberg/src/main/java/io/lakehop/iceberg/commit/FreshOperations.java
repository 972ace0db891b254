package io.lakehop.iceberg.commit;

import io.lakehop.iceberg.catalog.ReloadingOperations;
import io.lakehop.iceberg.table.ForwardingOperations;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.encryption.EncryptingFileIO;
import org.apache.iceberg.io.FileIO;

/**
 * The operations of a commit, which read through {@link RecentManifests}. They skip the refresh
 * before the first try if the catalog refuses a try on any stale metadata. A REST catalog compares
 * only the main branch.
 */
final class FreshOperations extends ForwardingOperations {
  private boolean hasTried;

  private FreshOperations(Table table) {
    super(operationsOf(table));
  }

  static Transaction begin(Table table) {
    return new BaseTable(new FreshOperations(table), table.name()).newTransaction();
  }

  @Override
  public FileIO io() {
    FileIO storage = delegate.io();
    return storage instanceof EncryptingFileIO ? storage : new RecentManifests(storage);
  }

  @Override
  public TableMetadata refresh() {
    return hasTried || !(delegate instanceof ReloadingOperations)
        ? delegate.refresh()
        : delegate.current();
  }

  @Override
  public void commit(TableMetadata base, TableMetadata next) {
    hasTried = true;
    delegate.commit(base, next);
  }
}
