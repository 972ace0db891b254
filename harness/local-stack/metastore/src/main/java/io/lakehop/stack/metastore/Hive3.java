package io.lakehop.stack.metastore;

import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.HiveMetaStore.HMSHandler;
import org.apache.hadoop.hive.metastore.RetryingHMSHandler;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore.Iface;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.apache.hadoop.hive.metastore.security.TUGIContainingTransport;
import org.apache.hadoop.hive.metastore.txn.TxnDbUtil;
import org.apache.thrift.transport.TTransportFactory;

/** Hive 3.1's metastore. */
public final class Hive3 implements HiveVersion {
  @Override
  public Iface handler(Map<String, String> settings) throws MetaException {
    Configuration conf = MetastoreConf.newMetastoreConf();
    settings.forEach(conf::set);
    return RetryingHMSHandler.getProxy(conf, new HMSHandler("lakehop", conf, false), false);
  }

  /** Adds the tables for locks and transactions. */
  @Override
  public void addTables(String databaseUrl) throws Exception {
    Configuration conf = MetastoreConf.newMetastoreConf();
    MetastoreConf.setVar(conf, MetastoreConf.ConfVars.CONNECT_URL_KEY, databaseUrl);
    TxnDbUtil.prepDb(conf);
  }

  @Override
  public TTransportFactory transports() {
    return new TUGIContainingTransport.Factory();
  }
}
