package io.lakehop.stack.metastore;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.ServiceLoader;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore.Iface;
import org.apache.thrift.server.TServer;

/** Runs a Hive metastore whose data is in the working directory. */
public final class MetastoreMain {
  private MetastoreMain() {}

  /** Takes the address and port to listen on, and a file to create once clients are served. */
  public static void main(String[] args) {
    try {
      run(
          new InetSocketAddress(InetAddress.getAllByName(args[0])[0], Integer.parseInt(args[1])),
          Path.of(args[2]));
    } catch (Exception | LinkageError e) {
      System.getLogger("metastore").log(System.Logger.Level.ERROR, "The metastore failed", e);
      // Threads of a half-started metastore would keep the JVM alive.
      Runtime.getRuntime().halt(1);
    }
  }

  private static void run(InetSocketAddress address, Path readyFile) throws Exception {
    HiveVersion hive = ServiceLoader.load(HiveVersion.class).findFirst().orElseThrow();
    Iface handler = OneCallAtATime.around(hive.handler(settings(DerbyDatabase.prepare(hive))));
    TServer server = ThriftServer.bind(address, handler, hive);
    Files.createFile(readyFile);
    server.serve();
  }

  private static Map<String, String> settings(String databaseUrl) {
    return Map.of(
        "javax.jdo.option.ConnectionURL", databaseUrl,
        "datanucleus.connectionPoolingType", "HikariCP",
        "hive.metastore.schema.verification", "false",
        "hive.metastore.warehouse.dir", "file:" + Path.of("warehouse").toAbsolutePath(),
        "fs.file.impl", ForklessFileSystem.class.getName(),
        // By default these two name classes of Hive's query engine, which is not on the class path.
        "hive.metastore.expression.proxy",
            "org.apache.hadoop.hive.metastore.DefaultPartitionExpressionProxy",
        "metastore.task.threads.always",
            "org.apache.hadoop.hive.metastore.events.EventCleanerTask");
  }
}
