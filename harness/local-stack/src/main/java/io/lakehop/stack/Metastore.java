package io.lakehop.stack;

import java.nio.file.Path;
import java.util.List;

/**
 * A Hive metastore on Derby, on a free loopback port, in a JVM of its own.
 *
 * <p>Any number of clients may connect; their calls run one at a time. Hive 3.1's also serves
 * locks, which end only when they are released: nothing expires them.
 */
public final class Metastore implements AutoCloseable {
  private final RunningServer<Recipe> server;
  private final Path moduleTarget;

  private Metastore(RunningServer<Recipe> server, Path moduleTarget) {
    this.server = server;
    this.moduleTarget = moduleTarget;
  }

  /** Starts Hive 3.1's metastore, with its data, log and default warehouse in {@code dir}. */
  public static Metastore start(Path dir) {
    return startWith(dir, List.of());
  }

  /** The same, with extra class path entries: file system jars, or a folder with core-site.xml. */
  public static Metastore startWith(Path dir, List<Path> classPath) {
    return start(dir, OwnJvm.target("local-stack/metastore"), classPath);
  }

  /** Starts the version whose module was built in {@code moduleTarget}. */
  public static Metastore start(Path dir, Path moduleTarget, List<Path> classPath) {
    String name = "The metastore";
    return new Metastore(
        RunningServer.start(
            name, dir, 1, folder -> new Recipe(OwnJvm.of(name, moduleTarget, classPath))),
        moduleTarget);
  }

  public String uri() {
    return "thrift://" + Ports.LOOPBACK + ":" + server.ports().get(0);
  }

  public Path moduleTarget() {
    return moduleTarget;
  }

  /** The same as {@code kill -9}. */
  public void kill() {
    server.kill();
  }

  @Override
  public void close() {
    server.close();
  }

  private record Recipe(Command java) implements RunningServer.Recipe {
    @Override
    public Command command(List<Integer> ports, Path readyFile) {
      return java.with("-Xms256m", "-Xmx1g", "-XX:TieredStopAtLevel=1")
          .with("--add-opens=java.base/java.net=ALL-UNNAMED")
          .with("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn")
          .with("-Dderby.language.statementCacheSize=1000")
          .with("-Dfile.encoding=UTF-8")
          .withVariable("LC_ALL", "C.UTF-8")
          .with("io.lakehop.stack.metastore.MetastoreMain")
          .with(Ports.LOOPBACK, ports.get(0).toString(), readyFile.toString());
    }
  }
}
