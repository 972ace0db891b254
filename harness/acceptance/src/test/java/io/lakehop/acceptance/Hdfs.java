package io.lakehop.acceptance;

import io.lakehop.stack.ModuleServer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The address and the client settings of an HDFS with one NameNode and one DataNode. */
record Hdfs(int port) {
  ModuleServer start(Path folder) {
    Storage.writeSite(confDir().resolve("core-site.xml"), Map.of("fs.defaultFS", logicalUri()));
    Storage.writeSite(confDir().resolve("hdfs-site.xml"), hadoopProperties());
    return ModuleServer.start(
        "acceptance/hdfs", "io.lakehop.hdfs.HdfsMain", folder, port, List.of());
  }

  String uri() {
    return "hdfs://127.0.0.1:" + port;
  }

  /** The same file system, under a name that only a reader of {@link #confDir} can resolve. */
  String logicalUri() {
    return "hdfs://lake";
  }

  /** A folder of Hadoop settings that make HDFS the default file system, as on a cluster. */
  Path confDir() {
    return Servers.folder("hdfs-conf");
  }

  Map<String, String> hadoopProperties() {
    return Map.of(
        "dfs.nameservices", "lake",
        "dfs.ha.namenodes.lake", "first",
        "dfs.namenode.rpc-address.lake.first", "127.0.0.1:" + port,
        "dfs.client.failover.proxy.provider.lake",
            "org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider",
        "dfs.replication", "1");
  }
}
