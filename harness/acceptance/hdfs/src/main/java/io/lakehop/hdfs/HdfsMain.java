package io.lakehop.hdfs;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.server.datanode.DataNode;
import org.apache.hadoop.hdfs.server.namenode.NameNode;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.security.UserGroupInformation;

/** Runs a NameNode and a DataNode on a new file system in the working directory. */
public final class HdfsMain {
  private static final String KRB5_CONF = "java.security.krb5.conf";

  private HdfsMain() {}

  /**
   * Takes a file to create once clients are served, the NameNode's address and port, and more
   * settings as {@code key=value}. Anyone may write to the folder {@code /open}.
   */
  public static void main(String[] args) {
    try {
      Configuration conf = settings(args[1], args[2]);
      for (String setting : List.of(args).subList(3, args.length)) {
        String[] pair = setting.split("=", 2);
        conf.set(pair[0], pair[1]);
      }
      run(conf, Path.of(args[0]));
    } catch (Exception | LinkageError e) {
      System.getLogger("hdfs").log(System.Logger.Level.ERROR, "HDFS failed", e);
      // Threads of a half-started node would keep the JVM alive.
      Runtime.getRuntime().halt(1);
    }
  }

  private static void run(Configuration conf, Path readyFile) throws Exception {
    DefaultMetricsSystem.setMiniClusterMode(true);
    if (conf.get(KRB5_CONF) != null) {
      System.setProperty(KRB5_CONF, conf.get(KRB5_CONF));
    }
    UserGroupInformation.setConfiguration(conf);
    NameNode.format(new Configuration(conf));
    NameNode nameNode = new NameNode(new Configuration(conf));
    DataNode.createDataNode(new String[0], new Configuration(conf));
    // A DataNode accepts blocks only after its first heartbeat has reported its free space.
    while (nameNode.getNamesystem().getCapacityRemaining() == 0) {
      Thread.sleep(20);
    }
    nameNode.getRpcServer().mkdirs("/open", FsPermission.getDirDefault(), true);
    Files.createFile(readyFile);
    nameNode.join();
  }

  private static Configuration settings(String address, String port) {
    Configuration conf = new HdfsConfiguration();
    conf.set("fs.defaultFS", "hdfs://" + address + ":" + port);
    conf.set("hadoop.tmp.dir", Path.of("data").toAbsolutePath().toString());
    conf.set("dfs.datanode.hostname", address);
    for (String listener :
        List.of(
            "dfs.namenode.http-address",
            "dfs.datanode.address",
            "dfs.datanode.http.address",
            "dfs.datanode.ipc.address")) {
      conf.set(listener, address + ":0");
    }
    conf.setInt("dfs.replication", 1);
    return conf;
  }
}
