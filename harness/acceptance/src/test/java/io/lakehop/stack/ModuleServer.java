package io.lakehop.stack;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A server whose main class is in a Maven module of its own, in a JVM with that module's class
 * path.
 *
 * <p>The main class runs in the server's folder. Its arguments are a file to create once clients
 * are served, the address and the port to listen on, and then the caller's.
 */
public final class ModuleServer implements AutoCloseable {
  private final RunningServer<Recipe> server;

  private ModuleServer(RunningServer<Recipe> server) {
    this.server = server;
  }

  /**
   * A loopback port that clients can be told about long before its server starts. It lies below the
   * ephemeral range, and so stays free, since the system never assigns it.
   */
  public static int choosePort() {
    try {
      while (true) {
        int port = ThreadLocalRandom.current().nextInt(10_000, 32_768);
        if (Ports.areFree(List.of(port))) {
          return port;
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Starts the server of a module under {@code harness}, with its files in {@code dir}. */
  public static ModuleServer start(
      String module, String mainClass, Path dir, int port, List<String> arguments) {
    String name = "The server of " + module;
    return new ModuleServer(
        RunningServer.start(
            name,
            dir,
            1,
            folder ->
                new Recipe(
                    OwnJvm.of(name, OwnJvm.target(module), List.of()),
                    mainClass,
                    port,
                    arguments)));
  }

  @Override
  public void close() {
    server.close();
  }

  private record Recipe(Command java, String mainClass, int port, List<String> arguments)
      implements RunningServer.Recipe {
    @Override
    public Optional<List<Integer>> fixedPorts() {
      return Optional.of(List.of(port));
    }

    @Override
    public Command command(List<Integer> ports, Path readyFile) {
      return java.with("-Xms256m", "-Xmx1g", "-XX:TieredStopAtLevel=1")
          .with("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn")
          .withVariable("LC_ALL", "C.UTF-8")
          .with(mainClass, readyFile.toString(), Ports.LOOPBACK, String.valueOf(port))
          .with(arguments);
    }
  }
}
