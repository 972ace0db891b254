package io.lakehop.cli;

import java.io.File;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;

/**
 * The system class loader of a {@code lakehop sql} that may use Hive's dialect. It has Flink's
 * connectors in front of the command's class path. No other command has them, since mysql-cdc needs
 * an older binlog client than hop 1 does.
 *
 * <p>Hive 3 casts its loader to a {@link URLClassLoader}. Any other session has a longer class
 * path, which a class archive can cover.
 */
public final class SqlClassLoader extends URLClassLoader {
  static {
    registerAsParallelCapable();
  }

  /** The JVM calls this with its own loader, which is left out. */
  public SqlClassLoader(ClassLoader ordinary) throws MalformedURLException {
    super(new URL[0], ordinary.getParent());
    appendToClassPathForInstrumentation(System.getProperty("lakehop.connectors"));
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      appendToClassPathForInstrumentation(entry);
    }
  }

  /** The hook that Java agents and {@code UserJars} expect of a system class loader. */
  void appendToClassPathForInstrumentation(String jar) throws MalformedURLException {
    addURL(Path.of(jar).toUri().toURL());
  }
}
