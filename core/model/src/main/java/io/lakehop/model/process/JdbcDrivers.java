package io.lakehop.model.process;

import java.sql.Driver;
import java.util.ServiceLoader;

/**
 * Registers the JDBC drivers in a job's jars. {@code DriverManager} looks for drivers once in a
 * JVM's life, so on a cluster it would know only the first job's.
 */
public final class JdbcDrivers {
  private JdbcDrivers() {}

  /** Loads each driver's class, which makes the driver register itself. */
  public static void register() {
    ServiceLoader.load(Driver.class).forEach(driver -> {});
  }
}
