package io.lakehop.cli;

import io.lakehop.flink.local.UserJars;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.config.ConfigReader;
import io.lakehop.model.config.Settings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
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
  Config read(ConfigPart... parts) {
    return started(ConfigReader.read(file, parts));
  }

  /** The same for a command that needs the lake, and reports to Kafka if the config has one. */
  Config readWithLake() {
    return started(ConfigReader.readWithLake(file));
  }

  /** Whether the user has named no config file, and the usual one is missing. */
  boolean isAbsent() {
    return !command.commandLine().getParseResult().hasMatchedOption("-c") && Files.notExists(file);
  }

  /** A config with no sections, for a command that can do without a file. */
  Config none() {
    return started(
        new Config(
            "",
            Path.of("state").toAbsolutePath().toString(),
            false,
            List.of(),
            null,
            new Settings(Map.of()),
            null,
            List.of(),
            List.of(),
            List.of()));
  }

  private Config started(Config config) {
    Logs.start(config, command.name());
    UserJars.addFor(config);
    return config;
  }
}
