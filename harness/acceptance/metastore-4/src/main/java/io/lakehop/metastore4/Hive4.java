package io.lakehop.metastore4;

import io.lakehop.stack.metastore.HiveVersion;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.HMSHandler;
import org.apache.hadoop.hive.metastore.HMSHandlerProxyFactory;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore.Iface;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.apache.hadoop.hive.metastore.security.TUGIContainingTransport;
import org.apache.thrift.transport.TTransportFactory;

/** Hive 4's metastore, with its default metadata transformer. */
public final class Hive4 implements HiveVersion {
  @Override
  public Iface handler(Map<String, String> settings) throws MetaException {
    Configuration conf = MetastoreConf.newMetastoreConf();
    settings.forEach(conf::set);
    return HMSHandlerProxyFactory.getProxy(conf, new HMSHandler("lakehop", conf), false);
  }

  @Override
  public TTransportFactory transports() {
    return new TUGIContainingTransport.Factory();
  }
}
