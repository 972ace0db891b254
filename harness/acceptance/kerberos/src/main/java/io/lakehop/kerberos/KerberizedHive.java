package io.lakehop.kerberos;

import io.lakehop.stack.metastore.Hive3;
import io.lakehop.stack.metastore.HiveVersion;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore.Iface;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf.ConfVars;
import org.apache.hadoop.hive.metastore.security.HadoopThriftAuthBridge;
import org.apache.thrift.TProcessor;
import org.apache.thrift.transport.TTransportException;
import org.apache.thrift.transport.TTransportFactory;

/**
 * Hive 3.1's metastore with Hive's own SASL. It serves only clients with a Kerberos ticket, and
 * impersonates them on HDFS. Its settings come from the site files on the class path.
 */
public final class KerberizedHive implements HiveVersion {
  private static final String KRB5_CONF = "java.security.krb5.conf";

  private final Hive3 plain = new Hive3();
  private final HadoopThriftAuthBridge.Server sasl;
  private final TTransportFactory transports;

  public KerberizedHive() throws TTransportException {
    Configuration conf = MetastoreConf.newMetastoreConf();
    System.setProperty(KRB5_CONF, conf.get(KRB5_CONF));
    HadoopThriftAuthBridge bridge = HadoopThriftAuthBridge.getBridge();
    String principal = MetastoreConf.getVar(conf, ConfVars.KERBEROS_PRINCIPAL);
    sasl =
        bridge.createServer(
            MetastoreConf.getVar(conf, ConfVars.KERBEROS_KEYTAB_FILE), principal, principal);
    transports = sasl.createTransportFactory(bridge.getHadoopSaslProperties(conf));
  }

  @Override
  public Iface handler(Map<String, String> settings) throws MetaException {
    return plain.handler(settings);
  }

  @Override
  public void addTables(String databaseUrl) throws Exception {
    plain.addTables(databaseUrl);
  }

  @Override
  public TTransportFactory transports() {
    return transports;
  }

  @Override
  public TProcessor processor(Iface handler) {
    return sasl.wrapProcessor(new ThriftHiveMetastore.Processor<>(handler));
  }
}
