package io.lakehop.flink.local;

import io.lakehop.model.config.Config;
import java.lang.reflect.Method;
import java.util.List;

/**
 * Puts {@code lake.jars} on this process's class path, as Flink does for a job on a cluster. A
 * child class loader would not work, since Hadoop, Iceberg and JDBC each use a different loader.
 */
public final class UserJars {
  private UserJars() {}

  /** Uses the JVM's hook for Java agents, whose package the {@code lakehop} script opens. */
  public static void addFor(Config config) {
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
