package io.lakehop.cli;

import java.io.File;
import java.lang.reflect.InvocationTargetException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;

/**
 * The class path of {@code lakehop sql}: Flink's connectors, and then the command's own. No other
 * command has the connectors, since mysql-cdc needs an older binlog client than hop 1 does.
 *
 * <p>The launcher can't simply extend the class path, because Hive 3 casts its loader to a {@link
 * URLClassLoader}.
 */
public final class SqlClassLoader extends URLClassLoader {
  static {
    registerAsParallelCapable();
  }

  private SqlClassLoader() {
    super(new URL[0], getPlatformClassLoader());
  }

  /**
   * Whether the command must start again in this loader, whose classes are not those of the caller.
   */
  static boolean isNeededFor(String[] arguments) {
    return arguments.length > 0
        && arguments[0].equals("sql")
        && SqlClassLoader.class.getClassLoader() == getSystemClassLoader();
  }

  static void runMain(String className, String[] arguments) throws Throwable {
    SqlClassLoader loader = new SqlClassLoader();
    loader.appendToClassPathForInstrumentation(System.getProperty("lakehop.connectors"));
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      loader.appendToClassPathForInstrumentation(entry);
    }
    Thread.currentThread().setContextClassLoader(loader);
    try {
      loader
          .loadClass(className)
          .getMethod("main", String[].class)
          .invoke(null, (Object) arguments);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }

  /** Has the name of the system loader's method, so that {@code UserJars} can add to either. */
  void appendToClassPathForInstrumentation(String jar) throws MalformedURLException {
    addURL(Path.of(jar).toUri().toURL());
  }
}
