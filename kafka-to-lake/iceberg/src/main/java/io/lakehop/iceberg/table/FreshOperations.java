package io.lakehop.iceberg.table;

import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.encryption.EncryptingFileIO;
import org.apache.iceberg.io.FileIO;

/**
 * Spares a transaction the refresh before its first try, for a table that was refreshed just now.
 * The catalog refuses a stale try in any case, and the next one then refreshes. It reads through
 * {@link RecentManifests}.
 */
public final class FreshOperations extends ForwardingOperations {
  private boolean hasTried;

  private FreshOperations(Table table) {
    super(operationsOf(table));
  }

  public static Transaction begin(Table table) {
    return new BaseTable(new FreshOperations(table), table.name()).newTransaction();
  }

  @Override
  public FileIO io() {
    FileIO storage = delegate.io();
    return storage instanceof EncryptingFileIO ? storage : new RecentManifests(storage);
  }

  @Override
  public TableMetadata refresh() {
    return hasTried ? delegate.refresh() : delegate.current();
  }

  @Override
  public void commit(TableMetadata base, TableMetadata next) {
    hasTried = true;
    delegate.commit(base, next);
  }
}
