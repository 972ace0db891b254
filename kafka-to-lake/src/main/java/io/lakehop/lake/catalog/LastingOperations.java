package io.lakehop.lake.catalog;

import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.hadoop.HadoopTableOperations;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/**
 * Lets a table of a {@code hadoop} catalog be refreshed however long it was left alone. The stock
 * one counts on from the metadata file that it last read, and fails for good once others' commits
 * have cleared that file away.
 */
final class LastingOperations implements TableOperations {
  private final Supplier<Table> loader;
  private volatile TableOperations stock;

  private LastingOperations(TableOperations stock, Supplier<Table> loader) {
    this.stock = stock;
    this.loader = loader;
  }

  static Table load(Supplier<Table> loader) {
    Table table = loader.get();
    return table instanceof HasTableOperations loaded
            && loaded.operations() instanceof HadoopTableOperations stock
        ? new BaseTable(new LastingOperations(stock, loader), table.name())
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
      return read.apply(stock);
    } catch (ValidationException | NotFoundException e) {
      stock = ((HasTableOperations) loader.get()).operations();
      return stock.current();
    }
  }

  @Override
  public void commit(TableMetadata base, TableMetadata metadata) {
    stock.commit(base, metadata);
  }

  @Override
  public FileIO io() {
    return stock.io();
  }

  @Override
  public String metadataFileLocation(String fileName) {
    return stock.metadataFileLocation(fileName);
  }

  @Override
  public LocationProvider locationProvider() {
    current();
    return stock.locationProvider();
  }
}
