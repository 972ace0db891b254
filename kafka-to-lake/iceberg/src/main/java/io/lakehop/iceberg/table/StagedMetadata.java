package io.lakehop.iceberg.table;

import java.util.function.Consumer;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/**
 * A table's metadata that is not stored yet. It takes any number of Iceberg's commits, which can
 * then be stored as one.
 */
class StagedMetadata implements TableOperations {
  private final TableOperations files;
  private volatile TableMetadata metadata;

  /** {@code files} says where its files go. */
  StagedMetadata(TableOperations files, TableMetadata metadata) {
    this.files = files;
    this.metadata = metadata;
  }

  /**
   * Stores the changes as one commit, if there are any.
   *
   * @throws org.apache.iceberg.exceptions.CommitFailedException if the table has changed since it
   *     was last refreshed
   */
  @SuppressWarnings("ReferenceEquality") // Iceberg tells states apart by identity.
  static void commit(Table table, Consumer<Table> changes) {
    TableOperations stored = ((HasTableOperations) table).operations();
    TableMetadata base = stored.current();
    StagedMetadata draft = new StagedMetadata(stored, base);
    changes.accept(new BaseTable(draft, table.name()));
    if (draft.metadata != base) {
      stored.commit(base, draft.metadata);
    }
  }

  @Override
  public TableMetadata current() {
    return metadata;
  }

  @Override
  public TableMetadata refresh() {
    return metadata;
  }

  @Override
  public void commit(TableMetadata base, TableMetadata next) {
    metadata = next;
  }

  @Override
  public FileIO io() {
    return files.io();
  }

  @Override
  public String metadataFileLocation(String fileName) {
    return files.metadataFileLocation(fileName);
  }

  @Override
  public LocationProvider locationProvider() {
    return files.locationProvider();
  }
}
