package io.lakehop.sql.catalog;

import io.lakehop.model.error.TableProblem;
import io.lakehop.sql.check.SqlErrors;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogDatabase;
import org.apache.flink.table.catalog.CatalogPartition;
import org.apache.flink.table.catalog.CatalogPartitionSpec;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.ObjectPath;

/** A catalog that refuses all DDL. A subclass says what it holds. */
public abstract class ReadOnlyCatalog extends GenericInMemoryCatalog {
  private final String reason;

  /** {@code reason} is the message of each refusal. */
  protected ReadOnlyCatalog(String name, String reason) {
    super(name);
    this.reason = reason;
  }

  protected final TableProblem readOnly() {
    return SqlErrors.badQuery(reason);
  }

  @Override
  public void createTable(ObjectPath path, CatalogBaseTable table, boolean ifAbsent) {
    throw readOnly();
  }

  @Override
  public void dropTable(ObjectPath path, boolean ifPresent) {
    throw readOnly();
  }

  @Override
  public void renameTable(ObjectPath path, String name, boolean ifPresent) {
    throw readOnly();
  }

  @Override
  public void alterTable(ObjectPath path, CatalogBaseTable table, boolean ifPresent) {
    throw readOnly();
  }

  @Override
  public void createDatabase(String name, CatalogDatabase database, boolean ifAbsent) {
    throw readOnly();
  }

  @Override
  public void dropDatabase(String name, boolean ifPresent, boolean cascade) {
    throw readOnly();
  }

  @Override
  public void createPartition(
      ObjectPath path, CatalogPartitionSpec partition, CatalogPartition details, boolean ifAbsent) {
    throw readOnly();
  }

  @Override
  public void dropPartition(ObjectPath path, CatalogPartitionSpec partition, boolean ifPresent) {
    throw readOnly();
  }
}
