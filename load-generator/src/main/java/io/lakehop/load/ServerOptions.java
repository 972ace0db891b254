package io.lakehop.load;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.load.shop.ShopServer;
import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.config.ConfigReader;
import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.error.LakehopException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which server to write to: each flag overrides the config file, which overrides the default. */
final class ServerOptions {

  @Option(
      names = {"-c", "--config"},
      paramLabel = "FILE",
      description =
          "Take the host, port, user and password from this file's mysql section."
              + " Default: lakehop.yaml, if it exists.")
  private @Nullable Path config;

  @Option(
      names = "--server",
      paramLabel = "NAME",
      description = "Which of the config's mysql.servers to write to.")
  private @Nullable String server;

  @Option(
      names = "--host",
      paramLabel = "HOST",
      description = "Default: the config's, or 127.0.0.1.")
  private @Nullable String host;

  @Option(names = "--port", paramLabel = "PORT", description = "Default: the config's, or 3306.")
  private @Nullable Integer port;

  @Option(
      names = "--user",
      paramLabel = "USER",
      description =
          "Needs CREATE, SELECT, INSERT, UPDATE and DELETE on the database."
              + " Default: the config's, or root.")
  private @Nullable String user;

  @Option(
      names = "--password-env",
      paramLabel = "NAME",
      description =
          "The environment variable that holds the password."
              + " Default: the config's password for the config's user, or MYSQL_PASSWORD.")
  private @Nullable String passwordVariable;

  ShopServer resolve() {
    ShopServer base =
        configured()
            .map(mysql -> ShopServer.of(mysql, user, passwordVariable))
            .orElseGet(
                () ->
                    new ShopServer("127.0.0.1", 3306, "root", ShopServer.ambientPassword())
                        .as(user, passwordVariable));
    return new ShopServer(
        requireNonNullElse(host, base.host()),
        requireNonNullElse(port, base.port()),
        base.user(),
        base.password());
  }

  private Optional<MySqlConfig> configured() {
    List<MySqlConfig> all =
        OptionValues.configFile(config)
            .map(file -> ConfigReader.read(file, ConfigPart.MYSQL).servers())
            .orElse(List.of());
    Optional<MySqlConfig> chosen =
        all.stream()
            .filter(each -> server == null ? all.size() == 1 : server.equals(each.name()))
            .findFirst();
    List<String> names = all.stream().map(MySqlConfig::name).filter(Objects::nonNull).toList();
    if (chosen.isEmpty() && (server != null || !all.isEmpty())) {
      throw LakehopException.usage(
          names.isEmpty()
              ? "--server needs a config with mysql.servers. Give one with -c, or leave the option out."
              : "Give --server one of the config's servers: " + String.join(", ", names) + ".");
    }
    return chosen;
  }
}
