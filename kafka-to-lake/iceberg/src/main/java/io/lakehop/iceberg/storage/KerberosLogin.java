package io.lakehop.iceberg.storage;

import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.process.ClassLoaders;
import java.io.File;
import java.io.IOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.apache.hadoop.security.UserGroupInformation;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The Kerberos login that Hadoop's and Hive's clients share. Flink logs in only a Hadoop on its own
 * class path, so this class logs in the Hadoop in Lakehop's jar, from the same options.
 *
 * <p>Hadoop keeps the login in static state, which belongs to one job if the cluster has no Hadoop,
 * and otherwise to the whole process. So an existing keytab login is never replaced.
 */
final class KerberosLogin {
  private static final Logger LOG = LoggerFactory.getLogger(KerberosLogin.class);
  private static final String KEYTAB = "security.kerberos.login.keytab";
  private static final String PRINCIPAL = "security.kerberos.login.principal";
  private static final String AUTHENTICATION = "hadoop.security.authentication";
  private static final Duration CHECK_INTERVAL = Duration.ofSeconds(1);

  private static @Nullable Thread renewer;

  private record Keytab(String file, String principal) {}

  private KerberosLogin() {}

  /** Throws if the settings ask for Kerberos and there is no way to log in. */
  static synchronized void ensure(
      Configuration hadoop, Supplier<Map<String, String>> processOptions) {
    Optional<Keytab> own = keytab(hadoop.getTrimmed(KEYTAB), hadoop.getTrimmed(PRINCIPAL));
    if (!hadoop.getTrimmed(AUTHENTICATION, "").equalsIgnoreCase("kerberos")
        && !MetastoreConf.getBoolVar(hadoop, MetastoreConf.ConfVars.USE_THRIFT_SASL)) {
      if (own.isPresent()) {
        throw LakehopException.usage(
            "lake.hadoop names a keytab, but neither %s is kerberos nor hive.metastore.sasl.enabled true. Set lake.hadoop-conf-dir to the folder of the cluster's site files."
                .formatted(AUTHENTICATION));
      }
      return;
    }
    if (!UserGroupInformation.isSecurityEnabled()) {
      Configuration secured = new Configuration(hadoop);
      secured.set(AUTHENTICATION, "kerberos");
      configure(secured);
    }
    try {
      UserGroupInformation user = UserGroupInformation.getLoginUser();
      if (!user.isFromKeytab()) {
        own.or(() -> keytabIn(processOptions.get()))
            .ifPresentOrElse(KerberosLogin::logIn, () -> require(user));
      } else if (own.isPresent() && !isSame(own.get(), user)) {
        throw LakehopException.setup(
            "This process is logged in to Kerberos as %s, and can't also be %s. Take the keytab out of lake.hadoop, or give the pipeline a cluster of its own."
                .formatted(user.getUserName(), own.get().principal()));
      }
      if (UserGroupInformation.isLoginKeytabBased()) {
        keepFresh();
      }
    } catch (IOException e) {
      throw failure("Can't log in to Kerberos", e);
    }
  }

  private static void configure(Configuration secured) {
    try {
      UserGroupInformation.setConfiguration(secured);
    } catch (IllegalArgumentException e) {
      throw LakehopException.setup(
          "Java finds no Kerberos realm (%s). Set default_realm in /etc/krb5.conf, or name another file with the JVM option -Djava.security.krb5.conf."
              .formatted(Causes.summary(e)),
          e);
    }
  }

  private static Optional<Keytab> keytab(@Nullable String file, @Nullable String principal) {
    if (file == null && principal == null) {
      return Optional.empty();
    }
    if (file == null || principal == null) {
      throw LakehopException.usage(
          "A Kerberos login needs both %s and %s. Set the other too.".formatted(KEYTAB, PRINCIPAL));
    }
    return Optional.of(new Keytab(file, principal));
  }

  /** Each process of a cluster has its own {@code config.yaml}, and may have its own keytab. */
  private static Optional<Keytab> keytabIn(Map<String, String> options) {
    // Flink also takes each key without "kerberos.login".
    return keytab(
        options.getOrDefault(KEYTAB, options.get("security.keytab")),
        options.getOrDefault(PRINCIPAL, options.get("security.principal")));
  }

  /** A principal may be written without its realm. */
  private static boolean isSame(Keytab keytab, UserGroupInformation user) {
    return (user.getUserName() + "@").startsWith(keytab.principal() + "@");
  }

  private static void logIn(Keytab keytab) {
    File file = new File(keytab.file()).getAbsoluteFile();
    if (!file.isFile() || !file.canRead()) {
      throw LakehopException.setup(
          "Can't read the keytab %s. Put it there on each machine that runs kafka-to-lake, or mend %s."
              .formatted(file, KEYTAB));
    }
    try {
      UserGroupInformation.loginUserFromKeytab(keytab.principal(), file.getPath());
    } catch (IOException e) {
      throw failure(
          "Can't log in to Kerberos as %s with %s".formatted(keytab.principal(), file), e);
    }
  }

  /** A ticket cache will do, and so will the delegation tokens that YARN gives a container. */
  private static void require(UserGroupInformation user) {
    UserGroupInformation real = user.getRealUser() == null ? user : user.getRealUser();
    if (!real.hasKerberosCredentials() && user.getTokens().isEmpty()) {
      throw LakehopException.setup(
          "The lake's settings ask for Kerberos, and there is no Kerberos login. Set %s and %s %s, or run kinit."
              .formatted(
                  KEYTAB,
                  PRINCIPAL,
                  ClassLoaders.isPerJob()
                      ? "in Flink's config.yaml or under lake.hadoop"
                      : "under lake.hadoop"));
    }
  }

  private static LakehopException failure(String what, IOException cause) {
    String start = "%s (%s). ".formatted(what, Causes.summary(cause).strip());
    return Stream.of(
                SocketException.class, SocketTimeoutException.class, UnknownHostException.class)
            .anyMatch(type -> Causes.has(cause, type))
        ? LakehopException.outage(
            ProblemCode.LAKE_AWAY, start + "Check that the KDC of krb5.conf is running.", cause)
        : LakehopException.setup(
            start + "Check the principal, and that `klist -k` shows its current key in the keytab.",
            cause);
  }

  /**
   * Starts the renewal thread, because Hive's client connects with whatever ticket there is. On a
   * cluster, the thread is interrupted when the job's other leftover threads are.
   */
  private static void keepFresh() {
    if (renewer == null || !renewer.isAlive()) {
      renewer = new Thread(KerberosLogin::renew, "lakehop-kerberos");
      renewer.setDaemon(true);
      renewer.start();
    }
  }

  /** Hadoop renews only late in a ticket's life, and by default at most once a minute. */
  private static void renew() {
    while (true) {
      try {
        Thread.sleep(CHECK_INTERVAL.toMillis());
        UserGroupInformation.getLoginUser().checkTGTAndReloginFromKeytab();
      } catch (IOException e) {
        LOG.warn("Can't renew the Kerberos login ({}). Lakehop tries again.", Causes.summary(e));
      } catch (InterruptedException ended) {
        return;
      }
    }
  }
}
