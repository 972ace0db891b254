package io.lakehop.cli;

import java.io.File;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;

/**
 * The system class loader of {@code lakehop sql}, which has Flink's connectors in front of the
 * command's class path. No other command has them, since mysql-cdc needs an older binlog client
 * than hop 1 does.
 *
 * <p>A longer class path would not do, because Hive 3 casts its loader to a {@link URLClassLoader}.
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
