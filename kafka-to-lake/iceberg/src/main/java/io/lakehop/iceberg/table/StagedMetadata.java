package io.lakehop.iceberg.table;

import java.util.function.Consumer;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;

/**
 * A table's metadata that is not stored yet. It takes any number of Iceberg's commits, which can
 * then be stored as one.
 */
final class StagedMetadata extends ForwardingOperations {
  private volatile TableMetadata metadata;

  /** {@code files} says where its files go. */
  StagedMetadata(TableOperations files, TableMetadata metadata) {
    super(files);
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
    TableOperations stored = operationsOf(table);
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
}
