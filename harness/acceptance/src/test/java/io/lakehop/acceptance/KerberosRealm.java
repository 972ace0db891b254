package io.lakehop.acceptance;

import io.lakehop.stack.Metastore;
import io.lakehop.stack.ModuleServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A Kerberos realm with short-lived tickets, and an HDFS and a metastore that require a ticket. */
final class KerberosRealm implements AutoCloseable {
  static final Duration TICKET_LIFE = Duration.ofSeconds(15);
  static final String USER = "lakehop@LAKEHOP.TEST";

  private static final String KRB5_CONF = "java.security.krb5.conf";
  private static final String HDFS = "hdfs/localhost@LAKEHOP.TEST";
  private static final String KRB5 =
      """
      [libdefaults]
        default_realm = LAKEHOP.TEST
        dns_lookup_kdc = false
        dns_lookup_realm = false
        dns_canonicalize_hostname = false
        udp_preference_limit = 1
      [realms]
        LAKEHOP.TEST = {
          kdc = 127.0.0.1:%d
        }
      """;
  private static final Map<String, String> CORE_SITE =
      Map.of(
          "hadoop.security.authentication", "kerberos",
          "hadoop.kerberos.min.seconds.before.relogin", "1",
          "hadoop.user.group.static.mapping.overrides", "lakehop=;hive=;hdfs=",
          "hadoop.proxyuser.hive.hosts", "127.0.0.1",
          "hadoop.proxyuser.hive.users", "lakehop",
          "dfs.namenode.kerberos.principal", HDFS,
          "dfs.data.transfer.protection", "authentication",
          "dfs.replication", "1");

  /** The site files that a client is given. */
  final Path confDir = Servers.folder("realm/client");

  private final Path kdcFolder = Servers.folder("realm/kdc");
  private final Path krb5 = confDir.resolve("krb5.conf");
  private final int hdfsPort = ModuleServer.choosePort();
  private final ModuleServer kdc;
  private final ModuleServer hdfs;
  private Metastore metastore;

  KerberosRealm() throws IOException {
    int port = ModuleServer.choosePort();
    Files.writeString(krb5, KRB5.formatted(port));
    kdc =
        ModuleServer.start(
            "acceptance/kerberos",
            "io.lakehop.kerberos.KdcMain",
            kdcFolder,
            port,
            List.of("" + TICKET_LIFE.toSeconds(), "lakehop", "hdfs/localhost", "hive/localhost"));
    hdfs = startHdfs();
    Map<String, String> hiveSite =
        new HashMap<>(
            Map.of(
                "hive.metastore.sasl.enabled", "true",
                "hive.metastore.kerberos.principal", "hive/localhost@LAKEHOP.TEST"));
    Storage.writeSite(confDir.resolve("core-site.xml"), CORE_SITE);
    Storage.writeSite(confDir.resolve("hive-site.xml"), hiveSite);
    hiveSite.put("hive.metastore.kerberos.keytab.file", keytab("hive").toString());
    hiveSite.put(KRB5_CONF, krb5.toString());
    Storage.writeSite(Servers.folder("realm/server").resolve("core-site.xml"), CORE_SITE);
    Storage.writeSite(Servers.folder("realm/server").resolve("hive-site.xml"), hiveSite);
    metastore = startMetastore();
  }

  private ModuleServer startHdfs() {
    Map<String, String> settings = new HashMap<>(CORE_SITE);
    settings.put(KRB5_CONF, krb5.toString());
    settings.put("dfs.namenode.keytab.file", keytab("hdfs").toString());
    settings.put("dfs.datanode.keytab.file", keytab("hdfs").toString());
    settings.put("dfs.datanode.kerberos.principal", HDFS);
    settings.put("dfs.block.access.token.enable", "true");
    // A DataNode would otherwise insist on HTTPS for its web pages.
    settings.put("ignore.secure.ports.for.testing", "true");
    List<String> arguments = new ArrayList<>();
    settings.forEach((key, value) -> arguments.add(key + "=" + value));
    return ModuleServer.start(
        "acceptance/hdfs",
        "io.lakehop.hdfs.HdfsMain",
        Servers.folder("realm/hdfs"),
        hdfsPort,
        arguments);
  }

  private static Metastore startMetastore() {
    return Metastore.start(
        Servers.folder("realm/metastore"),
        Servers.HOME.resolve("harness/acceptance/kerberos/target"),
        List.of(Servers.folder("realm/server")));
  }

  Metastore metastore() {
    return metastore;
  }

  /** Restarts the metastore on the same port. */
  void restartMetastore() {
    metastore.kill();
    metastore = startMetastore();
  }

  /** A folder on HDFS that {@link #USER} may create. */
  String warehouse(String name) {
    return "hdfs://127.0.0.1:%d/open/%s".formatted(hdfsPort, name);
  }

  Path keytab(String name) {
    return kdcFolder.resolve(name + ".keytab");
  }

  /** The JVM option that takes the place of {@code /etc/krb5.conf}. */
  String javaOption() {
    return "-D" + KRB5_CONF + "=" + krb5;
  }

  @Override
  public void close() {
    metastore.kill();
    hdfs.close();
    kdc.close();
  }
}
