package io.lakehop.iceberg.table;

import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.encryption.EncryptionManager;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/** Passes each call on to other table operations. A subclass overrides only what it changes. */
public abstract class ForwardingOperations implements TableOperations {
  protected volatile TableOperations delegate;

  protected ForwardingOperations(TableOperations delegate) {
    this.delegate = delegate;
  }

  public static TableOperations operationsOf(Table table) {
    return ((HasTableOperations) table).operations();
  }

  @Override
  public TableMetadata current() {
    return delegate.current();
  }

  @Override
  public TableMetadata refresh() {
    return delegate.refresh();
  }

  @Override
  public FileIO io() {
    return delegate.io();
  }

  @Override
  public EncryptionManager encryption() {
    return delegate.encryption();
  }

  @Override
  public String metadataFileLocation(String fileName) {
    return delegate.metadataFileLocation(fileName);
  }

  @Override
  public LocationProvider locationProvider() {
    return delegate.locationProvider();
  }
}
