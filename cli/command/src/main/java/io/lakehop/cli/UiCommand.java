package io.lakehop.cli;

import io.lakehop.model.config.Config;
import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.config.ConfigReader;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.process.StopSignal;
import io.lakehop.ui.StatusPage;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "ui",
    description =
        "Serves a read-only status page on this machine's loopback address. It needs only Kafka, and with the lake section also shows files and partitions.")
final class UiCommand implements Callable<Integer> {
  private static final int LAST_PORT = 65_535;

  @Mixin private ConfigOption option;

  @Option(
      names = "--port",
      paramLabel = "PORT",
      description =
          "The port (default: " + StatusPage.USUAL_PORT + ", or a free one if that is taken).")
  private @Nullable Integer port;

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (port != null && (port < 0 || port > LAST_PORT)) {
      throw LakehopException.usage(
          "--port: give a number from 1 to " + LAST_PORT + ", or 0 for any free port.");
    }
    Config config =
        ConfigReader.hasLake(option.file())
            ? option.read(ConfigPart.KAFKA, ConfigPart.LAKE)
            : option.read(ConfigPart.KAFKA);
    try (StopSignal stop = new StopSignal("Stopping.");
        StatusPage page = new StatusPage(config, option.file(), port)) {
      System.out.println("The status page is at " + page.address() + " until Ctrl-C.");
      stop.given().join();
    }
    return 0;
  }
}
