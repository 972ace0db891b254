package io.lakehop.stack.metastore;

import java.util.Map;
import org.apache.hadoop.hive.metastore.TUGIBasedProcessor;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore.Iface;
import org.apache.thrift.TProcessor;
import org.apache.thrift.transport.TTransportFactory;

/**
 * What differs between Hive's versions. The first provider on the class path is used, and the rest
 * of this package must link against every version.
 */
public interface HiveVersion {
  /** An initialised handler, with Hive's defaults for whatever {@code settings} leaves out. */
  Iface handler(Map<String, String> settings) throws MetaException;

  /** Adds to a new database the tables that no object mapping describes. */
  default void addTables(String databaseUrl) throws Exception {}

  /** Transports that remember the user whom a client names with {@code set_ugi}. */
  TTransportFactory transports();

  /** The processor that runs each call as its client's user. */
  default TProcessor processor(Iface handler) throws ReflectiveOperationException {
    return new TUGIBasedProcessor<>(handler);
  }
}
