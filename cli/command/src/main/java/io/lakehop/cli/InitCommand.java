package io.lakehop.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.config.ConfigReader;
import io.lakehop.model.config.RegistryConfig;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.error.LakehopException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.Callable;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "init",
    description =
        "Writes a commented config file. With --topic, it writes one that takes that topic into the lake.")
final class InitCommand implements Callable<Integer> {
  @Mixin private ConfigOption config;

  @Option(
      names = "--topic",
      paramLabel = "TOPIC",
      description =
          "Samples this topic for its format, columns and key. If the config file exists, its Kafka is asked, and the entry to add is printed.")
  private @Nullable String topic;

  @Option(
      names = "--bootstrap-servers",
      paramLabel = "HOST:PORT",
      description = "The topic's brokers (default: 127.0.0.1:9092).")
  private @Nullable String brokers;

  @Option(
      names = "--schema-registry",
      paramLabel = "URL",
      description = "The registry of an Avro topic.")
  private @Nullable String registry;

  @Override
  public Integer call() throws IOException {
    Path file = config.file();
    if ((brokers != null || registry != null) && (topic == null || Files.exists(file))) {
      throw LakehopException.usage(
          "--bootstrap-servers and --schema-registry go with --topic and a new config file. An existing one has them under `kafka`.");
    }
    if (Files.exists(file) && topic != null) {
      System.out.print(
          "streams:\n" + new TopicStarter(config.read(ConfigPart.KAFKA), topic).entry());
      System.err.println("Add that to " + file + ", then run `lakehop check -c " + file + "`.");
      return 0;
    }
    if (Files.exists(file)) {
      throw LakehopException.usage(
          file + " exists already. Move it away, or name another file with -c.");
    }
    String starter =
        topic == null
            ? IOUtils.resourceToString("/io/lakehop/cli/starter.yaml", UTF_8)
            : starterFor(topic);
    try {
      Files.createDirectories(requireNonNull(file.toAbsolutePath().getParent()));
      Files.writeString(file, starter, StandardOpenOption.CREATE_NEW);
    } catch (IOException e) {
      throw LakehopException.setup("Can't write " + file + ". Name a writable place with -c.", e);
    }
    System.out.println("Wrote " + file + ". Edit it, then run `lakehop check -c " + file + "`.");
    return 0;
  }

  private String starterFor(String name) throws IOException {
    String head =
        IOUtils.resourceToString("/io/lakehop/cli/topic-starter.yaml", UTF_8)
            .formatted(
                TopicStarter.quoted(requireNonNullElse(brokers, "127.0.0.1:9092"))
                    + (registry == null
                        ? ""
                        : "\n  schema-registry: "
                            + TopicStarter.quoted(
                                OptionValues.parse(
                                    "--schema-registry", registry, RegistryConfig::url))));
    Path draft = Files.createTempFile("lakehop", ".yaml");
    try {
      return head
          + new TopicStarter(
                  ConfigReader.read(Files.writeString(draft, head), ConfigPart.KAFKA),
                  OptionValues.parse("--topic", name, StreamConfig::parseTopic))
              .entry();
    } finally {
      Files.delete(draft);
    }
  }
}
