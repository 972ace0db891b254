package io.lakehop.iceberg.table;

import java.util.function.Consumer;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;

/** Table metadata in memory. It takes any number of commits, which can then be stored as one. */
final class StagedMetadata extends ForwardingOperations {
  private volatile TableMetadata metadata;

  /** {@code files} supplies the FileIO and the locations of new files. */
  StagedMetadata(TableOperations files, TableMetadata metadata) {
    super(files);
    this.metadata = metadata;
  }

  /** Stores any changes as one commit, which fails if the table changed since its last refresh. */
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
