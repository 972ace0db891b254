package io.lakehop.cli;

import static java.util.Objects.requireNonNull;

import io.lakehop.model.config.Config;
import io.lakehop.model.error.LakehopException;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.logging.log4j.core.config.Configurator;
import org.slf4j.bridge.SLF4JBridgeHandler;

/** Sends all logging to a file in the state folder, and none to the terminal. */
final class Logs {
  private static final String FILE_PROPERTY = "lakehop.log";

  private Logs() {}

  static void captureJavaLogging() {
    SLF4JBridgeHandler.removeHandlersForRootLogger();
    SLF4JBridgeHandler.install();
  }

  static void start(Config config, String command) {
    start(Path.of(config.stateDir(), "logs", command + ".log"));
  }

  static void start(Path file) {
    Path folder = requireNonNull(file.getParent());
    try {
      Files.createDirectories(folder);
      System.setProperty(FILE_PROPERTY, file.toString());
      Configurator.reconfigure(
          requireNonNull(Logs.class.getResource("/log-to-file.properties")).toURI());
    } catch (IOException | URISyntaxException e) {
      throw LakehopException.setup(
          "Can't create " + folder + ". Set state-dir to a folder that you may write to.", e);
    }
  }

  static Optional<String> file() {
    return Optional.ofNullable(System.getProperty(FILE_PROPERTY));
  }
}
