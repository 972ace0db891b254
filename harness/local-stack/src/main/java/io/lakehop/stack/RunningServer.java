package io.lakehop.stack;

import static java.util.stream.Collectors.joining;

import io.lakehop.model.error.LakehopException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * A server process that has bound its ports, and holds a lock on its folder until it is closed.
 *
 * <p>A restarted server gets its earlier ports if they are free, so that clients and config files
 * stay valid. The server signals readiness by writing a file. An answer on the port would prove
 * nothing, since another process may have taken the port first.
 */
record RunningServer<R extends RunningServer.Recipe>(
    R recipe, ServerFolder folder, ChildProcess process, List<Integer> ports)
    implements AutoCloseable {
  static final String LOG_FILE = "server.log";

  private static final int ATTEMPTS = 5;
  private static final Duration START_TIMEOUT = Duration.ofMinutes(5);
  private static final Duration POLL_INTERVAL = Duration.ofMillis(20);

  /** How to start one kind of server. */
  interface Recipe {

    /** Ports that clients already know, so that the server must use exactly these. */
    default Optional<List<Integer>> fixedPorts() {
      return Optional.empty();
    }

    /** The server must create {@code readyFile}, and only after it has bound the ports. */
    Command command(List<Integer> ports, Path readyFile) throws IOException;

    /** Whether a server that has created its file also serves clients. */
    default boolean serves(List<Integer> ports) {
      return true;
    }
  }

  /** Prepares the server's folder, which is already locked, and returns the recipe. */
  interface Preparation<R> {
    R prepare(Path folder) throws IOException;
  }

  static <R extends Recipe> RunningServer<R> start(
      String name, Path dir, int portCount, Preparation<R> preparation) {
    try {
      ServerFolder folder = ServerFolder.claim(dir);
      try {
        return launch(name, folder, portCount, preparation.prepare(folder.path()));
      } catch (IOException | RuntimeException e) {
        folder.close();
        throw e;
      }
    } catch (IOException e) {
      throw LakehopException.setup(
          "%s cannot start in %s: %s".formatted(name, dir, FileTrees.describe(e)), e);
    }
  }

  private static <R extends Recipe> RunningServer<R> launch(
      String name, ServerFolder folder, int portCount, R recipe) throws IOException {
    Path portsFile = folder.resolve("ports");
    Path readyFile = folder.resolve("ready");
    Path log = folder.resolve(LOG_FILE);
    List<Integer> ports = firstPorts(recipe, portCount, portsFile);
    for (int attempt = 1; ; attempt++) {
      Files.deleteIfExists(readyFile);
      Files.writeString(portsFile, ports.stream().map(String::valueOf).collect(joining("\n")));
      ChildProcess process =
          ChildProcess.start(recipe.command(ports, readyFile), folder.path(), log);
      RunningServer<R> server = new RunningServer<>(recipe, folder, process, ports);
      try {
        if (server.awaitReady(name, readyFile, log)) {
          return server;
        }
      } catch (IOException | RuntimeException e) {
        process.close();
        throw e;
      }
      if (attempt == ATTEMPTS || recipe.fixedPorts().isPresent() || !server.lostItsPort()) {
        throw server.failure(name + " stopped while starting", log);
      }
      ports = Ports.free(portCount);
    }
  }

  private static List<Integer> firstPorts(Recipe recipe, int count, Path portsFile)
      throws IOException {
    if (recipe.fixedPorts().isPresent()) {
      return recipe.fixedPorts().get();
    }
    List<Integer> earlier =
        Files.exists(portsFile)
            ? Files.readAllLines(portsFile).stream().map(Integer::valueOf).toList()
            : List.of();
    return earlier.size() == count && Ports.areFree(earlier) ? earlier : Ports.free(count);
  }

  /** Returns false if the process ended first. */
  private boolean awaitReady(String name, Path readyFile, Path log) throws IOException {
    long start = System.nanoTime();
    while (!process.awaitExit(POLL_INTERVAL)) {
      if (Files.exists(readyFile) && recipe.serves(ports)) {
        return true;
      }
      if (System.nanoTime() - start > START_TIMEOUT.toNanos()) {
        throw failure(
            "%s was not ready after %d minutes".formatted(name, START_TIMEOUT.toMinutes()), log);
      }
    }
    return false;
  }

  /** Checks both the ports and the log: the rival may be gone, and the wording may be localized. */
  private boolean lostItsPort() throws IOException {
    return !Ports.areFree(ports) || process.output().contains("Address already in use");
  }

  private LakehopException failure(String what, Path log) throws IOException {
    return LakehopException.setup(
        "%s. Its log, %s, ends with:%n%s%nMend that, or delete %s to start without its data."
            .formatted(what, log, process.outputTail(), folder.path()));
  }

  /** The same as {@code kill -9}. */
  void kill() {
    process.close();
    folder.close();
  }

  @Override
  public void close() {
    process.stop();
    folder.close();
  }
}
