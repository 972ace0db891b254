package io.lakehop.iceberg.catalog;

import io.lakehop.iceberg.table.ForwardingOperations;
import io.lakehop.model.error.Causes;
import java.io.IOException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.iceberg.BaseMetastoreTableOperations;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.hadoop.HadoopTableOperations;
import org.apache.iceberg.io.LocationProvider;
import org.jspecify.annotations.Nullable;

/**
 * Works around two faults of Iceberg's own table operations.
 *
 * <p>A {@code hadoop} catalog refreshes by counting up from the metadata version that it last read,
 * and fails for good once that file has been deleted. The table is then loaded again.
 *
 * <p>The {@code hadoop} and {@code jdbc} catalogs report a commit whose answer was lost as failed,
 * and Iceberg then deletes the manifests of a snapshot that may be the current one.
 */
public final class ReloadingOperations extends ForwardingOperations {
  private final Supplier<Table> loader;

  ReloadingOperations(TableOperations delegate, Supplier<Table> loader) {
    super(delegate);
    this.loader = loader;
  }

  public static Table load(Supplier<Table> loader) {
    Table table = loader.get();
    return table instanceof HasTableOperations loaded
            && (loaded.operations() instanceof HadoopTableOperations
                || loaded.operations() instanceof BaseMetastoreTableOperations)
        ? new BaseTable(new ReloadingOperations(loaded.operations(), loader), table.name())
        : table;
  }

  @Override
  public TableMetadata current() {
    return reloadingIfLost(TableOperations::current);
  }

  @Override
  public TableMetadata refresh() {
    return reloadingIfLost(TableOperations::refresh);
  }

  private TableMetadata reloadingIfLost(Function<TableOperations, TableMetadata> read) {
    try {
      return read.apply(delegate);
    } catch (ValidationException | NotFoundException e) {
      delegate = operationsOf(loader.get());
      return delegate.current();
    }
  }

  @Override
  public void commit(TableMetadata base, TableMetadata metadata) {
    try {
      delegate.commit(base, metadata);
    } catch (CommitFailedException failure) {
      if (Causes.has(failure, IOException.class)) {
        throw new CommitStateUnknownException(failure);
      }
      if (!hasLanded(base, metadata.currentSnapshot())) {
        throw failure;
      }
    }
  }

  private boolean hasLanded(TableMetadata base, @Nullable Snapshot snapshot) {
    try {
      return snapshot != null
          && base.snapshot(snapshot.snapshotId()) == null
          && refresh().snapshot(snapshot.snapshotId()) != null;
    } catch (RuntimeException e) {
      throw new CommitStateUnknownException(e);
    }
  }

  @Override
  public LocationProvider locationProvider() {
    current();
    return delegate.locationProvider();
  }
}
