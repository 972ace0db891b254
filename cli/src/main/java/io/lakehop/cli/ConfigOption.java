package io.lakehop.cli;

import io.lakehop.contract.config.Config;
import io.lakehop.contract.config.ConfigReader;
import io.lakehop.contract.config.Part;
import java.nio.file.Path;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The {@code -c} option that commands share. */
final class ConfigOption {
  @Option(
      names = {"-c", "--config"},
      paramLabel = "FILE",
      defaultValue = "lakehop.yaml",
      description = "The config file (default: ${DEFAULT-VALUE}).")
  private Path file;

  @Spec(Spec.Target.MIXEE)
  private CommandSpec command;

  Path file() {
    return file;
  }

  /** Reads the config, and starts the command's log. */
  Config read(Part... parts) {
    Config config = ConfigReader.read(file, parts);
    Logs.start(config, command.name());
    UserJars.addFor(config);
    return config;
  }
}
