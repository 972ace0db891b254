package io.lakehop.model.process;

/** Tells how Lakehop's classes came into this JVM. */
public final class ClassLoaders {
  private ClassLoaders() {}

  /**
   * Whether a Flink cluster loaded Lakehop's classes for one job. Under the {@code lakehop} command
   * they are on the JVM's own class path.
   */
  public static boolean isPerJob() {
    return ClassLoaders.class.getClassLoader() != ClassLoader.getSystemClassLoader();
  }
}
