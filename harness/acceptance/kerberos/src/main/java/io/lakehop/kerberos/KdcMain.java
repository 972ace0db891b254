package io.lakehop.kerberos;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import org.apache.hadoop.minikdc.MiniKdc;

/** Runs a KDC for the realm LAKEHOP.TEST, and writes keytabs to the working directory. */
public final class KdcMain {
  private KdcMain() {}

  /**
   * Takes a file to create once clients are served, the address and port, the seconds that a ticket
   * lasts, and principals. The keytab of {@code name/host} is {@code name.keytab}.
   */
  public static void main(String[] args) throws Exception {
    Properties settings = MiniKdc.createConf();
    settings.setProperty(MiniKdc.ORG_NAME, "LAKEHOP");
    settings.setProperty(MiniKdc.ORG_DOMAIN, "TEST");
    settings.setProperty(MiniKdc.KDC_BIND_ADDRESS, args[1]);
    settings.setProperty(MiniKdc.KDC_PORT, args[2]);
    settings.setProperty(MiniKdc.MIN_TICKET_LIFETIME, "1");
    settings.setProperty(MiniKdc.MAX_TICKET_LIFETIME, args[3]);
    try {
      MiniKdc kdc = new MiniKdc(settings, new File("data").getAbsoluteFile());
      kdc.start();
      for (String principal : List.of(args).subList(4, args.length)) {
        kdc.createPrincipal(new File(principal.replaceAll("/.*", "") + ".keytab"), principal);
      }
      Files.createFile(Path.of(args[0]));
    } catch (Exception | LinkageError e) {
      System.getLogger("kdc").log(System.Logger.Level.ERROR, "The KDC failed", e);
      // Threads of a half-started KDC would keep the JVM alive.
      Runtime.getRuntime().halt(1);
    }
    Thread.currentThread().join();
  }
}
