package io.lakehop.model.process;

import java.sql.Driver;
import java.util.ServiceLoader;

/**
 * The JDBC drivers among a job's jars. {@code DriverManager} looks for drivers once in a JVM's
 * life, so on a cluster it would know only those of the first job.
 */
public final class JdbcDrivers {
  private JdbcDrivers() {}

  /** A driver registers itself when its class is first used. */
  public static void register() {
    ServiceLoader.load(Driver.class).forEach(driver -> {});
  }
}
