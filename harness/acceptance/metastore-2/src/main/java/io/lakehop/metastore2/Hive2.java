package io.lakehop.metastore2;

import io.lakehop.stack.metastore.HiveVersion;
import java.util.Map;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStore.HMSHandler;
import org.apache.hadoop.hive.metastore.RetryingHMSHandler;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore.Iface;
import org.apache.hadoop.hive.thrift.TUGIContainingTransport;
import org.apache.thrift.transport.TTransportFactory;

/** Hive 2.3's metastore. */
public final class Hive2 implements HiveVersion {
  @Override
  public Iface handler(Map<String, String> settings) throws MetaException {
    HiveConf conf = new HiveConf();
    settings.forEach(conf::set);
    return RetryingHMSHandler.getProxy(conf, new HMSHandler("lakehop", conf, false), false);
  }

  @Override
  public TTransportFactory transports() {
    return new TUGIContainingTransport.Factory();
  }
}
