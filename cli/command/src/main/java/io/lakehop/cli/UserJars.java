package io.lakehop.cli;

import io.lakehop.model.config.Config;
import java.lang.reflect.Method;
import java.util.List;

/**
 * Puts {@code lake.jars} on this process's class path, as Flink does for a job on a cluster. A
 * loader of their own would not do: Hadoop, Iceberg and JDBC each look in another.
 */
final class UserJars {
  private UserJars() {}

  /**
   * Calls the method that Java's agents extend the class path with. The launcher opens its package.
   */
  static void addFor(Config config) {
    List<String> jars = config.lake() == null ? List.of() : config.lake().jars();
    ClassLoader system = ClassLoader.getSystemClassLoader();
    try {
      for (String jar : jars) {
        Method append =
            system
                .getClass()
                .getDeclaredMethod("appendToClassPathForInstrumentation", String.class);
        append.setAccessible(true);
        append.invoke(system, jar);
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
