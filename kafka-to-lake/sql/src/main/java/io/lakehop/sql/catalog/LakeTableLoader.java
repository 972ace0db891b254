package io.lakehop.sql.catalog;

import static java.util.Objects.requireNonNull;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.lake.table.Lakes;
import io.lakehop.model.config.Config;
import io.lakehop.model.process.Quietly;
import org.apache.flink.util.TemporaryClassLoaderContext;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.flink.TableLoader;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/** Loads a table for Iceberg's own source and sink, from the catalog that the config names. */
final class LakeTableLoader implements TableLoader {
  private static final long serialVersionUID = 1L;

  private final Config config;
  private final String[] name;
  private final @Nullable Long columnsAt;
  private transient @Nullable Lake lake;

  /** With {@code columnsAt}, the table has the columns that it had at that snapshot. */
  LakeTableLoader(Config config, String[] name, @Nullable Long columnsAt) {
    this.config = config;
    this.name = name.clone();
    this.columnsAt = columnsAt;
  }

  @Override
  public void open() {
    lake = lake == null ? Lakes.open(config) : lake;
  }

  @Override
  public boolean isOpen() {
    return lake != null;
  }

  @Override
  @SuppressWarnings("try")
  public Table loadTable() {
    // Hadoop needs our jar in the context class loader, and Flink's SQL client leaves it out.
    try (TemporaryClassLoaderContext ignored =
        TemporaryClassLoaderContext.of(getClass().getClassLoader())) {
      Table table = requireNonNull(lake).icebergCatalog().loadTable(TableIdentifier.of(name));
      return columnsAt == null
          ? table
          : new WithColumns(table, SnapshotUtil.schemaFor(table, columnsAt));
    }
  }

  @Override
  public TableLoader clone() {
    return new LakeTableLoader(config, name, columnsAt);
  }

  @Override
  public void close() {
    Quietly.close(lake);
    lake = null;
  }

  private static final class WithColumns extends BaseTable {
    private static final long serialVersionUID = 1L;

    private final Schema columns;

    WithColumns(Table table, Schema columns) {
      super(((HasTableOperations) table).operations(), table.name());
      this.columns = columns;
    }

    @Override
    public Schema schema() {
      return columns;
    }
  }
}
